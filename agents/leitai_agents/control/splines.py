"""Cubic splines that start from the present value and slope, so that a new plan makes no jump."""

from leitai_combat.jit.formulas import formula
from leitai_combat.jit.functions import flush
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.lanes import Lanes, Number, maximum, where
from leitai_combat.jit.tables import Cell, Table

INTERVAL = 0
"""A knot is its seconds from the knot before, and then an offset for each joint."""


@formula
def hermite(
    value: Lanes, slope: Lanes, knot: Lanes, onward: Number, span: Lanes, seconds: Number
) -> tuple[Lanes, Lanes]:
    """Value and slope `seconds` on, along a cubic that has slope `onward` at `knot`, `span` on."""
    chord, u = (knot - value) * (1 / span), seconds * (1 / span)
    square, cube = 3 * chord - 2 * slope - onward, slope + onward - 2 * chord
    moved = value + seconds * (slope + u * (square + u * cube))
    return flush(moved), flush(slope + u * (2 * square + 3 * u * cube))


@inline
def follow_spline(
    knots: Table[Cell], now: float, seconds: float, offsets: Table[Cell], slopes: Table[Cell]
) -> None:
    """Move `offsets` and `slopes` by the step that starts `now` into the spline."""
    last, ahead, span = len(knots) - 1, Lanes(0.0), knots[0, INTERVAL].value - now
    for knot in range(1, len(knots)):
        passed = span < seconds / 2
        ahead += where(passed, 1.0, 0.0)
        span += where(passed, knots[knot, INTERVAL].value, 0.0)
    span, interval = maximum(span, seconds), _pick(knots, ahead + 1.0, INTERVAL)
    for joint, offset in enumerate(offsets):
        knot_value, slope = _pick(knots, ahead, 1 + joint), slopes[joint]
        leaving = (_pick(knots, ahead + 1.0, 1 + joint) - knot_value) * (1.0 / interval)
        onward = where(
            ahead < last, (leaving + (knot_value - offset.value) * (1.0 / span)) * 0.5, 0.0
        )
        offset.value, slope.value = hermite(
            offset.value, slope.value, knot_value, onward, span, seconds
        )


@inline
def _pick(knots: Table[Cell], knot: Lanes, column: int) -> Lanes:
    value = knots[0, column].value
    for index in range(1, len(knots)):
        value = where(knot >= index, knots[index, column].value, value)
    return value
