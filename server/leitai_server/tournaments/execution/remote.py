"""Bouts in which a client has a seat. They are played in lockstep, on the tournament's server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from msgspec.structs import asdict

from leitai_combat.records.replay import load_replay
from leitai_server.breakdown import break_down_replay
from leitai_server.matches.lobby import Lobby
from leitai_server.result import Result
from leitai_server.tournaments.entries.roster import Entry
from leitai_server.tournaments.execution.jobs import Job, Played, strategy_of
from leitai_server.tournaments.execution.worker import WorkerError
from leitai_server.tournaments.outcome import Outcome, unfought
from leitai_server.tournaments.plan import Remote
from leitai_server.workers.plans import BoutPlan, SeatPlan
from leitai_server.workers.strategies import check_own_strategy

ANSWER_SECONDS = 0.1
"""For each observation. A slower answer draws on the entry's `deadline`."""
RECALL_SECONDS = 2.0
"""The most that a bout waits for a client which missed its last one."""


class RemoteBouts:
    """A client is called to one bout at a time. Replays are written in `folder`."""

    def __init__(self, lobby: Lobby, folder: Path) -> None:
        self._lobby, self._folder = lobby, folder
        self._busy: set[str] = set()
        self._away: set[str] = set()
        self._freed = asyncio.Condition()

    async def play(self, job: Job) -> Played:
        clients = {e.name: e.fighter for e in job.entries if isinstance(e.fighter, Remote)}
        async with self._engaged(set(clients)):
            seats = [await asyncio.to_thread(_seat, entry) for entry in job.entries]
            wait = max(
                min(remote.deadline, RECALL_SECONDS) if name in self._away else remote.deadline
                for name, remote in clients.items()
            )
            replay = self._folder / f"{job.key}.leitai"
            match = self._lobby.start(
                BoutPlan(
                    seats=seats,
                    rules=job.rules,
                    seed=job.seed,
                    mode="lockstep",
                    deadline=ANSWER_SECONDS,
                    wait=wait,
                    replay=replay,
                )
            )
            try:
                ending = await match.outcome()
            finally:
                match.stop("the tournament no longer needs it")
            absent = [job.names[seat] for seat in ending.absent]
            self._away = (self._away - clients.keys()) | set(absent)
        if absent:
            winner = next((at for at, name in enumerate(job.names) if name not in absent), None)
            note = f"{' and '.join(absent)} took no seat within {wait:g} s"
            return Played(unfought(job.names, job.seed, winner, "forfeit", note))
        if ending.result is None:
            raise WorkerError(ending.reason)
        return await asyncio.to_thread(_played, job, ending.result, replay)

    @asynccontextmanager
    async def _engaged(self, clients: set[str]) -> AsyncIterator[None]:
        async with self._freed:
            await self._freed.wait_for(lambda: self._busy.isdisjoint(clients))
            self._busy |= clients
        try:
            yield
        finally:
            async with self._freed:
                self._busy -= clients
                self._freed.notify_all()


def _played(job: Job, result: Result, replay: Path) -> Played:
    outcome = Outcome(**asdict(result), breakdowns=break_down_replay(load_replay(replay)))
    if job.record:
        return Played(outcome, replay.read_bytes())
    replay.unlink()
    return Played(outcome)


def _seat(entry: Entry) -> SeatPlan:
    """A client that brings no strategy sits behind `guard`, which throws nothing by itself."""
    if isinstance(remote := entry.fighter, Remote):
        guard = check_own_strategy("guard")
        return SeatPlan(guard, player=entry.name, name=entry.name, reserve=remote.deadline)
    return SeatPlan(check_own_strategy(strategy_of(entry)))
