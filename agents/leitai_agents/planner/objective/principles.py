"""The attack and defence principles of Chiang, Lin, Chang and Ouhyoung (2015).

Both have the form

    f = exp(-sum_j w_j |b_j - g_j|^2) + w_plus * c(p, q_plus) - w_minus * c(p, q_minus)

Attack draws a hand b = p to a critical part g, for touching those parts and not the arms. Defence
draws a forearm b to the opponent's hand g = p, for that hand touching our arms and not our parts.
"""

import math

from leitai_agents.physics.vectors import dot
from leitai_agents.planner.objective.sweeps import FAR, Touch
from leitai_agents.planner.paths import Paths
from leitai_combat.jit.functions import exp
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.lanes import Lanes, where
from leitai_combat.jit.structs import Struct


class Principle(Struct):
    closeness: float
    """The weight of the exponential, which is 1 in the poster."""
    bonus: float
    """w_plus."""
    penalty: float
    """w_minus."""
    sharpness: float
    """The sum of the w_j, per square metre. They rise linearly with time."""
    min_speed: float
    """Slower touches, in m/s, do not count."""
    blur: float
    """Metres of doubt about a clearance. At zero, c is the poster's yes or no."""
    depth: float
    """Metres of overlap at which c is a half. A forecast graze mostly comes to nothing."""
    half_life: float
    """Seconds in which a touch loses half its worth, so that a strike is not put off for ever."""


@inline
def closeness(principle: Principle, own: Paths, part: int, other: Paths, goal: int) -> Lanes:
    """The exponential, for a part on each of two paths."""
    total, ticks = Lanes(0.0), len(own.moments) - 1
    for tick in range(1, ticks + 1):
        apart = own.parts[tick, part].centre - other.parts[tick, goal].centre
        total += dot(apart, apart) * tick
    return exp(total * (-principle.sharpness * 2 / (ticks * (ticks + 1)))) * principle.closeness


@inline
def _collides(principle: Principle, clearance: Lanes, solid: bool) -> Lanes:
    """c: the chance that this clearance is really a collision. Bodies that were simulated together
    are `solid` to each other, and reach no depth."""
    short = clearance + (0.0 if solid else principle.depth)
    sure = (clearance >= FAR) | (abs(short) >= 6 * principle.blur)
    return where(sure, where(short <= 0, 1.0, 0.0), 1.0 / (1.0 + exp(short / principle.blur)))


@inline
def outcome(principle: Principle, touch: Touch, solid: bool, ours: bool) -> tuple[Lanes, Lanes]:
    """c(hand, arms); and c(hand, critical parts), for a hand that got past the arms.

    Only the touch that we hope for needs `depth`: a hit if the hand is `ours`, and else a block.
    """
    blocked = _collides(principle, touch.cover, solid or ours)
    chance = _collides(principle, touch.gap, solid or not ours) * (1.0 - blocked)
    return blocked, where(touch.speed < principle.min_speed, 0.0, chance)


@inline
def discount(principle: Principle, touch: Touch) -> Lanes:
    return exp(touch.time * (-math.log(2) / principle.half_life))
