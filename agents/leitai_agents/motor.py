"""The control step: from a plan and a body's state to joint targets.

Bouts and rollouts both call `control`, so a fighter plans with the very code that moves it.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from leitai_agents.blend import Shadow, blend, fighter_tree, flatten
from leitai_agents.footwork.gait import COMMAND, advance
from leitai_agents.footwork.tracker import (
    Network,
    Senses,
    decide,
    footwork_state,
    observe,
    write_legs,
)
from leitai_agents.footwork.weights import shipped_footwork
from leitai_agents.planner.moves import KeyPoses, repertoire
from leitai_agents.planner.plan import CROUCH, FORWARD, LEFT, follow
from leitai_combat.body import Body
from leitai_combat.compiled import Floats, Record, kernel
from leitai_combat.scene import TICK
from leitai_combat.terrain import flat

DEAD_ZONE = 0.12
"""A plan slower than this, in m/s, stands still; otherwise no sampled plan ever would."""

FOOTWORK, PLANNER = int(Shadow.FOOTWORK), int(Shadow.PLANNER)


class Rig(NamedTuple):
    """The unchanging part of a fighter's control."""

    senses: Senses
    network: Network
    keys: KeyPoses
    blend: Floats


@cache
def build_rig(body: Body) -> Rig:
    gait, network = shipped_footwork(body)
    weights = flatten(fighter_tree(body), len(body.joints))
    return Rig(Senses(gait, flat(), body.legs, body.upper), network, repertoire(body).keys, weights)


@cache
def _motor_record(body: Body) -> np.dtype[np.void]:
    joints = len(body.joints)
    fields = [
        ("footwork", footwork_state(body)),
        ("command", COMMAND),
        ("focus", "f8", 2),  # the point on the floor to face
        ("strength", "f8"),
        ("shadows", "f8", (len(Shadow), joints)),
        ("slope", "f8", joints),  # of the planner's shadow
        ("knots", "f8", (2, joints)),
        ("targets", "f8", joints),
    ]
    return np.dtype(fields, align=True)


def new_motor(body: Body) -> Record:
    """The changing part of a fighter's control, at rest in the guard: an array of one record."""
    motor = np.zeros(1, _motor_record(body))
    motor["shadows"] = motor["targets"] = body.guard
    motor["strength"] = 1.0
    return motor


@kernel
def control(
    rig: Rig, motors: Record, plan: Floats, now: float, dt: float, qpos: Floats, qvel: Floats
) -> None:
    """Set `motors[0].targets` for the step of `dt` that starts `now` seconds into the plan.

    The planner's shadow moves at every step. Footwork decides once a tick and holds.
    """
    motor = motors[0]
    if abs(now / TICK - round(now / TICK)) < 1e-6:
        command, footwork = motor.command, motor.footwork
        going = math.hypot(plan[FORWARD], plan[LEFT]) > DEAD_ZONE
        command.forward, command.left = going * plan[FORWARD], going * plan[LEFT]
        command.crouch = plan[CROUCH]
        command.facing = math.atan2(motor.focus[1] - qpos[1], motor.focus[0] - qpos[0])
        advance(rig.senses.gait, footwork.gait, command, qpos, qvel)
        observe(rig.senses, footwork, qpos, qvel, motor.targets, motor.strength)
        decide(rig.network, footwork)
        write_legs(rig.senses, footwork, motor.shadows[FOOTWORK])
    follow(rig.keys, plan, now, dt, motor.shadows[PLANNER], motor.slope, motor.knots)
    blend(rig.blend, motor.shadows, motor.targets)
