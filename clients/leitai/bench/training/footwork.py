"""How well the tracker walks, turns, stands and takes a push, in MuJoCo as in a bout."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai_agents.footwork.gait import PERIOD
from leitai_agents.footwork.weights import footwork_of, load_footwork
from leitai_agents.training.environment import WalkingEnvironment, boxing_guard
from leitai_agents.training.simulators import CHEST, MujocoSimulator
from leitai_combat.body.loading import load_body
from leitai_combat.world.scene import TICK

TOP_SPEED = 0.7
PUSH = 300.0
PUSH_SECONDS = 0.2
_HOLD_CYCLES = 5  # gait cycles measured under each command
_SETTLE = 0.6  # seconds allowed after each change of command


def measure_footwork(series: Series, weights: Path | None = None) -> Iterator[Figure]:
    body = load_body(series.body)
    footwork = footwork_of(body) if weights is None else load_footwork(weights, body)
    runs, seconds = len(series.seeds), series.seconds
    random = np.random.default_rng(series.seeds[0])

    def make(count: int) -> WalkingEnvironment:
        guard = boxing_guard(body, footwork)
        return WalkingEnvironment(
            body, footwork, count, MujocoSimulator, series.workers, moves=guard
        )

    yield from _walking(make(runs), seconds, random)
    yield from _standing(make(runs), seconds, random)
    yield _pushes(make(40 * runs), random)


def _run(env: WalkingEnvironment, seconds: float) -> Iterator[None]:
    for _ in range(round(seconds / TICK)):
        env.follow()
        yield


def _slides(env: WalkingEnvironment) -> list[float]:
    """The horizontal speed of each weight-bearing foot that the gait also has planted."""
    planted = env.touching & (env.tracked.lifts == 0)
    return list(np.linalg.norm(env.physics.foot_velocity[planted][:, :2], axis=1))


def _walking(
    env: WalkingEnvironment, seconds: float, random: np.random.Generator
) -> Iterator[Figure]:
    """Random directions, speeds and facings. Velocity is displacement over each gait cycle."""
    runs, commands = env.count, env.commands
    errors, speeds, bearings, slides = [], [], [], []
    fallen = np.zeros(runs, dtype=bool)
    for _ in range(max(1, round(seconds / (_SETTLE + _HOLD_CYCLES * PERIOD)))):
        speed = np.minimum(random.uniform(0.1, 0.85, runs), TOP_SPEED)
        way = random.uniform(-np.pi, np.pi, runs)
        commands.velocity.T[:] = speed * np.cos(way), speed * np.sin(way)
        commands.facing[:] += random.uniform(-0.8, 0.8, runs)
        way += commands.facing
        wanted = speed[:, None] * np.stack([np.cos(way), np.sin(way)], axis=1)
        list(_run(env, _SETTLE))
        for _ in range(_HOLD_CYCLES):
            start = env.qpos[:, :2].copy()
            for _ in _run(env, PERIOD):
                slides += _slides(env)
                bearings.append(np.abs(env.crowd.gait["bearing"]))
            errors.append(np.linalg.norm((env.qpos[:, :2] - start) / PERIOD - wanted, axis=1))
            speeds.append(speed)
            fallen |= env.fallen
    fastest = np.array(errors)[np.array(speeds) == np.max(speeds)]
    yield Figure("velocity error", float(np.mean(errors)), "m/s", ("<", 0.15))
    yield Figure("velocity error at the top speed", float(fastest.mean()), "m/s", ("<", 0.15))
    yield Figure("facing error", float(np.degrees(np.mean(bearings))), "degrees")
    yield Figure("slide of a planted foot, walking", 100 * float(np.mean(slides)), "cm/s", ("<", 5))
    yield Figure("falls while walking", int(fallen.sum()))


def _standing(
    env: WalkingEnvironment, seconds: float, random: np.random.Generator
) -> Iterator[Figure]:
    """Walk off, stop, and stand."""
    commands = env.commands
    commands.velocity.T[:] = random.uniform(-0.5, 0.5, (2, env.count))
    list(_run(env, 1.5))
    commands.velocity[:] = 0
    list(_run(env, 1.5))
    slides, planted = [], []
    for _ in _run(env, seconds):
        slides += _slides(env)
        planted.append(env.touching.all(axis=1))
    yield Figure(
        "slide of a planted foot, standing", 100 * float(np.mean(slides)), "cm/s", ("<", 5)
    )
    yield Figure("time with both feet down, standing", 100 * float(np.mean(planted)), "%")


def _pushes(env: WalkingEnvironment, random: np.random.Generator) -> Figure:
    """One push each, from any side, at any point of the gait; half stand and half walk."""
    count, commands = env.count, env.commands
    speed = random.uniform(0, TOP_SPEED, count) * (np.arange(count) % 2)
    way, side = random.uniform(-np.pi, np.pi, (2, count))
    commands.velocity.T[:] = speed * np.cos(way), speed * np.sin(way)
    force = PUSH * np.stack([np.cos(side), np.sin(side)], axis=1)
    begins = round(1 / TICK) + random.integers(round(PERIOD / TICK), size=count)
    fallen = np.zeros(count, dtype=bool)
    for tick, _ in enumerate(_run(env, 4.5)):
        pushed = (begins <= tick) & (tick < begins + round(PUSH_SECONDS / TICK))
        env.physics.pushes[:, CHEST, :2] = force * pushed[:, None]
        fallen |= env.fallen
    return Figure(f"pushes of {PUSH:g} N survived", 100 * float(1 - fallen.mean()), "%", (">=", 95))
