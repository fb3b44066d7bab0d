"""Courses: five metres across seeded ground, and a fighter's attempts to cross them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from leitai_agents.footwork.weights import Footwork
from leitai_agents.graphs.graph import Move
from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.simulators import Engine
from leitai_combat.arrays import Bools, Floats, Ints
from leitai_combat.body.body import Body
from leitai_combat.body.kinematics import rotate
from leitai_combat.world.footing import stand_on
from leitai_combat.world.ground import Ground, make_ground
from leitai_combat.world.scene import RING, TICK

KINDS = ("slope", "steps", "rough")
LENGTH = 5.0
ARRIVED = 0.15
"""Metres short of the goal at which a course is crossed."""
TIME_LIMIT = 25.0
TRAINING_SEEDS = (2**63, 2**64)
"""Benchmarks and bouts take smaller seeds, so no training sees their ground."""

_RING = 4.8
_SKEW = math.radians(25)  # the most by which a course crosses steps and ridges aslant


@dataclass(frozen=True)
class Course:
    """The seed settles the kind of ground, its shape, the way across, and the way to face."""

    seed: int
    severity: float = 1.0

    @property
    def kind(self) -> str:
        return KINDS[self.seed % len(KINDS)]

    @cached_property
    def ground(self) -> Ground:
        return make_ground(self.kind, self.seed, _RING, self.severity)

    @cached_property
    def goal(self) -> Floats:
        """The start lies opposite, through the origin."""
        bearing = np.random.default_rng([self.seed, 101]).uniform(-_SKEW, _SKEW)
        return rotate(np.array([LENGTH / 2, 0.0]), bearing)

    @property
    def facing(self) -> float:
        """Any way at all: a boxer backs and sidles as often as it advances."""
        return np.random.default_rng([self.seed, 102]).uniform(-math.pi, math.pi)

    def start(self, body: Body) -> Floats:
        x, y = -self.goal
        return stand_on(self.ground.terrain, body, x, y, self.facing)


def training_courses(
    count: int, mildest: float, worst: float, random: np.random.Generator
) -> list[Course]:
    """Severities are uniform between the bounds, and any above 1 count as 1."""
    seeds = random.integers(*TRAINING_SEEDS, count, np.uint64).tolist()
    severities = np.minimum(random.uniform(mildest, worst, count), 1).tolist()
    return list(map(Course, seeds, severities))


def mixed_grounds(fighters: int, random: np.random.Generator) -> list[Ground]:
    """For every six of steps, about two of slopes, six flat rings and one of rough ground."""
    grounds = [course.ground for course in training_courses(fighters // 12 + 9, 0.5, 1.6, random)]
    slopes, steps, rough = ([one for one in grounds if one.name == kind] for kind in KINDS)
    count = len(steps)
    return [*steps, *slopes[: count // 3], *[RING] * (count + 1), *rough[: count // 6 + 1]]


class Runs(NamedTuple):
    """What became of some fighters, each on its own course."""

    qpos: Floats
    """(ticks, fighters, qpos)"""
    touching: Bools
    """(ticks, fighters, 2): whether a foot bore weight, or its reference had it planted."""
    ticks: Ints
    """How long each one went on."""
    fell: Bools
    finished: Bools


class Recorder:
    """Records an environment at each tick, and stops the fighters that fall or finish."""

    def __init__(self, env: WalkingEnvironment) -> None:
        count = env.count
        self._env, self._ticks = env, np.ones(count, np.int64)
        self._qpos, self._touching = [env.qpos.copy()], [np.ones((count, 2), dtype=bool)]
        self._fell, self._finished = np.zeros((2, count), dtype=bool)

    def note(self, fell: Bools, finished: Bools) -> None:
        active = self._env.active
        self._qpos.append(self._env.qpos.copy())
        self._touching.append(self._env.touching | (self._env.tracked.lifts == 0))
        self._ticks += active
        self._fell |= active & fell
        self._finished |= active & finished & ~fell
        active &= ~(fell | finished)

    @property
    def runs(self) -> Runs:
        return Runs(
            qpos=np.array(self._qpos, np.float64),
            touching=np.array(self._touching),
            ticks=self._ticks,
            fell=self._fell,
            finished=self._finished,
        )


def cross(
    body: Body,
    footwork: Footwork,
    courses: Sequence[Course],
    speed: float | Floats,
    engine: Engine,
    threads: int,
    guard: Sequence[Move] = (),
) -> Runs:
    """Send a fighter straight at each goal, by a velocity command as in a bout.

    It holds the body's stance, unless `guard` has a move.
    """
    count, goals = len(courses), np.array([course.goal for course in courses])
    grounds = [course.ground for course in courses]
    env = WalkingEnvironment(body, footwork, count, engine, threads, grounds, guard)
    env.place(env.active, np.arange(count), np.array([c.start(body) for c in courses]))
    commands, recorder = env.commands, Recorder(env)
    commands.facing[:] = [course.facing for course in courses]
    for _ in range(round(TIME_LIMIT / TICK)):
        left = goals - env.qpos[:, :2]
        way = np.arctan2(left[:, 1], left[:, 0]) - commands.facing
        commands.velocity.T[:] = speed * np.cos(way), speed * np.sin(way)
        env.follow()
        recorder.note(env.fallen, np.linalg.norm(left, axis=1) < ARRIVED)
        if not env.active.any():
            break
    return recorder.runs
