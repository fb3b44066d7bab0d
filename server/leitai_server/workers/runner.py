"""One bout inside a worker: its ticks, its replay and the orders from its seats."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from msgspec.structs import replace

from leitai_combat.cores import usable_cores
from leitai_combat.errors import InputError
from leitai_combat.records.events import Out
from leitai_combat.records.replay import Command, Entry, Events, ReplayWriter
from leitai_server.bout import Bout
from leitai_server.protocol import requests
from leitai_server.protocol.common import encode
from leitai_server.protocol.features import pack_features
from leitai_server.protocol.messages import Bodies
from leitai_server.protocol.observation import pack_bodies, seat_observations
from leitai_server.public_moves import for_spectators
from leitai_server.replays.recording import scene_tree_of
from leitai_server.replays.tracks import items_of
from leitai_server.workers import pipe
from leitai_server.workers.strategies import as_upload, open_source

ORDER_SECONDS, ORDER_RATE = 10.0, 2.0
"""The processor time for one seat's edits and saves: at the start, and for each second played."""

_log = logging.getLogger("leitai.server")


class BoutRunner:
    def __init__(self, job: pipe.Begin) -> None:
        strategies = [replace(open_source(source), name=name) for name, source in job.strategies]
        threads = min(len(strategies), usable_cores())
        self._id, self._ticks, self._began = job.bout, 0, time.perf_counter()
        self._stack = ExitStack()
        self._bout = self._stack.enter_context(
            Bout(strategies, job.rules, job.seed, threads, contest=True)
        )
        self._spent = [0.0] * len(strategies)
        self._writer = None
        if job.replay is not None:
            with _hiding_path():
                path = Path(os.fsdecode(job.replay))
                self._writer = self._stack.enter_context(ReplayWriter(path))

    def close(self) -> None:
        with _hiding_path():
            self._stack.close()

    def open(self, job: pipe.Begin) -> tuple[pipe.SceneReady, pipe.Tick]:
        bout = self._bout
        forfeits = bout.rule_out(job.forfeits, "forfeit") if job.forfeits else []
        tick = self._report([bout.scene, bout.pose(), *forfeits], job.observed)
        bodies = encode(Bodies(self._id, pack_bodies(bout.observations[0])))
        return pipe.SceneReady(bout.scene, scene_tree_of(bout.scene.mjcf), bodies), tick

    def advance(self, job: pipe.Advance) -> pipe.Tick | None:
        bout = self._bout
        if bout.over:
            return None
        time = bout.arena.time
        entries: list[Entry] = [
            Command(time=time, seat=seat, order="timeout", arguments=()) for seat in job.timeouts
        ]
        if job.ruled_out:
            entries += bout.rule_out(job.ruled_out, "timeout")
        if not bout.over:
            self._ticks += 1
            entries += bout.tick()
        return self._report(entries, job.observed)

    def obey(self, job: pipe.Obey) -> pipe.Obeyed:
        corner = self._bout.corners()[job.seat]
        match job.order:
            case requests.Transition(moves):
                corner.request(*moves)
            case requests.Steer(forward, left, crouch, seconds):
                corner.steer(forward, left, crouch, seconds)
            case requests.Fade(node, weight, pace):
                with self._charged_to(job.seat):
                    corner.fade(node, weight, pace)
            case requests.Weigh(weights):
                with self._charged_to(job.seat):
                    corner.weigh(**weights)
            case requests.Targets(angles, seconds):
                corner.set_targets(angles, seconds)
            case requests.Send(node, message):
                corner.send(node, message)
        return pipe.Obeyed(self._bout.arena.time)

    def what_if(self, job: pipe.WhatIf) -> pipe.Tried:
        corner = self._bout.corners()[job.seat]
        tries = ((one.move, *one.footwork) if one.footwork else one.move for one in job.tries)
        features = corner.what_if(*tries)
        return pipe.Tried(pack_features(features, corner.observation) if features else None)

    def export(self, job: pipe.Export) -> pipe.Exported:
        corners = self._bout.corners()
        with nullcontext() if job.last else self._charged_to(job.seats[0]):
            return pipe.Exported({seat: as_upload(corners[seat].strategy) for seat in job.seats})

    @contextmanager
    def _charged_to(self, seat: int) -> Iterator[None]:
        """Every seat waits for this work, and too much of it would get the bout stopped."""
        if self._spent[seat] > ORDER_SECONDS + ORDER_RATE * self._bout.arena.time:
            raise InputError("this seat's edits and saves are past their limit of processor time")
        began = time.thread_time()
        try:
            yield
        finally:
            self._spent[seat] += time.thread_time() - began

    def _report(self, entries: list[Entry], observed: tuple[int, ...]) -> pipe.Tick:
        bout = self._bout
        if self._writer is not None:
            with _hiding_path():
                self._writer.write(entries)
        seats = [
            corner.observation for seat, corner in enumerate(bout.corners()) if seat in observed
        ]
        if bout.over:  # an observation invites orders, for which it is too late
            seats = []
        observations = {one.seat: encode(one) for one in seat_observations(self._id, seats)}
        result = bout.result(round(time.perf_counter() - self._began, 2)) if bout.over else None
        if result is not None:
            result = replace(result, hits=tuple(map(for_spectators, result.hits)))
        events = (event for entry in entries if isinstance(entry, Events) for event in entry.events)
        outs = tuple(event.seat for event in events if isinstance(event, Out))
        return pipe.Tick(
            number=self._ticks,
            items=items_of(entries),
            observations=observations,
            result=result,
            outs=outs,
        )


@contextmanager
def _hiding_path() -> Iterator[None]:
    """The replay writer's errors name its path, which is not for clients."""
    try:
        yield
    except InputError as error:
        _log.error("%s", error)
        raise InputError("its replay cannot be written; the log has more") from None
