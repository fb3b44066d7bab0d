"""Guesses: plans worth trying before any sampling, such as aimed strikes and placed blocks."""

import math

import numpy as np

from leitai_agents.footwork.gait import rotate
from leitai_agents.planner.moves import READY, KeyPoses
from leitai_agents.planner.plan import (
    ACTION,
    CLOCK,
    FORWARD,
    LEFT,
    TOP_SPEED,
    WIND_UP,
    residual,
)
from leitai_agents.planner.rehearsal import Rehearsal
from leitai_agents.planner.rollouts import Parts
from leitai_combat.compiled import Floats, kernel
from leitai_combat.scene import TICK

AIM_SCATTER = 0.06
"""Metres by which guesses scatter around their mark, to find the gaps in a guard."""
_STEP_REACH = 0.2  # seconds' worth of a step that a strike gains before it lands
_MEETING = 0.36  # metres ahead of the root at which a block meets a punch


@kernel
def _start(rehearsal: Rehearsal, move: int, plan: Floats) -> None:
    for index in range(len(plan)):
        plan[index] = rehearsal.plans[move, index]


@kernel
def _seen_from(place: Floats, other: Floats, point: Floats) -> tuple[float, float, float]:
    """`point` from the floor under `place`, with x towards `other`."""
    facing = math.atan2(other[1] - place[1], other[0] - place[0])
    x, y = rotate(point[0] - place[0], point[1] - place[1], -facing)
    return x, y, point[2]


@kernel
def _steer(steering: Floats, x: float, y: float, z: float, bend: Floats) -> None:
    for joint in range(len(bend)):
        bend[joint] += steering[joint, 0] * x + steering[joint, 1] * y + steering[joint, 2] * z


@kernel
def pick_move(rehearsal: Rehearsal, low: int, high: int, random: np.random.Generator) -> int:
    """A random move, other than the ready one, whose hand is from `low` to `high`."""
    while True:
        move = 1 + int(random.random() * (len(rehearsal.hands) - 1))
        if low <= rehearsal.hands[move] <= high:
            return move


@kernel
def aim_strike(
    keys: KeyPoses,
    rehearsal: Rehearsal,
    move: int,
    place: Floats,
    other: Floats,
    mark: Floats,
    random: np.random.Generator,
    plan: Floats,
) -> None:
    """Write a plan that throws `move` from `place` at about `mark`, stepping in as needed."""
    _start(rehearsal, move, plan)
    x, y, z = _seen_from(place, other, mark)
    point = rehearsal.impact_points[move]
    short = x - 0.15 - point[0] + AIM_SCATTER * random.standard_normal()
    step = min(max(plan[FORWARD] + short / _STEP_REACH, -0.3), TOP_SPEED)
    short -= (step - plan[FORWARD]) * _STEP_REACH / 2
    plan[FORWARD] = step
    y += AIM_SCATTER * random.standard_normal() - point[1]
    z += AIM_SCATTER * random.standard_normal() - point[2]
    _steer(rehearsal.steering[move], max(short, -0.05), y, z, plan[residual(keys, ACTION)])


@kernel
def guess_strikes(
    keys: KeyPoses,
    rehearsal: Rehearsal,
    place: Floats,
    other: Floats,
    marks: Floats,
    random: np.random.Generator,
    plans: Floats,
) -> None:
    """Random strikes at where the opponent's parts, `marks` (time, part, 3), are going to be."""
    for plan in plans:
        move = pick_move(rehearsal, 0, len(rehearsal.shields), random)
        step = min(int(rehearsal.impact_times[move] / TICK), len(marks) - 1)
        part = rehearsal.aims[move]
        if random.random() < 0.25:  # a neighbouring part
            part = part + 1 if part == 0 else part - 1
        aim_strike(keys, rehearsal, move, place, other, marks[step, part], random, plan)


@kernel
def guess_defences(
    keys: KeyPoses,
    rehearsal: Rehearsal,
    place: Floats,
    other: Floats,
    parts: Parts,
    marks: Floats,
    random: np.random.Generator,
    plans: Floats,
) -> None:
    """Blocks, slips and ducks as they are; and the guard moved into the path of the nearest glove."""
    x = y = z = nearest = math.inf
    for striker in parts.strikers:
        for step in range(len(marks)):
            ahead, left, up = _seen_from(place, other, marks[step, striker])
            if ahead < nearest and nearest > _MEETING:
                nearest, x, y, z = ahead, ahead, left, up
    for index, plan in enumerate(plans):
        if index % 2 or nearest > _MEETING + 0.15:
            _start(rehearsal, pick_move(rehearsal, -1, -1, random), plan)
            continue
        _start(rehearsal, READY, plan)
        plan[CLOCK] = 2 * TICK
        arm = int(random.random() * len(rehearsal.shields))
        shield, gain = rehearsal.shields[arm], 0.8 + 0.6 * random.random()
        dy, dz = (gain * (y - shield[1]), gain * (z - shield[2]))
        for stage in (WIND_UP, ACTION):
            bend = plan[residual(keys, stage)]
            _steer(rehearsal.shield_steering[arm], (x - shield[0]) / 2, dy, dz, bend)


@kernel
def guess_steps(rehearsal: Rehearsal, forward: float, left: float, plan: Floats) -> None:
    """The plain guard, on the move."""
    _start(rehearsal, READY, plan)
    plan[FORWARD], plan[LEFT] = forward, left
