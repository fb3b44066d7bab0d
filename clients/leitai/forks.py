"""Forking a recorded bout: playing on from one moment, with other strategies and many seeds."""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, count, product, repeat
from pathlib import Path
from statistics import fmean, stdev
from threading import Event, Lock
from typing import Any

import msgspec

from leitai.arguments import as_float, as_int, as_path, as_strategy, check_callback
from leitai.recording import record_replay
from leitai_agents.strategy.eligibility import check_entrant
from leitai_agents.strategy.schema import Strategy
from leitai_combat.cores import usable_cores
from leitai_combat.errors import InputError, check_range
from leitai_combat.files.outputs import writing
from leitai_combat.records.replay import Entry, Events, Replay, load_replay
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
    replays: tuple[str, ...] = ()
    """By seed, the path of each replay that was asked for."""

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
    folder `replays` gets a new file for each. `progress` is told the forks played and their total.
    """
    source = "replay" if isinstance(replay, Replay) else replay
    record = replay if isinstance(replay, Replay) else load_replay(as_path("replay", replay))
    at, seat, chosen = as_float("at", at), as_int("seat", seat), _seeds(seeds)
    seconds = None if seconds is None else as_float("seconds", seconds)
    workers = usable_cores() if workers is None else as_int("workers", workers)
    check_callback("progress", progress)
    if seconds is not None:
        check_range("seconds", seconds, MIN_SECONDS, MAX_SECONDS)
    if workers < 1:
        raise InputError(f"workers: must be 1 or more, not {workers}")
    try:
        point = _ForkPoint(record, at, seat)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    own = point.strategies[seat]
    branches = [own, *(as_strategy(one).changed(body=own.body) for one in strategies)]
    for strategy in branches:
        check_entrant(strategy, point.rules)
    names = [f"{branch}-{seed}" for branch, seed in product(range(len(branches)), chosen)]
    results: list[Result] = []
    with ExitStack() as stack:
        paths = []
        if replays is not None:
            paths = stack.enter_context(_new_files(as_path("replays", replays), names))
        pool = stack.enter_context(ThreadPoolExecutor(workers))
        stack.callback(point.abandoned.set)
        play = partial(point.play, seconds=seconds)
        jobs = zip(*product(branches, chosen), strict=True)
        for result in pool.map(play, *jobs, paths or repeat(None)):
            results.append(result)
            if progress is not None:
                progress(len(results), len(names))
    runs = [slice(start, start + len(chosen)) for start in range(0, len(names), len(chosen))]
    recorded, moment = results[runs[0]], point.checkpoint.time
    return [_compare(results[run], recorded, seat, moment, paths[run]) for run in runs]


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
        self.strategies = [
            recorded_strategy(past, *one) for one in enumerate(e.strategy for e in entrants)
        ]
        self.abandoned, self._building = Event(), Lock()

    def play(self, own: Strategy, seed: int, path: Path | None, seconds: float | None) -> Result:
        checkpoint, began = self.checkpoint, time.perf_counter()
        strategies = [own if seat == self._seat else s for seat, s in enumerate(self.strategies)]
        with self._building:  # loading a graph poses bodies in scratch data that all share
            bout = Bout(strategies, self.rules, seed, ground_seed=checkpoint.ground_seed)
        bout.resume(checkpoint, self._record.events[: checkpoint.events])
        end = checkpoint.time + (seconds or math.inf) - 1e-6
        with ExitStack() as stack:
            write: Callable[[list[Entry]], None] = list.clear
            if path is not None:
                write = stack.enter_context(record_replay(path)).write
                past = [pose for pose in self._record.poses if pose.time <= checkpoint.time]
                write([bout.scene, *past, Events(tuple(bout.events))])
            while not bout.over:
                going = bout.arena.time < end and not self.abandoned.is_set()
                write(bout.tick() if going else bout.stop())
        return bout.result(round(time.perf_counter() - began, 2))


def _seeds(seeds: int | Iterable[int]) -> list[int]:
    given = seeds if isinstance(seeds, Iterable) else range(as_int("seeds", seeds))
    chosen = [as_int("seeds", seed) for seed, _ in zip(given, range(MAX_SEEDS + 1), strict=False)]
    if not 1 <= len(set(chosen)) == len(chosen) <= MAX_SEEDS:
        raise InputError(f"seeds: must be from 1 to {MAX_SEEDS} different seeds")
    return chosen


@contextmanager
def _new_files(folder: Path, names: Sequence[str]) -> Iterator[list[Path]]:
    """Reserve NAME.leitai for each name; if any is taken, NAME.2.leitai for each, and so on."""
    paths: list[Path] = []

    def release() -> None:
        while paths:
            if (path := paths.pop()).is_file() and not path.stat().st_size:
                path.unlink()

    try:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            for ending in chain([".leitai"], (f".{run}.leitai" for run in count(2))):
                with suppress(FileExistsError):
                    for name in names:
                        (path := folder / (name + ending)).touch(exist_ok=False)
                        paths.append(path)
                    break
                release()
        yield paths.copy()
    finally:
        release()


def _margin(result: Result, seat: int) -> float:
    cards = result.fighters
    sides = {card.team: sum(one.score for one in cards if one.team == card.team) for card in cards}
    return sides.pop(cards[seat].team) - max(sides.values())


def _compare(
    run: Sequence[Result], recorded: Sequence[Result], seat: int, at: float, paths: list[Path]
) -> Branch:
    margins = [_margin(result, seat) for result in run]
    gains = [new - _margin(old, seat) for new, old in zip(margins, recorded, strict=True)]
    error = round(stdev(gains) / math.sqrt(len(gains)), 2) if len(gains) > 1 else None
    return Branch(
        strategy=run[0].fighters[seat].strategy,
        time=at,
        wins=sum(seat in result.winners for result in run),
        margin=round(fmean(margins), 2),
        gain=round(fmean(gains), 2),
        gain_error=error,
        results=tuple(run),
        replays=tuple(map(str, paths)),
    )
