"""The height of the ground, as fighters sense it."""

from typing import NamedTuple

import numpy as np

from leitai_combat.arrays import Floats
from leitai_combat.jit.kernels import kernel


class Terrain(NamedTuple):
    """Heights in metres on a square grid centred on the origin, indexed [x, y]."""

    heights: Floats
    cell: float


def flat() -> Terrain:
    return Terrain(np.zeros((1, 1)), 1.0)


@kernel
def ground_height(terrain: Terrain, x: float, y: float) -> float:
    """The height of the cell under (x, y); past the edge, of the nearest cell."""
    rows, columns = terrain.heights.shape
    row = min(max(int(x / terrain.cell + rows / 2), 0), rows - 1)
    column = min(max(int(y / terrain.cell + columns / 2), 0), columns - 1)
    height: float = terrain.heights[row, column]
    return height


def ground_heights(terrain: Terrain, x: Floats, y: Floats) -> Floats:
    """`ground_height` for arrays of points."""
    rows, columns = (
        (along / terrain.cell + size / 2).astype(np.int64).clip(0, size - 1)
        for along, size in zip((x, y), terrain.heights.shape, strict=True)
    )
    heights: Floats = terrain.heights[rows, columns]
    return heights
