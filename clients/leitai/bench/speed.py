"""How fast a bout runs, how that scales, and how much memory it takes."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai.bouts import fight
from leitai_agents.strategy.budget import budget
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.rules import Rules, load_rules
from leitai_combat.world.scene import TICK
from leitai_server.bout import Bout

TENFOLD = 10
TURNS = 60
LONG = 4
"""How many times longer the bout is that memory is checked on."""


def measure_speed(series: Series) -> Iterator[Figure]:
    balanced = load_strategy("balanced")
    fight(balanced, balanced, seconds=0.2)  # so that no bout below waits for the compiler
    results = []
    for seed in series.seeds:
        results.append(fight(balanced, balanced, seed=seed, rules=series.rules, workers=2))
        series.progress(len(results), len(series.seeds) + 1 + LONG)
    seconds = sum(result.seconds for result in results)
    rollouts = sum(card.rollouts for result in results for card in result.fighters)
    yield Figure("rollouts by each fighter", rollouts / 2 / seconds, "a second", (">=", 500))
    yield Figure("horizon", budget(balanced, series.rules).horizon * TICK, "s", (">=", 0.4))
    pace = seconds / sum(result.wall_seconds for result in results)
    yield Figure("pace on two threads", pace, "x real time", (">=", 2))
    slowest = min(result.seconds / result.wall_seconds for result in results)
    yield Figure("pace of the slowest bout", slowest, "x real time", (">=", 1))

    scripted = [
        fight("scripted", "scripted", seed=s, rules=series.rules, workers=1) for s in series.seeds
    ]
    pace = sum(r.seconds for r in scripted) / sum(r.wall_seconds for r in scripted)
    yield Figure("pace of two scripted fighters on one thread", pace, "x real time", (">=", 20))

    peaks = _in_a_new_process(_peak_memory, series.seconds, series.seeds[0])
    yield Figure(f"peak memory after {series.seconds:g} s", peaks[0], "MB", ("<", 300))
    yield Figure(f"peak memory after {LONG * series.seconds:g} s", peaks[1], "MB", ("<", 300))


def measure_scaling(series: Series) -> Iterator[Figure]:
    """The cost of ten times the rollouts, and of ten times the length, over the default's.

    The three bouts take turns and end together, so that noise falls on all.
    """
    balanced, seed, seconds = load_strategy(), series.seeds[0], series.seconds
    lavish = balanced.changed(
        planner={"rollouts_per_second": TENFOLD * balanced.planner.rollouts_per_second}
    )
    cases = ((balanced, seconds), (lavish, seconds), (balanced, TENFOLD * seconds))
    bouts = [Bout([one] * 2, _harmless().lasting(length), seed) for one, length in cases]
    for bout in bouts:
        bout.tick()  # loads the compiled code
    costs = [0.0] * len(cases)
    for turn in range(1, TURNS + 1):
        for index, (bout, (_, length)) in enumerate(zip(bouts, cases, strict=True)):
            began = time.process_time()
            while not bout.over and bout.observations[0].time < length * turn / TURNS:
                bout.tick()
            costs[index] += (time.process_time() - began) / length
        series.progress(turn, TURNS)
    yield Figure("cost of a second of the default bout", costs[0], "core-seconds")
    yield Figure("cost of ten times the rollouts", costs[1] / costs[0], "x", ("<=", 11))
    yield Figure("cost of ten times the length", TENFOLD * costs[2] / costs[0], "x", ("<=", 11))


def _harmless() -> Rules:
    """Rules under which nothing cuts a long bout short."""
    rules = load_rules("unlimited")
    unhurt = {"damage": dict.fromkeys(rules.hits.damage, 0)}
    return rules.changed(hits=unhurt, falls={"limit": 100}, fouls={"limit": 100})


def _in_a_new_process(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _peak_memory(seconds: float, seed: int) -> tuple[float, float]:
    """The process's peak at `seconds` and at the end of a long bout that no knockout cuts short."""
    peaks = []
    unit = 1 if sys.platform == "darwin" else 1024

    def note(played: float, total: float) -> None:
        if np.isclose(played, seconds, atol=TICK / 2) or played >= total - TICK / 2:
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)

    fight(
        "balanced", "balanced", seed=seed, seconds=LONG * seconds, rules=_harmless(), progress=note
    )
    return peaks[0], peaks[-1]
