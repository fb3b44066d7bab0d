"""How well the example's policy boxes, and how fast the environment runs."""

import math
import statistics
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import get_args

import numpy as np

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai.rl import gym_env
from leitai.rl.options import Actions
from leitai.rl.policy import EXAMPLE, Policy, load_policy
from leitai_combat.errors import InputError
from leitai_server.result import Scorecard

TIMED_BOUTS = 2
"""Bouts' worth of simulated time for which each kind of action is timed."""

_Bouts = list[tuple[bool, Scorecard, Scorecard]]  # won, ours and theirs


def measure_rl(series: Series, path: Path | None = None) -> Iterator[Figure]:
    policy = load_policy(path := path or EXAMPLE)
    env = gym_env(observations=policy.observations)
    sizes = sum(part.stop - part.start for part in env.observation_layout.values())
    if not policy.fits(sizes, sum(map(len, env.action_layout.values()))):
        raise InputError(f"{path}: an array does not fit the environment, or is not finite")
    minutes = policy.training_seconds / 60
    yield Figure("training, as the file records it", minutes, "core-minutes", ("<=", 15))

    bouts, stages = {}, count(1)
    for opponent in ("guard", "scripted"):
        for name, player in (("policy", policy), ("random actions", None)):
            played = bouts[name, opponent] = _play(series, opponent, player)
            series.progress(next(stages), 4 + len(get_args(Actions)))
            wins = 100 * statistics.fmean(won for won, _, _ in played)
            must_win = player is not None and opponent == "guard"
            title = f"{name} against {opponent}"
            yield Figure(f"{title}: wins", wins, "%", (">=", 90) if must_win else None)
            yield Figure(f"{title}: points", statistics.fmean(b[1].score for b in played))
            yield Figure(f"{title}: points conceded", statistics.fmean(b[2].score for b in played))

    pairs = zip(bouts["policy", "scripted"], bouts["random actions", "scripted"], strict=True)
    gains = [trained[1].score - untrained[1].score for trained, untrained in pairs]
    title = "policy's points over random actions', against scripted"
    yield Figure(title, statistics.fmean(gains), "", (">", 0))
    if len(gains) > 1:
        yield Figure("its standard error", statistics.stdev(gains) / math.sqrt(len(gains)))

    for actions in get_args(Actions):
        pace, reset = _time(series, actions)
        series.progress(next(stages), 4 + len(get_args(Actions)))
        yield Figure(f"pace with {actions} actions", pace, "x real time", (">=", 10))
        yield Figure(f"reset with {actions} actions", 1000 * reset, "ms")


def _play(series: Series, opponent: str, policy: Policy | None) -> _Bouts:
    """One bout for each seed, changing corners. With no policy, actions are uniform."""
    bouts = []
    for seed in series.seeds:
        seat, random = seed % 2, np.random.default_rng(seed)
        fields = ["bout.clock"] if policy is None else policy.observations
        env = gym_env(opponent, seat=seat, observations=fields, rules=series.rules)
        counts = [len(names) for names in env.action_layout.values()]
        observation, info = env.reset(seed=seed)
        while "result" not in info:
            action = policy.act(observation, counts, random) if policy else random.integers(counts)
            observation, *_, info = env.step(action)
        cards = info["result"].fighters
        bouts.append((info["result"].winner == seat, cards[seat], cards[1 - seat]))
    return bouts


def _time(series: Series, actions: Actions) -> tuple[float, float]:
    """Simulated seconds for each of processor time, resets included, and a reset's seconds.

    Actions are random, every field is observed, and the opponent is `scripted`.
    """
    env = gym_env("scripted", actions=actions, rules=series.rules)
    env.action_space.seed(series.seeds[0])
    env.reset(seed=series.seeds[0])
    env.step(env.action_space.sample())  # so that the compiler is not timed
    simulated, resets, began = 0.0, [], time.process_time()
    while simulated < TIMED_BOUTS * series.seconds:
        before = time.process_time()
        _, info = env.reset()
        resets.append(time.process_time() - before)
        while "result" not in info:
            *_, info = env.step(env.action_space.sample())
        simulated += info["time"]
    return simulated / (time.process_time() - began), statistics.fmean(resets)
