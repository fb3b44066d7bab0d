"""How well the example's policy boxes, and how fast the environments run."""

import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

import numpy as np
from msgspec.structs import replace

from leitai import rl
from leitai.bench.engine import bare_cost, record_moments
from leitai.bench.figure import Figure, Goal
from leitai.bench.series import BoutLog, Series
from leitai_agents.policies.manifest import Actions
from leitai_agents.strategy.schema import Strategy, load_strategy
from leitai_combat.errors import InputError
from leitai_combat.records.events import Event, Fall, Hit, Restart, Rise, Verdict
from leitai_combat.world.scene import STEPS_PER_TICK

EXAMPLE = Path(rl.__file__).with_name("self_play.onnx")
ENVS, COMPARED_ENVS = 256, 64
TURNS, TIMED_STEPS = 3, 200
"""The vector environment and MuJoCo take turns, so that noise falls on both."""


def measure_rl(series: Series, path: Path | None = None) -> Iterator[Figure]:
    policy = load_strategy(path := path or EXAMPLE)
    if policy.policy is None:
        raise InputError(f"{path}: is a strategy with no policy")
    for opponent in (load_strategy("scripted"), policy):
        name = "itself" if opponent is policy else opponent.name
        bouts = series.play(policy, opponent)
        if opponent is not policy:
            yield from _results(name, bouts)
        real = _hits_a_minute([(bout.events, bout.first) for bout in bouts])
        yield Figure(f"against {name}: hits in real bouts", real, "a minute of boxing")
        if episodes := _play_in_lanes(series, policy, opponent):
            lanes = _hits_a_minute([(events, 0) for events in episodes])
            yield Figure(f"against {name}: hits in lanes", lanes, "a minute of boxing")
            apart = 100 * abs(lanes - real) / max(real, 1e-9)
            yield Figure(f"against {name}: their difference", apart, "%", ("<=", 25))
    yield from _results("balanced", series.play(policy, load_strategy("balanced")))


def measure_environments(series: Series) -> Iterator[Figure]:
    """Actions are random, every field is observed, and the opponent is `scripted`."""
    moments = record_moments(series.rules.lasting(min(series.seconds, 10)), series.seeds[0])
    env = rl.vector_env(ENVS, action_repeat=1, random_starts=True, rules=series.rules)
    env.reset(seed=series.seeds[0])
    env.action_space.seed(series.seeds[0])
    env.step(env.action_space.sample())  # so that the compiler is not timed
    spent, bare = 0.0, []
    for turn in range(TURNS):
        actions, began = (
            [env.action_space.sample() for _ in range(TIMED_STEPS)],
            time.process_time(),
        )
        for action in actions:
            env.step(action)
        spent += time.process_time() - began
        bare.append(bare_cost(moments) * STEPS_PER_TICK)
        series.progress(turn + 1, TURNS)
    pace = TURNS * TIMED_STEPS * ENVS / spent
    yield Figure(f"vector of {ENVS}, a tick a step", pace, "steps a core-second")
    yield Figure("bare MuJoCo", 1 / statistics.fmean(bare), "ticks a core-second")
    yield Figure("speed over bare MuJoCo's", pace * statistics.fmean(bare), "x", (">=", 6))
    for kind in get_args(Actions):
        pace = _pace(series, kind)
        yield Figure(f"one environment with {kind} actions", pace, "x real time", (">=", 10))


def _play_in_lanes(series: Series, fighter: Strategy, opponent: Strategy) -> list[list[Event]]:
    """The events of one episode for each row; or none, if the policy knows other moves."""
    manifest = fighter.policy.manifest
    env = rl.vector_env(
        COMPARED_ENVS,
        opponent,
        fighter=fighter.changed(policy=None),
        actions=manifest.actions,
        action_repeat=manifest.action_repeat,
        observations=list(manifest.observations),
        rules=series.rules,
    )
    if replace(env.learner.manifest, fighter=manifest.fighter) != manifest:
        return []
    seen, random = env.reset(seed=series.seeds[0])[0], np.random.default_rng(series.seeds[0])
    episodes: list[list[Event]] = [[] for _ in range(COMPARED_ENVS)]
    going = np.ones(COMPARED_ENVS, np.bool_)
    while going.any():
        actions = fighter.policy.act(seen, random, env.learner.decoder.barred)
        seen, _, terminated, truncated, info = env.step(actions)
        for row in np.flatnonzero(going):
            episodes[row] += info["events"][row]
        going &= ~(terminated | truncated)
    return episodes


def _hits_a_minute(bouts: Sequence[tuple[list[Event], int]]) -> float:
    """By one seat of each, outside the referee's counts."""
    hits, seconds = 0, 0.0
    for events, seat in bouts:
        hits += sum(isinstance(event, Hit) and event.by == seat for event in events)
        down, since = set[int](), 0.0
        for event in (one for one in events if isinstance(one, Fall | Rise | Restart | Verdict)):
            seconds, since = seconds + (event.time - since) * (not down), event.time
            if isinstance(event, Fall):
                down.add(event.seat)
            else:
                down -= {event.seat} if isinstance(event, Rise) else down
    return 60 * hits / seconds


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
    while simulated < series.seconds:
        _, info = env.reset()
        while "result" not in info:
            *_, info = env.step(env.action_space.sample())
        simulated += info["time"]
    return simulated / (time.process_time() - began)
