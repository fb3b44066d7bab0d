"""A plan is a way through the graph plus a continuous residual, as a flat vector for the sampler.

    goal | forward, left, crouch | residual (3 stages, free joints)

The goal is the move to make for, by the quickest path; or NONE, to carry on with the present one.
The residual bends that move's wind-up, action and recovery. It is timed by the move itself, so
shifting a plan in time loses nothing.
"""

import math

import numpy as np

from leitai_agents.footwork.gait import MAX_CROUCH
from leitai_agents.graphs.player import NONE
from leitai_combat.arrays import Bools, Floats, Ints
from leitai_combat.body.body import Body
from leitai_combat.jit.kernels import kernel

GOAL, FORWARD, LEFT, CROUCH, RESIDUAL = range(5)
STAGES = 3
TOP_SPEED = 0.8
FREEDOM = 0.25
"""How far a residual may bend a joint either way, as a share of the joint's range."""


def free_joints(body: Body) -> Ints:
    """The joints that a plan bends: trunk and arms."""
    return np.setdiff1d(body.upper, body.indices(body.roles.neck))


def freedom(body: Body) -> Floats:
    radians: Floats = FREEDOM * np.ptp(body.limits[free_joints(body)], axis=1)
    return radians


def bounds(body: Body, moves: int) -> tuple[Floats, Floats, Bools]:
    """The box of all plans, and the coordinates that a mutated plan inherits unchanged."""
    bend = np.tile(freedom(body), STAGES)
    low = np.concatenate([[NONE, -TOP_SPEED, -TOP_SPEED, 0], -bend])
    high = np.concatenate([[moves, TOP_SPEED, TOP_SPEED, MAX_CROUCH], bend])
    return low, high, np.arange(len(low)) == GOAL


def carry_on(body: Body) -> Floats:
    """Stand still, and leave the graph's move as it is."""
    plan = np.zeros(RESIDUAL + STAGES * len(free_joints(body)))
    plan[GOAL] = NONE
    return plan


def shift(plans: Floats, begun: int) -> None:
    """Move plans on to the present: those that made for the move now `begun` carry on with it."""
    plans[np.round(plans[:, GOAL]) == begun, GOAL] = NONE


@kernel
def goal_of(plan: Floats) -> int:
    return math.floor(float(plan[GOAL]) + 0.5)


@kernel
def residual(plan: Floats, stage: int) -> slice:
    """Where one stage of the residual lies in a plan."""
    joints = (len(plan) - RESIDUAL) // STAGES
    return slice(RESIDUAL + stage * joints, RESIDUAL + (stage + 1) * joints)


@kernel
def hermite(
    value: float, slope: float, knot: float, onward: float, span: float, dt: float
) -> tuple[float, float]:
    """Value and slope after `dt` on the cubic that passes `knot` at slope `onward`, `span` on.

    Starting from the present value and slope keeps targets smooth when the plan changes.
    """
    chord, u = (knot - value) / span, dt / span
    square, cube = 3 * chord - 2 * slope - onward, slope + onward - 2 * chord
    return value + dt * (slope + u * (square + u * cube)), slope + u * (2 * square + 3 * u * cube)
