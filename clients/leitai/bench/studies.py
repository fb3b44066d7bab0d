"""What tuning gains, and what it and a data set cost."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from leitai.bench.figure import Figure, Goal
from leitai.bench.series import Series
from leitai.datasets.making import dataset
from leitai.studies.shares import Interval
from leitai.studies.tuning import tune
from leitai_agents.strategy.schema import load_strategy

SPOILING = {"weights": {"impact": 0.25, "guard": 4.0, "range": 3.0}, "style": {"distance": 1.3}}
"""Factors on the default's values, for a fighter that is timid and keeps too far away."""
GENERATIONS = 10


def measure_tuning(series: Series) -> Iterator[Figure]:
    """A poor strategy is tuned against `balanced`. The series' bouts are those of the test."""
    balanced = load_strategy("balanced")
    usual = {"weights": balanced.weights, "style": {"distance": balanced.style.distance}}
    changes = {
        part: {name: factor * usual[part][name] for name, factor in factors.items()}
        for part, factors in SPOILING.items()
    }
    began = _core_seconds()
    tuning = tune(
        balanced.changed(name="poor", **changes),
        [f"{part}.{name}" for part, factors in SPOILING.items() for name in factors],
        against=balanced,
        generations=GENERATIONS,
        test_bouts=2 * max(len(series.seeds) // 2, 2),
        rules=series.rules,
        seed=series.seeds[0] % 2**32,
        workers=series.workers,
        progress=series.progress,
    )
    yield _share("share before", tuning.before)
    yield _share("share after", tuning.after)
    yield _share("gain", tuning.gain, (">=", 15))
    yield Figure("bouts played", tuning.played)
    yield Figure("time", (_core_seconds() - began) / 60, "core-minutes", ("<=", 30))


def measure_dataset(series: Series) -> Iterator[Figure]:
    """The default data set, of the series' length. Memory is that of all its processes."""
    megabytes = []

    def note(done: float, total: float) -> None:
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        megabytes.append(sum(process.memory_info().rss for process in processes) / 1e6)
        series.progress(done, total)

    began = _core_seconds()
    with tempfile.TemporaryDirectory() as out:
        made = dataset(
            out=out,
            bouts=len(series.seeds),
            rules=series.rules,
            seed=series.seeds[0],
            workers=series.workers,
            progress=note,
        )
        size = sum(path.stat().st_size for path in Path(out).rglob("*") if path.is_file())
    hours = sum(bout.seconds for bout in made.bouts) / 3600
    minutes = (_core_seconds() - began) / 60
    yield Figure("an hour of motion takes", minutes / hours, "core-minutes", ("<=", 20))
    yield Figure("an hour of motion fills", size / 1e6 / hours, "MB")
    yield Figure("most memory in the first half", max(megabytes[: len(megabytes) // 2 + 1]), "MB")
    yield Figure("most memory in the second half", max(megabytes[len(megabytes) // 2 :]), "MB")


def _share(name: str, share: Interval, goal: Goal = None) -> Figure:
    return Figure(name, share.value, f"% ({share.low:g} to {share.high:g})", goal)


def _core_seconds() -> float:
    """Of this process, and of the workers that have ended."""
    return sum(os.times()[:4])
