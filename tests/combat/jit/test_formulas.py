import numpy as np
import pytest
from numpy.testing import assert_array_equal

from leitai_combat.jit.formulas import formula, lane, some
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import Composite, Lanes, Mask, clip, select, where
from leitai_combat.jit.tables import Cell, store


@formula
class Span(Composite):
    low: Lanes
    high: Lanes


@formula
def ordered(a, b):
    return select(a < b, Span(a, b), Span(b, a))


@kernel
def combine(cells, scalar):
    a, b = cells[0].value, cells[1].value
    at = store(cells, 2, ordered(a, b) * scalar + ordered(a, 0))
    store(cells, at, (clip(a, -1, scalar), where((a > 0) & ~(b > 0), 1 - a, abs(b) / 2)))
    return some(a > 100), lane(b, 3)


def combined(a, b):
    cells = Cell.table(6)
    cells["value"][0], cells["value"][1] = a, b
    return combine(cells, 2.0), cells["value"][2:]


def test_formulas_work_lane_by_lane_and_spread_scalars_over_all():
    a, b = np.random.default_rng(0).integers(-5, 5, (2, 16))
    (large, fourth), (low, high, clipped, chosen) = combined(a, b)
    assert_array_equal(low, 2 * np.minimum(a, b) + np.minimum(a, 0))
    assert_array_equal(high, 2 * np.maximum(a, b) + np.maximum(a, 0))
    assert_array_equal(clipped, a.clip(-1, 2))
    assert_array_equal(chosen, np.where((a > 0) & (b <= 0), 1 - a, abs(b) / 2))
    assert (large, fourth) == (False, b[3])


def test_one_lane_is_enough_for_some():
    assert all(combined(200 * row, 0)[0][0] for row in np.eye(16))


def test_nan_is_clipped_to_the_low_end():
    assert_array_equal(combined(np.nan, 0)[1][2], -1)


def test_a_formula_cannot_branch_on_lanes():
    with pytest.raises(TypeError, match="use `where`"):
        bool(Mask(True))
