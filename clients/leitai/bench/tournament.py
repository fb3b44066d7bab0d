"""How fast tournaments play, how large they may be, and how far their ratings can be trusted."""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai.bench.synthetic_bouts import SyntheticExecutor, field_of
from leitai.tournaments.organiser import Hosting, Organiser
from leitai_agents.strategy.schema import load_strategy
from leitai_server.tournaments.execution.pool import LocalExecutor
from leitai_server.tournaments.ratings import AVERAGE
from leitai_server.tournaments.store import open_store

CLASS = 30
CROWD, HITS = 101, 60
"""The entries of the large tournament, which makes 10,100 bouts, and the hits in each."""
INTERVALS = 1000
"""Taken for each design."""
DESIGNS: dict[str, tuple[int, float, dict[str, Any]]] = {
    "8 entries, 4 bouts a pairing": (8, 200, {"bouts": 4}),
    "8 close entries, 20 bouts a pairing": (8, 50, {"bouts": 20}),
    "8 entries far apart, 2 bouts a pairing": (8, 400, {"bouts": 2}),
    "a class of 30": (CLASS, 200, {"bouts": 2}),
    "a Swiss of 32": (32, 200, {"format": "swiss"}),
    "a knockout of 16": (16, 200, {"format": "knockout"}),
}
"""Each has its entries, the deviation of their true ratings, and its settings."""


def measure_tournament(series: Series) -> Iterator[Figure]:
    """Real bouts of the class preset, between two entries that plan as much as it allows."""
    one = _seconds_per_bout(series, workers=1)
    series.progress(1, 3)
    two = _seconds_per_bout(series, workers=2)
    series.progress(2, 3)
    yield Figure("bouts an hour, one worker", 3600 / one)
    yield Figure("bouts an hour, two workers", 3600 / two)
    yield Figure("two workers against one", one / two, "times", goal=(">=", 1.7))
    hours = CLASS * (CLASS - 1) * 2 * two / 3600
    yield Figure("a class of 30", hours, "core-hours", goal=("<=", 6))

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        first, again, megabytes = fresh.submit(_handle_crowd, series.seeds[0]).result()
    series.progress(3, 3)
    yield Figure("10,100 bouts scheduled, stored and reported", first, "s", goal=("<", 60))
    yield Figure("the same, resumed with nothing to play", again, "s", goal=("<", 60))
    yield Figure("peak memory for both", megabytes, "MB", goal=("<", 1000))


def measure_ratings(series: Series) -> Iterator[Figure]:
    """Each design is held to both bounds."""
    shares = []
    for name, (count, spread, settings) in DESIGNS.items():
        trials = range(series.seeds[0], series.seeds[0] + INTERVALS // count)
        shares.append(100 * coverage(count, spread, trials, settings))
        yield Figure(f"coverage, {name}", shares[-1], "%")
        series.progress(len(shares), len(DESIGNS))
    yield Figure("lowest coverage of the 95% intervals", min(shares), "%", goal=(">=", 90))
    yield Figure("highest coverage of the 95% intervals", max(shares), "%", goal=("<=", 99))


def coverage(count: int, spread: float, seeds: range, settings: dict[str, Any]) -> float:
    """The share of intervals that hold the true rating, over one tournament for each seed."""
    entries, covered = field_of(count), []
    for seed in seeds:
        strengths = np.random.default_rng(seed).normal(0, spread, count)
        truth = {str(n): AVERAGE + one for n, one in enumerate(strengths - strengths.mean())}
        organiser = Organiser(entries, None, settings | {"seed": 1000 * seed}, Hosting())
        with open_store(None) as store:
            standings = organiser.conduct(store, SyntheticExecutor(truth)).standings
        covered += [one.low <= truth[one.strategy] <= one.high for one in standings]
    return float(np.mean(covered))


def _seconds_per_bout(series: Series, workers: int) -> float:
    """For one that goes its whole length, with its replay and page, once the workers are warm."""
    entries = [load_strategy(name) for name in ("balanced", "brawler")]
    bouts = len(series.seeds) + len(series.seeds) % 2
    settings = {"preset": "class", "bouts": bouts, "seed": series.seeds[0], "replays": "all"}
    times: list[float] = []
    with tempfile.TemporaryDirectory() as out, LocalExecutor(workers) as pool:
        with open_store(None) as store:
            Organiser(entries, None, settings | {"seconds": 1}, Hosting()).conduct(store, pool)
        organiser = Organiser(entries, out, settings, Hosting())
        with open_store(Path(out)) as store:
            report = organiser.conduct(store, pool, lambda *_: times.append(time.perf_counter()))
    whole: float = organiser.schedule.plan.rules.round_seconds
    return (times[-1] - times[0]) * whole / sum(bout.seconds for bout in report.bouts)


def _handle_crowd(seed: int) -> tuple[float, float, float]:
    """The seconds for a first run and a second, from the entries to the site; and megabytes."""
    strengths = np.random.default_rng(seed).normal(0, 200, CROWD)
    executor = SyntheticExecutor({str(n): one for n, one in enumerate(strengths)}, HITS)
    seconds = []
    with tempfile.TemporaryDirectory() as out:
        for _ in range(2):
            began = time.perf_counter()
            organiser = Organiser(field_of(CROWD), out, {"bouts": 2, "seed": seed}, Hosting())
            with open_store(Path(out)) as store:
                organiser.conduct(store, executor)
            seconds.append(time.perf_counter() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds[0], seconds[1], peak * (1 if sys.platform == "darwin" else 1024) / 1e6
