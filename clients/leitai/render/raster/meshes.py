"""Meshes: their normals, and which pixels their triangles cover."""

import math

import mujoco
import numpy as np
from numpy.typing import NDArray

from leitai.render.raster.lens import Lens, project
from leitai.render.raster.vectors import Vector, along, scaled, vector
from leitai_combat.arrays import Floats, Ints, Singles
from leitai_combat.jit.kernels import inline
from leitai_combat.records.looks import MESH, mesh_of

CREASE = math.radians(40)
"""Faces that meet at a greater angle keep a sharp edge."""
POINT, NORMAL = range(2)
NO_FACETS = np.zeros((0, 3, 2, 3))

_SIDES = 4  # smooth surfaces that may meet at a point; any further face is flat there


def smoothed(points: Floats, triangles: Ints) -> tuple[Floats, Floats, Ints]:
    """Points, unit normals and triangles, with a point on a crease once for each of its sides."""
    a, b, c = points[triangles].transpose(1, 0, 2)
    areas = np.cross(b - a, c - a).repeat(3, axis=0)
    sizes, corners = np.linalg.norm(areas, axis=1), triangles.ravel()
    flat = np.where(sizes[:, None] > 0, areas / sizes.clip(1e-30)[:, None], [0.0, 0.0, 1.0])
    sides, waiting = _SIDES * len(points) + np.arange(len(corners)), np.argsort(-sizes)
    for side in range(_SIDES):  # at each point, the largest face that is left gathers its like
        _, largest, own = np.unique(corners[waiting], return_index=True, return_inverse=True)
        alike = (flat[waiting] * flat[waiting[largest[own]]]).sum(axis=1) > math.cos(CREASE)
        sides[waiting[alike]] = side * len(points) + corners[waiting[alike]]
        waiting = waiting[~alike]
    _, first, split = np.unique(sides, return_index=True, return_inverse=True)
    normals = np.zeros((len(first), 3))
    np.add.at(normals, split, flat * sizes.clip(1e-12)[:, None])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return points[corners[first]], normals, split.reshape(-1, 3)


def facets_of(model: mujoco.MjModel) -> Floats:
    """(triangles, 3, 2, 3): each corner's `POINT` and `NORMAL`, as `model.mesh_face` has them."""
    facets = np.zeros((model.nmeshface, *NO_FACETS.shape[1:]))
    for geom in np.flatnonzero(model.geom_type == MESH).tolist():
        points, normals, triangles = smoothed(*mesh_of(model, geom))
        first = model.mesh_faceadr[model.geom_dataid[geom]]
        facets[first : first + len(triangles)] = np.stack([points, normals], axis=1)[triangles]
    return facets


@inline
def _span(a: float, b: float, c: float, count: int) -> tuple[int, int]:
    """The range of the pixels whose middles lie between three places."""
    low, high = max(min(a, b, c), 0.0), min(max(a, b, c), float(count))
    return (math.ceil(low - 0.5), math.floor(high + 0.5)) if low < high else (0, 0)


@inline
def _blend(facet: Floats, a: float, b: float, c: float) -> Vector:
    first = scaled(vector(facet[0, NORMAL]), a)
    return along(along(first, vector(facet[1, NORMAL]), b), vector(facet[2, NORMAL]), c)


@inline
def draw_facet(
    lens: Lens,
    facet: Floats,
    nearest: float,
    index: int,
    seen: tuple[NDArray[np.int32], Singles, Singles],
) -> None:
    """Where it is nearest, write `index`, its depth and its normal into the grids `seen`.

    The lens and the normal are in the mesh's frame. The normal is that of the side that shows.
    """
    indices, depths, normals = seen
    ya, xa, za = project(lens, vector(facet[0, POINT]))
    yb, xb, zb = project(lens, vector(facet[1, POINT]))
    yc, xc, zc = project(lens, vector(facet[2, POINT]))
    area = (xb - xa) * (yc - ya) - (xc - xa) * (yb - ya)
    if area == 0 or min(za, zb, zc) <= nearest:
        return
    top, bottom = _span(ya, yb, yc, depths.shape[0])
    left, right = _span(xa, xb, xc, depths.shape[1])
    for row in range(top, bottom):
        for column in range(left, right):
            x, y = column + 0.5, row + 0.5
            a = ((xb - x) * (yc - y) - (xc - x) * (yb - y)) / area
            b = ((xc - x) * (ya - y) - (xa - x) * (yc - y)) / area
            c = 1 - a - b
            if min(a, b, c) < -1e-9:
                continue
            depth = 1 / (a / za + b / zb + c / zc)
            if depth < depths[row, column]:
                indices[row, column], depths[row, column] = index, depth
                normal = normals[row, column]
                sign = 1.0 if area < 0 else -1.0
                normal[0], normal[1], normal[2] = scaled(_blend(facet, a, b, c), sign)
