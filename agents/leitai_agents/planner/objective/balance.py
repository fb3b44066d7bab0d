"""The balance and range terms of a fighter that has no tracker to keep it up."""

import math

from leitai_agents.physics.dynamics import GRAVITY
from leitai_agents.physics.surface import height_at
from leitai_agents.physics.vectors import direction, dot, flatten, norm, yaw_of
from leitai_agents.planner.objective.scoring import (
    BALANCE,
    RANGE,
    Encounter,
    Objective,
    off_range,
    tilt,
)
from leitai_combat.arrays import Ints
from leitai_combat.jit.functions import square
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import Lanes, maximum
from leitai_combat.world.scene import TICK

# What a square metre, a square radian or a square m/s of each fault costs.
_CAPTURE = 15.0  # from between the feet to the point at which a step would stop the body
_SPEED = 0.1
_SUNK = 30.0
_LEAN = 4.0  # from the centre of mass to below the head
_TILT = 1.0
_POSTURE = 0.2  # of legs and neck, which `guard` leaves alone
_FACING = 0.5


@kernel
def score_stance(
    objective: Objective, encounter: Encounter, held: Ints, yaw: float, distance: float
) -> None:
    """Replace the usual terms. `held` are the joints of legs and neck, and `yaw` the stance's.

    Balance is minus the cost of the faults, above all late. Range is from the feet and the centre
    of mass, since hips can be thrust out.
    """
    own, opponent = encounter.own, flatten(encounter.others[0].moments[0].hips)
    floor = height_at(objective.surface, Lanes(0.0), flatten(own.moments[0].hips))
    tipping, ticks = math.sqrt(objective.height / GRAVITY), len(own.moments) - 1
    total, weights = Lanes(0.0), 0.0
    for time in range(1, ticks + 1):
        now, centre = own.moments[time], flatten(own.moments[time].centre_of_mass)
        velocity = (centre - flatten(own.moments[time - 1].centre_of_mass)) * (1 / TICK)
        feet = flatten(own.parts[time, 0].centre + own.parts[time, 1].centre)
        capture = centre + velocity * tipping - feet * 0.5
        lean = flatten(own.parts[time, objective.own.critical[0]].centre) - centre
        way, posture = opponent - flatten(now.hips), Lanes(0.0)
        facing = dot(direction(yaw_of(now.orientation) - yaw), way) / maximum(norm(way), 1e-6)
        for joint in held:
            posture += square(own.angles[time, joint].value - objective.guard[joint])
        lateness = 0.2 + ((time - 1) / (ticks - 1)) ** 2
        weights += lateness
        total += lateness * (
            dot(capture, capture) * _CAPTURE
            + dot(velocity, velocity) * _SPEED
            + square(now.hips.z - floor - objective.height) * _SUNK
            + dot(lean, lean) * _LEAN
            + tilt(now.orientation) * _TILT
            + posture * _POSTURE
            + (1.0 - facing) * (2 * _FACING)
        )
        objective.terms[RANGE].value = off_range((centre + feet) * (1 / 3) - opponent, distance)
    objective.terms[BALANCE].value = total * (-1 / weights)
