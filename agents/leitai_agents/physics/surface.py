"""The arena as the lane engine feels it: a floor, slabs on it, and ropes round it."""

from collections.abc import Sequence

import numpy as np

from leitai_agents.physics.vectors import Planar, Vector
from leitai_combat.arrays import Singles
from leitai_combat.jit.formulas import formula
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.lanes import Composite, Lanes, minimum, select, sqrt, where
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import gather
from leitai_combat.world.ground import CELL, Ground

_FAR = 1e3
_HAIR = 0.002  # metres: a smaller step is no wall


class Surface(Struct):
    """Each world's site is one of several grounds. Grids are (site, x, y) about the origin."""

    heights: Singles
    slab_at: Singles
    slabs: Singles
    """(slab, 6): the leaves of a `Top`. The first is the floor."""
    level: bool
    """Whether there is nothing but the floor."""
    highest: float
    half_ring: float
    """From the centre to the ropes."""


@formula
class Top(Composite):
    """A slab's upper face: a rectangle whose height is `base + slope * x`."""

    low: Planar
    high: Planar
    base: Lanes
    slope: Lanes


@formula
class Face(Composite):
    """The nearest face of the arena to a point."""

    gap: Lanes
    normal: Vector


def make_surface(grounds: Sequence[Ground], ring_size: float | None = None) -> Surface:
    side = max(len(ground.terrain.heights) for ground in grounds)
    heights, slab_at = np.zeros((2, len(grounds), side, side), np.float32)
    tops = [(-_FAR, -_FAR, _FAR, _FAR, 0.0, 0.0)]
    for site, ground in enumerate(grounds):
        rim = (side - len(ground.terrain.heights)) // 2
        inner = slice(rim, rim + len(ground.terrain.heights))
        heights[site, inner, inner] = ground.terrain.heights
        for slab in ground.slabs:
            x0, x1, y0, y1 = (round(edge / CELL) + side // 2 for edge in slab[:4])
            slab_at[site, x0:x1, y0:y1] = len(tops)
            slope = (slab.z1 - slab.z0) / (slab.x1 - slab.x0)
            tops.append((slab.x0, slab.y0, slab.x1, slab.y1, slab.z0 - slope * slab.x0, slope))
    roped = ring_size is not None and all(ground.name != "platform" for ground in grounds)
    return Surface(
        heights=heights,
        slab_at=slab_at,
        slabs=np.array(tops, np.float32),
        level=len(tops) == 1,
        highest=float(heights.max()),
        half_ring=ring_size / 2 if roped and ring_size else _FAR,
    )


@inline
def _look_up(grid: Singles, site: Lanes, place: Planar) -> Lanes:
    middle = grid.shape[1] / 2
    return gather(grid, site, place.x * (1 / CELL) + middle, place.y * (1 / CELL) + middle)


@inline
def height_at(surface: Surface, site: Lanes, place: Planar) -> Lanes:
    """Of the cell under a place; past the edge, of the nearest cell."""
    return Lanes(0.0) if surface.level else _look_up(surface.heights, site, place)


@inline
def top_at(surface: Surface, site: Lanes, place: Planar) -> Top:
    slabs, slab = surface.slabs, _look_up(surface.slab_at, site, place)
    low = Planar(gather(slabs, slab, 0), gather(slabs, slab, 1))
    high = Planar(gather(slabs, slab, 2), gather(slabs, slab, 3))
    return Top(low, high, gather(slabs, slab, 4), gather(slabs, slab, 5))


@formula
def over(top: Top, point: Vector) -> Face:
    cos = 1 / sqrt(1 + top.slope * top.slope)
    return Face((point.z - top.base - top.slope * point.x) * cos, Vector(-top.slope * cos, 0, cos))


@formula
def _nearest_side(top: Top, point: Vector) -> Face:
    """For a point inside the slab."""
    sides = [
        Face(top.low.x - point.x, Vector(-1, 0, 0)),
        Face(point.x - top.high.x, Vector(1, 0, 0)),
        Face(top.low.y - point.y, Vector(0, -1, 0)),
        Face(point.y - top.high.y, Vector(0, 1, 0)),
    ]
    nearest = sides[0]
    for side in sides[1:]:
        nearest = select(side.gap > nearest.gap, side, nearest)
    return nearest


@inline
def face_at(surface: Surface, site: Lanes, point: Vector) -> Face:
    """The top under a point; or a slab's side, if that is the shorter way out into the open."""
    top = top_at(surface, site, Planar(point.x, point.y))
    above, side = over(top, point), _nearest_side(top, point)
    outside = point + side.normal * (CELL / 2 - side.gap)
    open_air = height_at(surface, site, Planar(outside.x, outside.y)) < point.z - _HAIR
    return select((side.gap > above.gap) & open_air, side, above)


@formula
def leaving(top: Top, inside: Vector, outside: Vector) -> Lanes:
    """The share of the way from one point to another at which a line passes the slab's edge."""
    way = outside - inside
    along_x = (where(way.x > 0, top.high.x, top.low.x) - inside.x) / way.x
    along_y = (where(way.y > 0, top.high.y, top.low.y) - inside.y) / way.y
    return minimum(abs(along_x), minimum(abs(along_y), 1.0))
