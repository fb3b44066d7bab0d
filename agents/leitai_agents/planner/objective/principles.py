"""The attack and defence principles of Chiang, Lin, Chang and Ouhyoung (2015).

Both have the form

    f = exp(-sum_j w_j |b_j - g_j|^2) + w_plus * c(p, q_plus) - w_minus * c(p, q_minus)

Attack draws a hand b = p to a critical part g, for touching those parts and not the arms. Defence
draws a forearm b to the opponent's hand g = p, for that hand touching our arms and not our parts.
"""

import math
from typing import NamedTuple

from leitai_agents.planner.objective.sweeps import FAR
from leitai_combat.arrays import Floats, Record
from leitai_combat.jit.kernels import kernel


class Principle(NamedTuple):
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


@kernel
def closeness(principle: Principle, body: Floats, goal: Floats) -> float:
    """The exponential, for two paths (time, 3)."""
    total, steps = 0.0, len(body) - 1
    for step in range(1, steps + 1):
        for axis in range(3):
            total += step * (body[step, axis] - goal[step, axis]) ** 2
    return principle.closeness * math.exp(-principle.sharpness * total * 2 / (steps * (steps + 1)))


@kernel
def _collides(principle: Principle, clearance: float) -> float:
    """c: the chance that this clearance is really a collision."""
    short = clearance + principle.depth
    if clearance >= FAR or abs(short) >= 6 * principle.blur:
        return 1.0 if short <= 0 else 0.0
    return 1 / (1 + math.exp(short / principle.blur))


@kernel
def blocked(principle: Principle, touch: Record) -> float:
    """c(hand, arms)."""
    return _collides(principle, touch.cover)


@kernel
def landed(principle: Principle, touch: Record) -> float:
    """c(hand, critical parts), for a hand that got past the arms, discounted by its lateness."""
    chance = _collides(principle, touch.gap) * (1 - blocked(principle, touch))
    if chance == 0 or touch.speed < principle.min_speed:
        return 0.0
    discounted: float = chance * 0.5 ** (touch.time / principle.half_life)
    return discounted
