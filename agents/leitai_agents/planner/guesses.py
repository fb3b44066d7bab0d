"""Guesses: plans worth trying before any sampling, such as aimed strikes and placed blocks."""

import math

import numpy as np

from leitai_agents.control.move_plans import FORWARD, GOAL, LEFT, STAGES, TOP_SPEED, residual
from leitai_agents.footwork.gait import clamp, heading, rotate
from leitai_agents.graphs.player import ACTION, NONE, WIND_UP
from leitai_agents.planner.move_profiles import MoveProfiles
from leitai_agents.planner.rollouts import Parts
from leitai_combat.arrays import Floats, Ints
from leitai_combat.jit.kernels import copy, kernel
from leitai_combat.world.scene import TICK

AIM_SCATTER = 0.06
"""Metres by which guesses scatter around their mark, to find the gaps in a guard."""
_DEPTH = 0.15  # metres from a glove's centre to that of the part that it touches
_STEP_REACH = 0.2  # seconds' worth of a step that a strike gains before it lands
_MEETING = 0.36  # metres ahead of the root at which a block meets a punch
_SWERVE = 0.2  # metres by which a swerve means to move the head
_SWERVE_STEP = 0.4  # m/s that it adds to the footwork, the same way
_SWERVE_ARC = 1.4 * math.pi  # of its directions, which centre on straight back


@kernel
def pick(moves: Ints, random: np.random.Generator) -> int:
    """One of `moves` at random; the graph's first move if there are none."""
    return int(moves[int(random.random() * len(moves))]) if len(moves) else 0


@kernel
def _seen_from(rehearsal: MoveProfiles, qpos: Floats, point: Floats) -> tuple[float, float, float]:
    """`point` from the floor under the root, with x along the stance."""
    x, y = rotate(point[0] - qpos[0], point[1] - qpos[1], -heading(rehearsal.gait, qpos))
    return x, y, point[2]


@kernel
def _steer(steering: Floats, x: float, y: float, z: float, bend: Floats) -> None:
    for joint in range(len(bend)):
        bend[joint] += steering[joint, 0] * x + steering[joint, 1] * y + steering[joint, 2] * z


@kernel
def aim_strike(
    rehearsal: MoveProfiles,
    move: int,
    qpos: Floats,
    mark: Floats,
    random: np.random.Generator,
    plan: Floats,
) -> None:
    """Write a plan that throws `move` from `qpos` at about `mark`, stepping in as needed."""
    copy(rehearsal.plans[move], plan)
    x, y, z = _seen_from(rehearsal, qpos, mark)
    point = rehearsal.impact_points[move]
    short = x - _DEPTH - point[0] + AIM_SCATTER * random.standard_normal()
    step = clamp(plan[FORWARD] + short / _STEP_REACH, -0.3, TOP_SPEED)
    short -= (step - plan[FORWARD]) * _STEP_REACH / 2
    plan[FORWARD] = step
    y += AIM_SCATTER * random.standard_normal() - point[1]
    z += AIM_SCATTER * random.standard_normal() - point[2]
    _steer(rehearsal.steering[move], max(short, -0.05), y, z, plan[residual(plan, ACTION)])


@kernel
def guess_strikes(
    rehearsal: MoveProfiles,
    current: int,
    elapsed: float,
    qpos: Floats,
    marks: Floats,
    random: np.random.Generator,
    plans: Floats,
) -> None:
    """Strikes at where the opponent's parts, `marks` (time, part, 3), are going to be.

    If the `current` move is a strike that has yet to land, half of them aim it afresh.
    """
    for index, plan in enumerate(plans):
        again = index % 2 == 0 and elapsed < rehearsal.impact_times[current]
        move = current if again else pick(rehearsal.strikes, random)
        step = int((rehearsal.impact_times[move] - again * elapsed) / TICK)
        part = max(rehearsal.aims[move], 0)
        if random.random() < 0.25:  # a neighbouring part
            part = part + 1 if part == 0 else part - 1
        aim_strike(rehearsal, move, qpos, marks[min(step, len(marks) - 1), part], random, plan)
        if again:
            plan[GOAL] = NONE


@kernel
def guess_defences(
    rehearsal: MoveProfiles,
    qpos: Floats,
    parts: Parts,
    marks: Floats,
    random: np.random.Generator,
    plans: Floats,
) -> None:
    """Blocks, slips and ducks as they are; and the guard moved into the nearest striker's path."""
    x = y = z = math.inf
    for striker in parts.strikers:
        for step in range(len(marks)):
            ahead, left, up = _seen_from(rehearsal, qpos, marks[step, striker])
            if _MEETING < x > ahead and up > 0.7:
                x, y, z = ahead, left, up
    for index, plan in enumerate(plans):
        if index % 2 or x > _MEETING + 0.15:
            copy(rehearsal.plans[pick(rehearsal.defences, random)], plan)
            continue
        copy(rehearsal.plans[0], plan)
        arm = int(random.random() * len(rehearsal.shields))
        shield, gain = rehearsal.shields[arm], 0.8 + 0.6 * random.random()
        way = ((x - shield[0]) / 2, gain * (y - shield[1]), gain * (z - shield[2]))
        for stage in (WIND_UP, ACTION):
            bend = plan[residual(plan, stage)]
            _steer(rehearsal.shield_steering[arm], way[0], way[1], way[2], bend)


@kernel
def guess_swerves(
    rehearsal: MoveProfiles, move: int, present: Floats, random: np.random.Generator, plans: Floats
) -> None:
    """The `present` plan with the head taken off its line, as the strike `move` cannot be left."""
    for index, plan in enumerate(plans):
        copy(present, plan)
        x, y = rotate(-1.0, 0.0, _SWERVE_ARC * ((index + random.random()) / len(plans) - 0.5))
        plan[FORWARD] += _SWERVE_STEP * x
        plan[LEFT] += _SWERVE_STEP * y
        for stage in range(STAGES):
            bend = plan[residual(plan, stage)]
            _steer(rehearsal.swerving[move], _SWERVE * x, _SWERVE * y, 0.0, bend)
