"""Forking a recorded bout: playing on from one moment, with other strategies and many seeds."""

import math
import os
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean, stdev
from threading import Event, Lock
from typing import Any

import msgspec

from leitai_agents.entry import check_entrant
from leitai_agents.strategy import Strategy, load_strategy
from leitai_combat.cores import usable_cores
from leitai_combat.errors import InputError
from leitai_combat.outputs import check_writable
from leitai_combat.replay import Entry, Events, Replay, ReplayWriter, load_replay
from leitai_combat.rules import MAX_SECONDS, MIN_SECONDS, check_rules
from leitai_server.bout import Bout
from leitai_server.checkpoints import recorded_strategy
from leitai_server.result import Result

MAX_SEEDS = 10_000


class Branch(msgspec.Struct, frozen=True):
    """How one strategy fared in a seat, from a checkpoint on."""

    strategy: str
    time: float
    """Of the checkpoint."""
    wins: int
    margin: float
    """The mean of the points by which its side ended ahead of the best other side."""
    gain: float
    """How much more that is than the recorded strategy's margin."""
    gain_error: float | None
    """The standard error of the gain, paired by seed. None with one seed."""
    results: tuple[Result, ...]
    """By seed. Each covers the whole bout, the part before the checkpoint included."""

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return plain


def fork(
    replay: Replay | str | os.PathLike[str],
    *strategies: Strategy | str | os.PathLike[str],
    at: float,
    seat: int = 0,
    seeds: int | Iterable[int] = 10,
    seconds: float | None = None,
    workers: int | None = None,
    replays: str | os.PathLike[str] | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> list[Branch]:
    """Play on from the last checkpoint up to `at` seconds, once for each strategy and seed.

    The first branch keeps the recorded strategy in `seat`; each of `strategies` then takes over
    its body. `seeds` is a count or the seeds. After `seconds` a fork is judged on points. The
    folder `replays` gets a file for each. `progress` is told the forks played and their total.
    """
    source = "replay" if isinstance(replay, Replay) else replay
    record = replay if isinstance(replay, Replay) else load_replay(replay)
    chosen = _seeds(seeds)
    if seconds is not None and not MIN_SECONDS <= seconds <= MAX_SECONDS:
        raise InputError(f"seconds: must be from {MIN_SECONDS} to {MAX_SECONDS}, not {seconds}")
    if workers is not None and workers < 1:
        raise InputError(f"workers: must be 1 or more, not {workers}")
    try:
        point = _ForkPoint(record, at, seat)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    own = point.cast[seat]
    loaded = (one if isinstance(one, Strategy) else load_strategy(one) for one in strategies)
    takers = [own, *(one.changed(body=own.body) for one in loaded)]
    for taker in takers:
        check_entrant(taker, point.rules)
    jobs = [
        (taker, seed, _replay_path(replays, f"{branch}-{seed}.leitai", source), seconds)
        for branch, taker in enumerate(takers)
        for seed in chosen
    ]
    results: list[Result] = []
    with ThreadPoolExecutor(workers or usable_cores()) as pool, ExitStack() as stack:
        stack.callback(point.abandoned.set)
        for result in pool.map(lambda job: point.play(*job), jobs):
            results.append(result)
            if progress is not None:
                progress(len(results), len(jobs))
    runs = [results[start : start + len(chosen)] for start in range(0, len(jobs), len(chosen))]
    return [_compare(run, runs[0], seat, point.checkpoint.time) for run in runs]


class _ForkPoint:
    def __init__(self, record: Replay, at: float, seat: int) -> None:
        entrants, end = record.scene.seats, record.poses[-1].time
        if not record.checkpoints:
            raise InputError("has no checkpoints; a replay that hides its strategies has none")
        if not 0 <= seat < len(entrants):
            raise InputError(f"seat: must be from 0 to {len(entrants) - 1}, not {seat}")
        past = [one for one in record.checkpoints if one.time <= at]
        if not past or at > end:
            raise InputError(
                f"at: must be from {record.checkpoints[0].time:g} to {end:g}, not {at}"
            )
        self.checkpoint, self._record, self._seat = past[-1], record, seat
        self.rules = check_rules(record.scene.rules, "rules")
        self.cast = [
            recorded_strategy(past, *one) for one in enumerate(e.strategy for e in entrants)
        ]
        self.abandoned, self._building = Event(), Lock()

    def play(self, taker: Strategy, seed: int, path: Path | None, seconds: float | None) -> Result:
        checkpoint, began = self.checkpoint, time.perf_counter()
        cast = [taker if seat == self._seat else one for seat, one in enumerate(self.cast)]
        with self._building:  # loading a graph poses bodies in scratch data that all share
            bout = Bout(cast, self.rules, seed, ground_seed=checkpoint.ground_seed)
        bout.resume(checkpoint, self._record.events[: checkpoint.events])
        end = checkpoint.time + (seconds or math.inf) - 1e-6
        with ExitStack() as stack:
            write: Callable[[list[Entry]], None] = list.clear
            if path is not None:
                write = stack.enter_context(ReplayWriter(path)).write
                past = [pose for pose in self._record.poses if pose.time <= checkpoint.time]
                write([bout.scene, *past, Events(tuple(bout.events))])
            while not bout.over:
                going = bout.arena.time < end and not self.abandoned.is_set()
                write(bout.tick() if going else bout.stop())
        return bout.result(round(time.perf_counter() - began, 2))


def _seeds(seeds: int | Iterable[int]) -> list[int]:
    given = range(seeds) if isinstance(seeds, int) else seeds
    chosen = [seed for seed, _ in zip(given, range(MAX_SEEDS + 1), strict=False)]
    if not 1 <= len(set(chosen)) == len(chosen) <= MAX_SEEDS:
        raise InputError(f"seeds: must be from 1 to {MAX_SEEDS} different seeds")
    return chosen


def _replay_path(folder: str | os.PathLike[str] | None, name: str, source: Any) -> Path | None:
    if folder is None:
        return None
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made: {error.strerror}") from None
    check_writable(path := Path(folder, name), keep=[Path(source)])
    return path


def _margin(result: Result, seat: int) -> float:
    cards = result.fighters
    sides = {card.team: sum(one.score for one in cards if one.team == card.team) for card in cards}
    return sides.pop(cards[seat].team) - max(sides.values())


def _compare(run: Sequence[Result], recorded: Sequence[Result], seat: int, at: float) -> Branch:
    margins = [_margin(result, seat) for result in run]
    gains = [new - _margin(old, seat) for new, old in zip(margins, recorded, strict=True)]
    error = round(stdev(gains) / math.sqrt(len(gains)), 2) if len(gains) > 1 else None
    name, wins = run[0].fighters[seat].strategy, sum(seat in result.winners for result in run)
    return Branch(name, at, wins, round(fmean(margins), 2), round(fmean(gains), 2), error, (*run,))
