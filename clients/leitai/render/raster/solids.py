"""A model's visible geoms in one pose, and which of them each pixel of a camera sees."""

import itertools
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from leitai.render.camera import Camera
from leitai.render.raster.lens import Lens, ray, seen_from
from leitai.render.raster.meshes import NO_FACETS, draw_facet
from leitai.render.raster.shapes import CAPSULE, entry, outward
from leitai.render.raster.vectors import Vector, into, minus, out_of, unit, vector
from leitai_combat.arrays import Floats, Ints, Record, Singles
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.records.looks import MESH, colours

NEAREST = 0.2
"""Metres from the eye within which nothing is drawn."""
SAMPLES = 2
"""Rays per pixel, in each direction. Edges are as smooth as that; a surface is shaded once."""
GAMMA = 2.2
NOTHING = -1

SOLID = np.dtype(
    [
        ("shape", "i8"),
        ("size", "f8", 3),
        ("centre", "f8", 3),
        ("turn", "f8", (3, 3)),  # from its own frame to the world
        ("reach", "f8", 3),  # half the sides of the box around it, in its own frame
        ("paint", "f8", 3),  # in linear light
        ("gloss", "f8"),
        ("facets", "i8", 2),  # a mesh's first, and one past its last
    ]
)

_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_PIECE = 0.6
_MAX_PIECES = 16


class Visibility(NamedTuple):
    """For each pixel: the index of the solid that it sees, or `NOTHING`, and how far off."""

    solid: NDArray[np.int32]
    depth: Singles
    normal: Singles
    """In the solid's frame, and only where it is a mesh."""


def place(model: mujoco.MjModel, data: mujoco.MjData, geoms: Ints) -> Record:
    """Copy geoms out of `data`, whose kinematics must be up to date, as an array of `SOLID`."""
    solids = np.zeros(len(geoms), SOLID)
    solids["shape"], solids["size"] = model.geom_type[geoms], model.geom_size[geoms]
    solids["centre"], solids["turn"] = (
        data.geom_xpos[geoms],
        data.geom_xmat[geoms].reshape(-1, 3, 3),
    )
    solids["reach"], solids["paint"] = (
        np.abs(model.geom_aabb[geoms, :3]) + model.geom_aabb[geoms, 3:],
        colours(model)[geoms, :3] ** GAMMA,
    )
    materials = model.geom_matid[geoms]
    solids["gloss"][materials >= 0] = model.mat_specular[materials[materials >= 0]].clip(0, 1)
    meshes = model.geom_dataid[geoms][solids["shape"] == MESH]
    first, count = model.mesh_faceadr[meshes], model.mesh_facenum[meshes]
    solids["facets"][solids["shape"] == MESH] = np.column_stack([first, first + count])
    return solids


def pieces(solids: Record) -> Record:
    """Cut long capsules into short ones: a slanting rope's box would cover most of a picture."""
    long = np.ceil(2 * solids["size"][:, 1] / _PIECE).clip(1, _MAX_PIECES)
    counts = np.where(solids["shape"] == CAPSULE, long, 1).astype(int)
    cut = np.repeat(solids, counts)
    for run in np.split(cut, counts.cumsum())[:-1]:
        half = run["size"][0, 1]
        shifts = (2 * np.arange(len(run)) + 1 - len(run)) * half / len(run)
        run["centre"] += shifts[:, None] * run["turn"][:, :, 2]
        run["size"][:, 1] = half / len(run)
        run["reach"][:, 2] -= shifts.max()
    return cut


def corners(solids: Record) -> Floats:
    """(solids, 8, 3): the corners of the box around each, in the world."""
    offsets = np.einsum("sij,sj,cj->sci", solids["turn"], solids["reach"], _CORNERS)
    points: Floats = solids["centre"][:, None] + offsets
    return points


def cast_rays(
    camera: Camera, solids: Record, before: Visibility | None = None, facets: Floats = NO_FACETS
) -> Visibility:
    """Cast each solid's rays through the rectangle of pixels that its box covers.

    Only what is nearer than all that `before` holds is seen. Meshes need their model's `facets`.
    """
    grid = (camera.height, camera.width)
    depth = np.full(grid, np.inf, np.float32) if before is None else before.depth.copy()
    normal = np.empty((*grid, 3) if len(facets) else (0, 0, 3), np.float32)
    visibility = Visibility(np.full(grid, NOTHING, np.int32), depth, normal)
    seen = np.nan_to_num(camera.project(corners(solids)))
    ends = (np.floor(seen[..., :2].min(axis=1)), np.ceil(seen[..., :2].max(axis=1)))
    frames = np.hstack([end.clip(0, grid[::-1]) for end in ends]).astype(np.int64)
    frames[seen[..., 2].max(axis=1) <= NEAREST] = 0
    _cast(camera.lens, solids, frames, facets, visibility)
    return visibility


@inline
def normal_at(solid: Record, point: Vector) -> Vector:
    """The unit normal at a point on a solid's surface, both in the world."""
    local = into(solid["turn"], minus(point, vector(solid["centre"])))
    return unit(out_of(solid["turn"], outward(solid["shape"], vector(solid["size"]), local)))


@inline
def normal_seen(
    solid: Record, point: Vector, visibility: Visibility, row: int, column: int
) -> Vector:
    """The same for the point that a pixel sees, which may be on a mesh."""
    if solid["shape"] == MESH:
        return unit(out_of(solid["turn"], vector(visibility.normal[row, column])))
    return normal_at(solid, point)


@kernel
def _cast(lens: Lens, solids: Record, frames: Ints, facets: Floats, visibility: Visibility) -> None:
    for index in range(len(solids)):
        solid = solids[index]
        shape, size = solid["shape"], vector(solid["size"])
        local = seen_from(lens, vector(solid["centre"]), solid["turn"])
        if shape == MESH:
            for facet in facets[solid["facets"][0] : solid["facets"][1]]:
                draw_facet(local, facet, NEAREST, index, visibility)
            continue
        left, top, right, bottom = frames[index]
        for row in range(top, bottom):
            for column in range(left, right):
                t = entry(shape, size, local.eye, ray(local, row, column))
                if NEAREST < t < visibility.depth[row, column]:
                    visibility.solid[row, column], visibility.depth[row, column] = index, t
