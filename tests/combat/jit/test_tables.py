import numpy as np
import pytest
from numpy.testing import assert_array_equal

from leitai_combat.jit.formulas import formula
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import Composite, Lanes, Mask
from leitai_combat.jit.tables import Cell, Row, Shared, TableBlock, gather


@formula
class Point(Composite):
    x: Lanes
    y: Lanes


class Walker(Row):
    steps: int
    stride: Shared[Point]
    tired: bool
    gain: float
    place: Point
    past: Mask


@kernel
def walk(walkers):
    for walker in walkers:
        walker.place += walker.stride * (walker.gain * walker.steps)
        walker.past |= walker.place.x > 10
        walker.steps, walker.tired = 0, True


@kernel
def look_up(grid, cells):
    cells[2].value = gather(grid, cells[0].value, cells[1].value)


def test_python_and_kernels_see_the_same_fields():
    walkers = Walker.rows([{}, {"steps": 3, "stride": (1, 2), "gain": 0.5, "place": np.arange(16)}])
    walkers["past"][1, 0] = True
    walk(walkers)
    assert_array_equal(walkers["place"][1], [np.arange(16) + 1.5, np.arange(16) + 3])
    assert np.flatnonzero(walkers["past"][1]).tolist() == [0, *range(9, 16)]
    assert (walkers["steps"].tolist(), walkers["tired"].tolist()) == ([0, 0], [True, True])
    assert not walkers["place"][0].any()


def test_rows_in_lanes_lie_on_cache_lines():
    assert {Walker.table(count)[-1:].ctypes.data % 64 for count in range(1, 9)} == {0}


def test_a_row_that_kernels_would_mistake_for_another_is_refused():
    with pytest.raises(TypeError, match="could not tell Flag"):

        class Flag(Row):
            value: Mask


def test_gather_rounds_down_and_stays_in_bounds_whatever_the_index():
    memory = np.full((7, 4), -1, np.float32)
    grid, cells = memory[2:5], Cell.table(3)
    grid[:] = np.arange(12).reshape(3, 4)
    indices = [0, 0.99, 1, 2.5, 3, 4, -0.5, -7, 1e30, -1e30, np.inf, -np.inf, np.nan, 2**31, 1, 2]
    for shift in range(16):
        cells["value"][:2] = wanted = np.array([indices, np.roll(indices, shift)])
        look_up(grid, cells)
        rows, columns = np.nan_to_num(wanted).clip(0, [[2], [3]]).astype(int)
        assert_array_equal(cells["value"][2], grid[rows, columns])


def test_one_assignment_copies_all_the_tables_of_a_block():
    one, other = (TableBlock(first=(Cell, 2), second=(Cell, 3, 4)) for _ in range(2))
    one["first"]["value"], one["second"]["value"][2, 1] = 1, 5
    other.values[:] = one.values
    assert_array_equal(other["first"]["value"], 1)
    assert other["second"]["value"][2, 1].sum() == other["second"]["value"].sum() == 80
