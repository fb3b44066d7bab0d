"""A model's visible geoms in one pose, and which of them each pixel of a camera sees."""

import itertools
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from leitai.render.camera import Camera
from leitai.render.raster.lens import Lens, ray, seen_from
from leitai.render.raster.shapes import CAPSULE, entry, outward
from leitai.render.raster.vectors import Vector, into, minus, out_of, unit, vector
from leitai_combat.arrays import Floats, Ints, Record, Singles
from leitai_combat.jit.kernels import inline, kernel

VISIBLE_GROUPS = 3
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
    ]
)

_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_PLAIN = np.array([0.5, 0.5, 0.5, 1.0])
"""MuJoCo's default colour: a geom that has it takes its material's."""
_PIECE = 0.6
_MAX_PIECES = 16


class Visibility(NamedTuple):
    """For each pixel: the index of the solid that it sees, or `NOTHING`, and how far off."""

    solid: NDArray[np.int32]
    depth: Singles


def colours(model: mujoco.MjModel) -> Floats:
    """(geoms, 4): the red, green, blue and opacity in which each geom is drawn."""
    rgba = np.array(model.geom_rgba, dtype=np.float64)
    dressed = (model.geom_matid >= 0) & (rgba == _PLAIN).all(axis=1)
    rgba[dressed] = model.mat_rgba[model.geom_matid[dressed]]
    return rgba.clip(0, 1)


def place(model: mujoco.MjModel, data: mujoco.MjData, geoms: Ints) -> Record:
    """Copy geoms out of `data`, whose kinematics must be up to date, as an array of `SOLID`."""
    solids = np.zeros(len(geoms), SOLID)
    solids["shape"], solids["size"] = model.geom_type[geoms], model.geom_size[geoms]
    solids["centre"], solids["turn"] = (
        data.geom_xpos[geoms],
        data.geom_xmat[geoms].reshape(-1, 3, 3),
    )
    solids["reach"], solids["paint"] = (
        model.geom_aabb[geoms, 3:],
        colours(model)[geoms, :3] ** GAMMA,
    )
    materials = model.geom_matid[geoms]
    solids["gloss"][materials >= 0] = model.mat_specular[materials[materials >= 0]].clip(0, 1)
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


def cast_rays(camera: Camera, solids: Record, before: Visibility | None = None) -> Visibility:
    """Cast each solid's rays through the rectangle of pixels that its box covers.

    Only what is nearer than all that `before` holds is seen.
    """
    grid = (camera.height, camera.width)
    depth = np.full(grid, np.inf, np.float32) if before is None else before.depth.copy()
    visibility = Visibility(np.full(grid, NOTHING, np.int32), depth)
    seen = np.nan_to_num(camera.project(corners(solids)))
    ends = (np.floor(seen[..., :2].min(axis=1)), np.ceil(seen[..., :2].max(axis=1)))
    frames = np.hstack([end.clip(0, grid[::-1]) for end in ends]).astype(np.int64)
    frames[seen[..., 2].max(axis=1) <= NEAREST] = 0
    _cast(camera.lens, solids, frames, visibility)
    return visibility


@inline
def normal_at(solid: Record, point: Vector) -> Vector:
    """The unit normal at a point on a solid's surface, both in the world."""
    local = into(solid["turn"], minus(point, vector(solid["centre"])))
    return unit(out_of(solid["turn"], outward(solid["shape"], vector(solid["size"]), local)))


@kernel
def _cast(lens: Lens, solids: Record, frames: Ints, visibility: Visibility) -> None:
    for index in range(len(solids)):
        solid = solids[index]
        shape, size = solid["shape"], vector(solid["size"])
        local = seen_from(lens, vector(solid["centre"]), solid["turn"])
        left, top, right, bottom = frames[index]
        for row in range(top, bottom):
            for column in range(left, right):
                t = entry(shape, size, local.eye, ray(local, row, column))
                if NEAREST < t < visibility.depth[row, column]:
                    visibility.solid[row, column], visibility.depth[row, column] = index, t
