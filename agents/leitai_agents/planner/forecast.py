"""Forecasts: what the opponent may do next, judged from its body alone.

The first forecasts read the move that the opponent is in, by matching its joints' angles and rates
against every moment of every rehearsed move. The last ones are threats that it has not begun.
"""

import math
from typing import NamedTuple

import numpy as np

from leitai_agents.footwork.gait import rotate
from leitai_agents.motor import PLANNER, new_motor
from leitai_agents.planner.guesses import aim_strike, pick_move
from leitai_agents.planner.moves import READY, KeyPoses, repertoire
from leitai_agents.planner.plan import CLOCK, FORWARD, LEFT, RECOVERY, residual
from leitai_agents.planner.rehearsal import Rehearsal, rehearse
from leitai_agents.planner.rollouts import Paths, Rollouts, Start
from leitai_combat.body import ROOT_QPOS, ROOT_QVEL, Body
from leitai_combat.compiled import Floats, Record, kernel
from leitai_combat.observation import Fighter
from leitai_combat.scene import TICK

READINGS = 2
THREATS = 1
FORECASTS = READINGS + THREATS

_ANGLE_NOISE = 0.45  # rad; how far a real move strays from its rehearsal
_RATE_NOISE = 2.5  # rad/s
_LEAD = 0.06  # seconds for which a joint is expected to keep its unexplained rate


class Intent(NamedTuple):
    """A fighter's control state and samples, which only the joint mode shows to the opponent."""

    motor: Record
    samples: Floats


class Forecast(NamedTuple):
    """The opponent's state, the plans that it may follow, their odds, and where they lead."""

    start: Start
    plans: Floats
    odds: Floats
    paths: Paths


class Forecaster:
    """Simulates the opponent alone, once for each forecast. `caution` is the threats' odds."""

    def __init__(
        self, body: Body, ring: float, steps: int, caution: float, random: np.random.Generator
    ) -> None:
        self.rollouts = Rollouts([body], ring, steps, FORECASTS)
        self._keys, self._rehearsal = repertoire(body).keys, rehearse(body)
        self._at_rest = np.repeat(new_motor(body), FORECASTS)
        self._caution, self._random = caution, random

    def read(self, other: Fighter, place: Floats, marks: Floats) -> Forecast:
        """Guess from the opponent's body. We stand at `place`, with our parts at `marks`."""
        start = Start(other.qpos.copy(), other.qvel.copy(), self._at_rest.copy())
        start.motors["strength"] = other.strength
        plans, odds = self._rehearsal.plans[:FORECASTS].copy(), np.empty(FORECASTS)
        view = (place, marks, self._caution, self._random)
        _imagine(self._keys, self._rehearsal, start, *view, plans, odds)
        return Forecast(start, plans, odds, *self.rollouts.run([start], [plans]))

    def overhear(self, other: Fighter, intent: Intent) -> Forecast:
        """Take the opponent's own samples, as the poster's joint mode does."""
        start = Start(other.qpos.copy(), other.qvel.copy(), intent.motor)
        (paths,) = self.rollouts.run([start], [intent.samples[:1]])
        return Forecast(start, intent.samples, np.ones(1), paths)


@kernel
def _read(
    keys: KeyPoses, rehearsal: Rehearsal, qpos: Floats, qvel: Floats, skip: int
) -> tuple[int, int, float]:
    """The move and step that best explain the body, other than move `skip`, and the misfit."""
    best = (READY, 0, math.inf)
    for move in range(len(keys.counts)):
        steps = 1 if move == READY else int(keys.times[move, keys.counts[move] - 1] / TICK)
        for step in range(0 if move == READY else 2, 0 if move == skip else steps):
            misfit = 0.0
            for index, joint in enumerate(keys.free):
                angle = qpos[ROOT_QPOS + joint] - rehearsal.angles[move, step, index]
                rate = qvel[ROOT_QVEL + joint] - rehearsal.rates[move, step, index]
                misfit += ((angle / _ANGLE_NOISE) ** 2 + (rate / _RATE_NOISE) ** 2) / 2
            if misfit < best[2]:
                best = (move, step, misfit)
    return best


@kernel
def _imagine(
    keys: KeyPoses,
    rehearsal: Rehearsal,
    start: Start,
    place: Floats,
    marks: Floats,
    caution: float,
    random: np.random.Generator,
    plans: Floats,
    odds: Floats,
) -> None:
    """Write the opponent's `plans`, their `odds`, and its control state under each."""
    qpos, qvel, motors = start
    facing = math.atan2(place[1] - qpos[1], place[0] - qpos[0])
    move, least = -1, math.inf
    for index in range(FORECASTS):
        plan, motor = plans[index], motors[index]
        pose, gait = motor.shadows[PLANNER], motor.footwork.gait
        for axis in range(2):
            motor.focus[axis] = place[axis]
            gait.velocity[axis] = gait.drift[axis] = qvel[axis]
        for joint in range(len(pose)):
            pose[joint] = qpos[ROOT_QPOS + joint] + _LEAD * qvel[ROOT_QVEL + joint]
            motor.targets[joint], motor.slope[joint] = pose[joint], 0.0
        if index >= READINGS:
            move = pick_move(rehearsal, 0, len(rehearsal.shields), random)
            aim_strike(
                keys, rehearsal, move, qpos, place, marks[rehearsal.aims[move]], random, plan
            )
            odds[index] = caution / THREATS
            continue

        move, step, misfit = _read(keys, rehearsal, qpos, qvel, move)
        least = min(least, misfit)
        odds[index] = math.exp((least - misfit) / 2)
        for at in range(len(plan)):
            plan[at] = rehearsal.plans[move, at]
        plan[CLOCK] = step * TICK
        if rehearsal.hands[move] < 0:
            plan[FORWARD], plan[LEFT] = rotate(qvel[0], qvel[1], -facing)
        for at, joint in enumerate(keys.free):
            known = rehearsal.angles[move, step, at] + _LEAD * rehearsal.rates[move, step, at]
            stray = pose[joint] - known
            pose[joint] = rehearsal.targets[move, step, at] + stray
            for stage in range(RECOVERY):
                plan[residual(keys, stage)][at] = stray

    total = 0.0
    for index in range(READINGS):
        total += odds[index]
    for index in range(READINGS):
        odds[index] *= (1 - caution) / total
