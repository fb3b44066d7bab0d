"""The lane engine beside MuJoCo, on moments of real bouts under their recorded targets."""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

import mujoco
import numpy as np
from llvmlite.binding import get_host_cpu_features
from mujoco.batch import Batch

from leitai.bench.figure import Figure, Goal
from leitai.bench.series import Series
from leitai.recording import record_trace
from leitai_agents.physics.fighters import arena_surface, body_model, capsules_of
from leitai_agents.physics.forces import new_forces
from leitai_agents.physics.worlds import make_worlds, step_worlds
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.arrays import Bools, Floats
from leitai_combat.body.body import Body
from leitai_combat.jit.lanes import WIDTH
from leitai_combat.rules import Rules
from leitai_combat.world.ground import Ground
from leitai_combat.world.scene import STEP, compile_coarse, compose, find_seats
from leitai_server.bout import Bout

MOMENTS = 8 * WIDTH
"""Of each bout."""
CHECKED_AT = (0.2, 0.4)
STEPS = (STEP, 0.01, 0.02)
PROCESSORS = {"AVX2": ("x86-64-v3", "avx2 fma bmi2"), "SSE4.2": ("x86-64-v2", "sse4.2 popcnt")}
"""LLVM's name for each narrower target, and what a processor needs to run its code."""

_CHECKED_STEPS = [round(seconds / STEP) for seconds in CHECKED_AT]
_CHILD = (
    "import pickle, sys; from leitai.bench.engine import race; "
    "pickle.dump(race(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)"
)


@dataclass(frozen=True, kw_only=True)
class Moments:
    """States of one bout, and what followed each. Arrays have a row for each moment."""

    bodies: list[Body]
    ground: Ground
    ring_size: float
    qpos: Floats
    qvel: Floats
    targets: Floats
    """(moment, step, servo)."""
    hands: Floats
    """(moment, `CHECKED_AT`, hand, 3)."""

    @cached_property
    def model(self) -> mujoco.MjModel:
        return compile_coarse(compose(self.bodies, self.ring_size, self.ground), STEP)


@dataclass(frozen=True, kw_only=True)
class Rerun:
    """What the lane engine made of some `Moments`."""

    hands: Floats
    diverged: Bools
    cost: float
    """CPU seconds for a step of one world."""


def measure_engine(series: Series) -> Iterator[Figure]:
    bouts: dict[str, list[Moments]] = {"ring": [], "steps": []}
    for done, (arena, seed) in enumerate(product(bouts, series.seeds), 1):
        bouts[arena].append(record_moments(series.rules.changed(arena=arena), seed))
        series.progress(done, len(bouts) * len(series.seeds))
    yield from _speeds(bouts["ring"])
    for (arena, own), seconds in product(bouts.items(), STEPS):
        yield from _errors(f"{arena} at {1000 * seconds:g} ms", own, seconds)


def _speeds(bouts: list[Moments]) -> Iterator[Figure]:
    ours, bare, hands = race(bouts)
    yield Figure("a step of two fighters", 1e6 * ours, "µs")
    yield Figure("the same in bare MuJoCo", 1e6 * bare, "µs")
    yield Figure("speed over bare MuJoCo's", bare / ours, "x", (">=", 20))
    features = get_host_cpu_features()
    for name, (processor, needs) in PROCESSORS.items():
        if all(map(features.get, needs.split())):
            printed = subprocess.check_output(
                [sys.executable, "-P", "-c", _CHILD],
                input=pickle.dumps(bouts),
                env=os.environ | {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": ""},
            )
            ours, bare, narrow = pickle.loads(printed)
            yield Figure(f"compiled for {name}: speed over bare MuJoCo's", bare / ours, "x")
            apart = float(np.median(_centimetres(narrow, hands)))
            yield Figure(f"compiled for {name}: median shift of a hand", apart, "cm", ("<", 0.01))


def race(bouts: list[Moments]) -> tuple[float, float, Floats]:
    """The costs of a step in lanes and in MuJoCo, and the lanes' hands. The engines take turns at
    each bout, so that noise falls on both."""
    _rerun(bouts[0], STEP)  # loads the compiled code
    reruns, bare = zip(*((_rerun(one, STEP), bare_cost(one)) for one in bouts), strict=True)
    ours = float(np.mean([one.cost for one in reruns]))
    return ours, float(np.mean(bare)), np.concatenate([one.hands for one in reruns])


def _errors(name: str, bouts: list[Moments], seconds: float) -> Iterator[Figure]:
    reruns = [_rerun(one, seconds) for one in bouts]
    hands = [np.concatenate([one.hands for one in own]) for own in (reruns, bouts)]
    for at, errors in zip(CHECKED_AT, _centimetres(*hands).swapaxes(0, 1), strict=True):
        goal: Goal = ("<", 1.5) if at == CHECKED_AT[0] and seconds < STEPS[-1] else None
        median, high = np.percentile(errors, [50, 90], method="nearest").tolist()
        yield Figure(f"{name}: median hand error at {at} s", median, "cm", goal)
        yield Figure(f"{name}: 90th percentile at {at} s", high, "cm")
    share = float(np.mean([one.diverged for one in reruns]))
    yield Figure(f"{name}: diverged", 1000 * share, "in 1,000", ("<", 1))


def _centimetres(hands: Floats, others: Floats) -> Floats:
    """A hand that has diverged to NaN is endlessly far off."""
    apart: Floats = np.nan_to_num(100 * np.linalg.norm(hands - others, axis=-1), nan=np.inf)
    return apart


def record_moments(rules: Rules, seed: int, count: int = MOMENTS) -> Moments:
    """Moments spread evenly over a default bout, but for those that the referee cut short."""
    with tempfile.TemporaryDirectory() as folder, Bout([load_strategy()] * 2, rules, seed) as bout:
        with record_trace(path := Path(folder, "trace.npz"), bout.arena):
            while not bout.over:
                bout.tick()
        with np.load(path) as file:
            trace = dict(file)
    span, arena = _CHECKED_STEPS[-1], bout.arena
    rows = np.arange(len(trace["qpos"]) - span)
    rows = rows[~np.isin(rows[:, None] + np.arange(1, span + 1), trace["restarts"]).any(axis=1)]
    rows = rows[np.linspace(0, len(rows) - 1, count).astype(int)]
    geoms = np.concatenate([seat.geoms(seat.body.hands) for seat in arena.seats])

    def hands(row: int) -> Floats:
        arena.data.qpos = trace["qpos"][row]
        arena.refresh()
        return np.array(arena.data.geom_xpos[geoms])

    return Moments(
        bodies=[seat.body for seat in arena.seats],
        ground=arena.ground,
        ring_size=rules.ring_size,
        qpos=trace["qpos"][rows],
        qvel=trace["qvel"][rows],
        targets=trace["ctrl"][rows[:, None] + np.arange(span)],
        hands=np.array([[hands(row + steps) for steps in _CHECKED_STEPS] for row in rows]),
    )


def bare_cost(moments: Moments) -> float:
    """CPU seconds for a step of one world in `mujoco.batch`."""
    count, steps, _ = moments.targets.shape
    batch = Batch(moments.model, count, 1)
    batch.bind("qpos")[:], batch.bind("qvel")[:] = moments.qpos, moments.qvel
    began = time.process_time()
    batch.rollout(steps, moments.targets, record=())
    return (time.process_time() - began) / int(count * steps)


def _rerun(moments: Moments, seconds: float) -> Rerun:
    """A coarse step takes the mean of the targets that it stands for."""
    seats, merged = find_seats(moments.model, moments.bodies), round(seconds / STEP)
    forces = [new_forces(body_model(body)) for body in moments.bodies]
    worlds = make_worlds(forces, arena_surface(moments.ground, moments.ring_size), seconds)
    states = [one.body for one in forces]
    gloves = [capsules_of(body, body.hands) for body in moments.bodies]
    targets = moments.targets.reshape(MOMENTS, -1, merged, moments.targets.shape[2]).mean(axis=2)
    hands, diverged, spent = np.empty_like(moments.hands), np.empty(MOMENTS, np.bool_), 0.0
    for pack in np.arange(MOMENTS).reshape(-1, WIDTH):
        for seat in seats:
            worlds.load(seat.index, moments.qpos[pack, seat.qpos], moments.qvel[pack, seat.qvel])
        for step, now in enumerate(targets[pack].transpose(1, 2, 0), 1):
            for seat, state in zip(seats, states, strict=True):
                state.joints["target"] = now[seat.ctrl]
            began = time.process_time()
            step_worlds(worlds)
            spent += time.process_time() - began
            if step * merged in _CHECKED_STEPS:
                places = [
                    state.root["position"] + state.capsules["centre"][own]
                    for state, own in zip(states, gloves, strict=True)
                ]
                at = _CHECKED_STEPS.index(step * merged)
                hands[pack, at] = np.concatenate(places).transpose(2, 0, 1)
        diverged[pack] = np.any([state.root["diverged"][0] for state in states], axis=0)
    return Rerun(hands=hands, diverged=diverged, cost=spent / (MOMENTS * targets.shape[1]))
