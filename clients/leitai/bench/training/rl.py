"""How well the example's policy boxes, and how fast the environments run."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from leitai import rl
from leitai.bench.figure import Figure, Goal
from leitai.bench.series import BoutLog, Series
from leitai_agents.policies.manifest import Actions
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.errors import InputError

EXAMPLE = Path(rl.__file__).with_name("example_policy.npz")
TIMED_BOUTS = 2
"""Bouts' worth of simulated time for which each kind of action is timed."""


def measure_rl(series: Series, path: Path | None = None) -> Iterator[Figure]:
    policy = load_strategy(path := path or EXAMPLE)
    if policy.policy is None:
        raise InputError(f"{path}: is a strategy with no policy")
    for opponent in ("scripted", "balanced"):
        yield from _results(opponent, series.play(policy, load_strategy(opponent)))
    for actions in get_args(Actions):
        pace = _pace(series, actions)
        yield Figure(f"one environment with {actions} actions", pace, "x real time", (">=", 10))


def _results(opponent: str, bouts: list[BoutLog]) -> Iterator[Figure]:
    wins = 100 * statistics.fmean(bout.result.winner == bout.first for bout in bouts)
    goal: Goal = (">=", 90) if opponent == "scripted" else None
    yield Figure(f"against {opponent}: wins", wins, "%", goal)
    yield Figure(f"against {opponent}: points", statistics.fmean(b.ours.score for b in bouts))
    yield Figure(f"against {opponent}: conceded", statistics.fmean(b.theirs.score for b in bouts))


def _pace(series: Series, actions: Actions) -> float:
    """Simulated seconds for each of processor time, resets included.

    Actions are random, every field is observed, and the opponent is `scripted`.
    """
    env = rl.gym_env("scripted", actions=actions, rules=series.rules)
    env.action_space.seed(series.seeds[0])
    env.reset(seed=series.seeds[0])
    env.step(env.action_space.sample())  # so that the compiler is not timed
    simulated, began = 0.0, time.process_time()
    while simulated < TIMED_BOUTS * series.seconds:
        _, info = env.reset()
        while "result" not in info:
            *_, info = env.step(env.action_space.sample())
        simulated += info["time"]
    return simulated / (time.process_time() - began)
