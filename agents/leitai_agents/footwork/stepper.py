"""The stepper: the motion generator, distilled into two networks that a control step can afford.

One judges a foothold by the heights under the sole. The other shapes the swing that reaches it.
A sole's `place` is its middle's x and y, and the cosine and sine of its yaw.
"""

import math
from typing import TypeAlias

import numpy as np

from leitai_agents.footwork.layers import dense, elu
from leitai_agents.footwork.limbs import LENGTH, WIDTH
from leitai_combat.arrays import Floats, Record, Singles
from leitai_combat.jit.kernels import kernel, large_kernel
from leitai_combat.world.heights import Terrain, ground_height

Place: TypeAlias = tuple[float, float, float, float]

REACH = 0.22
"""Metres up or down beyond which all heights look the same."""
MARGIN = 0.035
"""Metres around a sole that count as under it."""
KNOTS = 3
"""Evenly spaced times within a swing at which it is shaped."""
UNDER = tuple((along, across) for along in (-1.0, -0.5, 0.0, 0.5, 1.0) for across in (-1.0, 1.0))
"""Where a foothold is sensed, in half lengths and half widths of the sole."""
PROFILE = 6
"""Places along a swing at which the ground is sensed."""
PER_METRE = 10.0
HIDDEN = 16

STEPPER = np.dtype(
    [
        ("hold_weights0", "f4", (len(UNDER), HIDDEN)),
        ("hold_bias0", "f4", HIDDEN),
        ("hold_weights1", "f4", (HIDDEN, 1)),
        ("hold_bias1", "f4", (1,)),
        ("swing_weights0", "f4", (PROFILE + 2, HIDDEN)),
        ("swing_bias0", "f4", HIDDEN),
        ("swing_weights1", "f4", (HIDDEN, 1 + 2 * KNOTS)),
        ("swing_bias1", "f4", 1 + 2 * KNOTS),
    ]
)
"""A foothold gets the log odds that a foot lands there, against level ground. A swing gets its
slowing, then the metres of lift and the shares of the way that it adds to the level gait's."""

SCRATCH = np.dtype(
    [
        ("under", "f4", len(UNDER)),
        ("profile", "f4", PROFILE + 2),
        ("hidden", "f4", HIDDEN),
        ("odds", "f4", (1,)),
        ("swing", "f4", 1 + 2 * KNOTS),
    ]
)

_EVEN = 0.008  # metres by which the ground under a sole may depart from a plane
_STEEPEST = 0.4


@kernel
def _height(terrain: Terrain, place: Place, along: float, across: float) -> float:
    x, y, cos, sin = place
    return ground_height(terrain, x + cos * along - sin * across, y + sin * along + cos * across)


@kernel
def _within_reach(rise: float) -> float:
    return min(max(rise, -REACH), REACH)


@large_kernel
def footing(
    terrain: Terrain, sole: Floats, place: Place, ceiling: float
) -> tuple[float, float, float]:
    """The height at which a sole rests, and the ground's gradient there along x and y.

    Across an edge it rests on the highest ground under it that is below `ceiling`, if any is.
    """
    length, width = sole[LENGTH], sole[WIDTH]
    middle = _height(terrain, place, 0.0, 0.0)
    a, b = _height(terrain, place, length, width), _height(terrain, place, length, -width)
    c, d = _height(terrain, place, -length, width), _height(terrain, place, -length, -width)
    along, across = (a + b - c - d) / (4 * length), (a + c - b - d) / (4 * width)
    warp = max(abs(a + d - 2 * middle), abs(b + c - 2 * middle)) / 2
    if warp < _EVEN and math.hypot(along, across) < _STEEPEST:
        return middle, place[2] * along - place[3] * across, place[3] * along + place[2] * across
    rest = min(middle, a, b, c, d)
    for height in (middle, a, b, c, d):
        if rest < height < ceiling:
            rest = height
    return rest, 0.0, 0.0


@large_kernel
def highest(terrain: Terrain, sole: Floats, place: Place) -> float:
    """The highest ground under a sole and its margin."""
    length, width = sole[LENGTH] + MARGIN, sole[WIDTH] + MARGIN
    return max(
        _height(terrain, place, length, width),
        _height(terrain, place, length, -width),
        _height(terrain, place, -length, width),
        _height(terrain, place, -length, -width),
    )


@large_kernel
def sense_hold(terrain: Terrain, sole: Floats, place: Place, under: Singles) -> bool:
    """Write the heights under a sole, from that under its middle. Return whether any differs."""
    middle, uneven = _height(terrain, place, 0.0, 0.0), False
    length, width = sole[LENGTH] + MARGIN, sole[WIDTH] + MARGIN
    for index, (along, across) in enumerate(UNDER):
        rise = _height(terrain, place, along * length, across * width) - middle
        under[index] = PER_METRE * _within_reach(rise)
        uneven |= rise != 0
    return uneven


@large_kernel
def sense_swing(
    terrain: Terrain, sole: Floats, start: Floats, end: Place, levels: Floats, profile: Singles
) -> bool:
    """Write the ground along a swing, its rise and its length. Return whether it is uneven."""
    dx, dy, rise = end[0] - start[0], end[1] - start[1], levels[1] - levels[0]
    uneven: bool = rise != 0
    for index in range(PROFILE):
        share = index / (PROFILE - 1)
        place = (start[0] + share * dx, start[1] + share * dy, end[2], end[3])
        height = highest(terrain, sole, place) - levels[0]
        profile[index] = PER_METRE * _within_reach(height)
        uneven |= height != 0
    profile[PROFILE] = PER_METRE * _within_reach(rise)
    profile[PROFILE + 1] = PER_METRE / 2 * min(math.hypot(dx, dy), 3 * REACH)
    return uneven


@kernel
def judge_hold(stepper: Record, scratch: Record) -> float:
    """The log odds of the foothold in `scratch.under`. None is better than level ground."""
    dense(scratch.under, stepper.hold_weights0, stepper.hold_bias0, scratch.hidden)
    elu(scratch.hidden)
    dense(scratch.hidden, stepper.hold_weights1, stepper.hold_bias1, scratch.odds)
    return min(float(scratch.odds[0]), 0.0)


@kernel
def shape_swing(stepper: Record, scratch: Record) -> None:
    """Turn `scratch.profile` into `scratch.swing`."""
    dense(scratch.profile, stepper.swing_weights0, stepper.swing_bias0, scratch.hidden)
    elu(scratch.hidden)
    dense(scratch.hidden, stepper.swing_weights1, stepper.swing_bias1, scratch.swing)
