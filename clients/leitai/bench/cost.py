"""What bouts cost in CPU time, against bare MuJoCo stepping two fighters; and where it goes."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from leitai.bench.engine import bare_cost, record_moments
from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai_agents.footwork.network import evaluate
from leitai_agents.physics.worlds import step_worlds
from leitai_agents.planner.rollouts import Rollouts
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.records.events import Fall
from leitai_combat.world.scene import STEP, TICK
from leitai_server.bout import Bout

TURN = 25
"""Ticks for which a bout and bare MuJoCo each run in turn, so that noise falls on both."""
_REPEATS = 4
_MOMENTS = 12  # of a default bout in the flat ring, from which bare MuJoCo steps on


class _Case(NamedTuple):
    strategy: str
    rules: dict[str, Any]
    limit: float


CASES = {
    "a default bout": _Case("balanced", {}, 20),
    "a default bout on rough ground": _Case("balanced", {"arena": "rough"}, 30),
    "two whole_body fighters": _Case("whole_body", {"planning": {"steps_per_second": 10**6}}, 60),
    "the poster's joint mode": _Case("poster", {"planning": {"joint": True}}, 60),
    "a bout with no planner": _Case("scripted", {}, 3.5),
}


def measure_cost(series: Series) -> Iterator[Figure]:
    bare = record_moments(series.rules, series.seeds[0], _MOMENTS)
    for done, (name, case) in enumerate(CASES.items()):
        ratios, results, slips = [], [], 0
        for seed in series.seeds:
            bout = Bout(
                [load_strategy(case.strategy)] * 2, series.rules.changed(**case.rules), seed
            )
            ratios += [(seconds, bare_cost(bare) / STEP) for seconds in _turns(bout)]
            results.append(bout.result(0.0))
            slips += sum(isinstance(event, Fall) and event.by is None for event in bout.events)
            series.progress(done + len(results) / len(series.seeds), len(CASES))
        ours, theirs = np.mean(ratios, axis=0).tolist()
        minutes = 2 * sum(result.seconds for result in results) / 60
        yield Figure(f"{name}: CPU time", ours / theirs, "x bare", ("<=", case.limit))
        yield Figure(f"{name}: core-seconds a second", ours)
        yield Figure(f"{name}: hits a minute, each", sum(len(r.hits) for r in results) / minutes)
        yield Figure(f"{name}: unaided falls a minute, each", slips / minutes)
    yield from _breakdown(Bout([load_strategy()] * 2, series.rules, series.seeds[0]))


def _turns(bout: Bout) -> Iterator[float]:
    """Play it, giving the core-seconds for a simulated second after each turn."""
    for _ in range(TURN):  # which loads the compiled code
        bout.tick()
    while not bout.over:
        began, ticks = time.process_time(), 0
        while ticks < TURN and not bout.over:
            bout.tick()
            ticks += 1
        yield (time.process_time() - began) / (ticks * TICK)


def _breakdown(bout: Bout) -> Iterator[Figure]:
    """Stopwatches on a bout's parts. No clock reaches inside a rollout, so after each one its
    physics and its network are timed again by themselves."""
    spent: Counter[str] = Counter()

    def watch(owner: Any, method: str, name: str, after: Callable[[], None] = lambda: None) -> None:
        work = getattr(owner, method)

        def timed(*arguments: Any) -> Any:
            began = time.perf_counter_ns()
            result = work(*arguments)
            spent[name] += time.perf_counter_ns() - began
            after()
            return result

        setattr(owner, method, timed)

    def sample(rollouts: Rollouts) -> None:
        ticks, began = len(rollouts.paths[0].moments) - 1, time.perf_counter_ns()
        steps = ticks * round(TICK / rollouts.worlds.step.seconds)
        spent["physics"] += steps * _repeated(partial(step_worlds, rollouts.worlds))
        for controls in rollouts.controls:
            spent["network"] += ticks * _repeated(partial(evaluate, controls.tracker.layers))
        spent["timing"] += time.perf_counter_ns() - began

    bout.tick()
    watch(bout.arena, "step", "bout")
    watch(bout, "tick", "all")
    for agent in bout.agents:
        assert agent.planner is not None
        watch(agent, "think", "planning")
        for rollouts in (agent.planner.rollouts, vars(agent.planner.forecaster)["alone"]):
            watch(rollouts, "run", "rollouts", partial(sample, rollouts))
    while not bout.over:
        bout.tick()
    control = spent["rollouts"] - spent["physics"] - spent["network"]
    search = spent["planning"] - spent["rollouts"] - spent["timing"]
    others = spent["all"] - spent["planning"] - spent["bout"]
    for name, nanoseconds in (
        ("the rollouts' physics", spent["physics"]),
        ("their network", spent["network"]),
        ("the rest of their control, and tracing", control),
        ("guessing, sampling, scoring and notes", search),
        ("the bout's MuJoCo", spent["bout"]),
        ("its control, referee and records", others),
    ):
        share = nanoseconds / (spent["all"] - spent["timing"])
        yield Figure(f"{name}: share of a default bout", 100 * share, "%")


def _repeated(work: Callable[[], None]) -> int:
    """The nanoseconds that it takes when it is called over and over, as in a rollout."""
    work()
    began = time.perf_counter_ns()
    for _ in range(_REPEATS):
        work()
    return (time.perf_counter_ns() - began) // _REPEATS
