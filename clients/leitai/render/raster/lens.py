"""A camera as kernels see it. Pixel (0, 0) spans 0 to 1 in both row and column."""

from typing import NamedTuple

from leitai.render.raster.vectors import Vector, along, dot, into, minus
from leitai_combat.arrays import Floats
from leitai_combat.jit.kernels import inline


class Lens(NamedTuple):
    eye: Vector
    right: Vector
    down: Vector
    forward: Vector
    pitch: float
    """A pixel's side, per metre of depth."""
    middle: tuple[float, float]
    """The row and the column that look forward."""


@inline
def ray(lens: Lens, row: int, column: int) -> Vector:
    """The way through the middle of a pixel, per metre of depth."""
    level = along(lens.forward, lens.down, (row + 0.5 - lens.middle[0]) * lens.pitch)
    return along(level, lens.right, (column + 0.5 - lens.middle[1]) * lens.pitch)


@inline
def project(lens: Lens, point: Vector) -> tuple[float, float, float]:
    """The row, the column and the depth of a point."""
    offset = minus(point, lens.eye)
    depth = dot(offset, lens.forward)
    scale = 1 / (lens.pitch * max(depth, 1e-3))
    row, column = dot(offset, lens.down) * scale, dot(offset, lens.right) * scale
    return lens.middle[0] + row, lens.middle[1] + column, depth


@inline
def seen_from(lens: Lens, centre: Vector, turn: Floats) -> Lens:
    """The same lens, in the frame of a solid."""
    eye = into(turn, minus(lens.eye, centre))
    right, down, forward = into(turn, lens.right), into(turn, lens.down), into(turn, lens.forward)
    return Lens(
        eye=eye, right=right, down=down, forward=forward, pitch=lens.pitch, middle=lens.middle
    )
