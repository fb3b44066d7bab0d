"""The stepper: the motion generator, distilled into two networks that a control step can afford.

One judges a foothold by the heights under the sole, and gives the log odds that a foot lands there
rather than on level ground. The other gives the `Swing` that reaches it.
"""

import numpy as np

from leitai_agents.footwork.state import Foothold, LegShape
from leitai_agents.physics.surface import Surface, height_at
from leitai_agents.physics.vectors import Planar, norm, turn
from leitai_combat.jit.formulas import formula
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Composite, Lanes, Mask, clip, maximum, minimum, select, where
from leitai_combat.jit.tables import Cell, Table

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

_CORNERS = ((1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0))
_EVEN = 0.008  # metres by which the ground under a sole may depart from a plane
_STEEPEST = 0.4


@formula
class Footprint(Composite):
    """Where a sole might be."""

    middle: Planar
    facing: Planar
    site: Lanes


@kernel
def height_under(surface: Surface, sole: Footprint, along: float, across: float) -> Lanes:
    return height_at(surface, sole.site, sole.middle + turn(Planar(along, across), sole.facing))


@formula
def _sensed(rise: Lanes) -> Lanes:
    return PER_METRE * clip(rise, -REACH, REACH)


@inline
def footing(surface: Surface, shape: LegShape, sole: Footprint, ceiling: Lanes) -> Foothold:
    """The height at which a sole rests, and the ground's gradient there.

    Across an edge it rests on the highest ground under it that is below `ceiling`, if any is.
    """
    length, width = 1.0 * shape.half_length, 1.0 * shape.half_width
    middle = height_under(surface, sole, 0.0, 0.0)
    a, b = height_under(surface, sole, length, width), height_under(surface, sole, length, -width)
    c, d = height_under(surface, sole, -length, width), height_under(surface, sole, -length, -width)
    slope = Planar((a + b - c - d) * (0.25 / length), (a + c - b - d) * (0.25 / width))
    warp = maximum(abs(a + d - middle * 2.0), abs(b + c - middle * 2.0)) * 0.5
    rest = minimum(minimum(minimum(a, b), minimum(c, d)), middle)
    for height in (middle, a, b, c, d):
        rest = where((rest < height) & (height < ceiling), height, rest)
    none = Planar(0.0, 0.0)
    even = (warp < _EVEN) & (norm(slope) < _STEEPEST)
    return select(
        even, Foothold(none, middle, turn(slope, sole.facing)), Foothold(none, rest, none)
    )


@inline
def highest(surface: Surface, shape: LegShape, sole: Footprint) -> Lanes:
    """The highest ground under a sole and its margin."""
    length, width, top = shape.half_length + MARGIN, shape.half_width + MARGIN, Lanes(-1e9)
    for along, across in _CORNERS:
        top = maximum(top, height_under(surface, sole, along * length, across * width))
    return top


@inline
def sense_hold(surface: Surface, shape: LegShape, sole: Footprint, inputs: Table[Cell]) -> Mask:
    """Write the heights under a sole, from that under its middle. Return where any differs."""
    middle, uneven = height_under(surface, sole, 0.0, 0.0), Mask(False)
    length, width = shape.half_length + MARGIN, shape.half_width + MARGIN
    for index, (along, across) in enumerate(UNDER):
        rise = height_under(surface, sole, along * length, across * width) - middle
        inputs[index].value = _sensed(rise)
        uneven |= rise != 0
    return uneven


@inline
def sense_swing(
    surface: Surface,
    shape: LegShape,
    start: Planar,
    end: Footprint,
    levels: tuple[Lanes, Lanes],
    inputs: Table[Cell],
) -> Mask:
    """Write the ground along a swing, its rise and its length. Return where it is uneven."""
    way, rise = end.middle - start, levels[1] - levels[0]
    uneven = rise != 0
    for index in range(PROFILE):
        passing = Footprint(start + way * (index / (PROFILE - 1)), end.facing, end.site)
        height = highest(surface, shape, passing) - levels[0]
        inputs[index].value = _sensed(height)
        uneven |= height != 0
    inputs[PROFILE].value = _sensed(rise)
    inputs[PROFILE + 1].value = minimum(norm(way), 3 * REACH) * (PER_METRE / 2)
    return uneven
