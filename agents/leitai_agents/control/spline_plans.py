"""Whole-body plans, as in Hämäläinen et al. (2014): a spline through knots, for every joint.

(seconds from the knot before, offset of each joint from the stance) for each knot
"""

import numpy as np

from leitai_agents.control.move_plans import hermite
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.jit.kernels import kernel
from leitai_combat.world.scene import TICK

INTERVAL = 0
LEG_FREEDOM = 0.7
"""Radians by which a knot may move a leg's joint from the stance, either way."""


def knots_of(plans: Floats, body: Body) -> Floats:
    """A view (..., knot, 1 + joints)."""
    width = 1 + len(body.joints)
    return plans.reshape(*plans.shape[:-1], plans.shape[-1] // width, width)


def spline_bounds(body: Body, knots: int, horizon: float) -> tuple[Floats, Floats]:
    offsets = body.limits - body.guard[:, None]
    offsets[body.legs] = offsets[body.legs].clip(-LEG_FREEDOM, LEG_FREEDOM)
    low, high = np.tile(np.vstack([[TICK, 1.5 * horizon / knots], offsets]).T, knots)
    return low, high


def ready_pose(body: Body, knots: int, horizon: float) -> Floats:
    """The stance at every knot."""
    return np.tile(np.r_[horizon / knots, np.zeros(len(body.joints))], knots)


def shift_knots(plans: Floats, body: Body, seconds: float) -> None:
    """Move plans on in time. A knot that has passed is dropped, and the last one is repeated."""
    knots = knots_of(plans, body)
    last = knots[:, -1].copy()
    knots[:, 0, INTERVAL] -= seconds
    while (passed := knots[:, 0, INTERVAL] < TICK / 2).any():
        owed = knots[passed, 0, INTERVAL]
        knots[passed, :-1], knots[passed, -1] = knots[passed, 1:], last[passed]
        knots[passed, 0, INTERVAL] += owed


@kernel
def follow(plan: Floats, now: float, dt: float, offsets: Floats, slopes: Floats) -> None:
    """Move `offsets` and `slopes` along the spline by the step that starts `now` into the plan."""
    width = 1 + len(offsets)
    at, span = 0, plan[INTERVAL] - now
    while span < dt / 2 and at + width < len(plan):
        at += width
        span += plan[at + INTERVAL]
    span, after = max(span, dt), at + width
    for joint in range(len(offsets)):
        knot, onward = plan[at + 1 + joint], 0.0
        if after < len(plan):
            onward = (plan[after + 1 + joint] - knot) / plan[after + INTERVAL]
            onward = (onward + (knot - offsets[joint]) / span) / 2
        offsets[joint], slopes[joint] = hermite(
            offsets[joint], slopes[joint], knot, onward, span, dt
        )
