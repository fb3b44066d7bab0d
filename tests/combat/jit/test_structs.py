import copy
import gc
import pickle
from dataclasses import replace

import numpy as np
import pytest

from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Table


class Counter(Struct):
    grid: np.ndarray
    cells: Table[Cell]
    step: float
    row: int
    live: bool


class Counters(Struct):
    first: Counter
    every: tuple[Counter, ...]


@kernel
def count(counters):
    for counter in counters.every:
        if counter.live:
            counter.grid[counter.row, -1] += counter.step
            counter.cells[0].value += counter.step
    return counters.first.grid.shape


def new_counters():
    every = tuple(
        Counter(grid=np.zeros((3, 5)), cells=Cell.table(1), step=step, row=row, live=live)
        for step, row, live in ((0.1, 1, True), (-2.0, -1, True), (7.0, 0, False))
    )
    return Counters(first=every[0], every=every)


def counted(counters):
    assert count(counters) == (3, 5)
    return [one.grid[one.row, -1] for one in counters.every]


def test_a_kernel_reads_every_kind_of_field_and_writes_to_the_arrays():
    assert counted(new_counters()) == [0.1, -2, 0]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_deep_copy_has_arrays_of_its_own(clone):
    original = new_counters()
    counted(original)
    twin = clone(original)
    assert twin.first is twin.every[0]
    assert counted(twin) == [0.2, -4, 0]
    assert twin.every[1].cells["value"].tolist() == [[-4] * 16]
    assert original.every[1].grid.sum() == -2


@pytest.mark.parametrize("clone", [copy.copy, replace])
def test_a_shallow_copy_shares_the_arrays_and_outlives_the_original(clone):
    original = new_counters()
    twin = clone(original)
    counted(original)
    del original
    gc.collect()
    assert counted(twin) == [0.2, -4, 0]


def test_a_field_that_a_kernel_would_misread_is_refused():
    counter = new_counters().first
    with pytest.raises(ValueError, match="C-contiguous"):
        replace(counter, grid=counter.grid[:, ::2])
    with pytest.raises(TypeError, match="cannot hold str"):
        replace(counter, row="first")
