"""A model's visible geoms in one pose, and which of them each pixel of a camera sees."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from leitai.pictures.camera import Camera
from leitai.pictures.shapes import SHAPES, multiply
from leitai_combat.compiled import Floats, Ints, Singles

VISIBLE_GROUPS = 3
NEAREST = 0.2
"""Metres from the eye within which nothing is drawn."""

_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3))).T
_PLAIN = np.array([0.5, 0.5, 0.5, 1.0])
"""MuJoCo's default colour: a geom that has it takes its material's."""
_PIECE = 0.6
_MAX_PIECES = 16


class Solid(NamedTuple):
    geom: int
    shape: int
    size: Floats
    centre: Floats
    turn: Floats
    """(3, 3), from its own frame to the world."""
    reach: Floats
    """Half the sides of the box around it, in its own frame."""

    @property
    def corners(self) -> Floats:
        """(3, 8) in the world."""
        corners: Floats = self.centre[:, None] + self.turn @ (self.reach[:, None] * _CORNERS)
        return corners


class Sight(NamedTuple):
    """For each pixel: the depth in metres (infinite for none), the geom and its world normal."""

    depth: Singles
    geom: Ints
    normal: Singles


def colours(model: mujoco.MjModel) -> Floats:
    """(geoms, 4): the red, green, blue and opacity in which each geom is drawn."""
    rgba = np.array(model.geom_rgba, dtype=np.float64)
    dressed = (model.geom_matid >= 0) & (rgba == _PLAIN).all(axis=1)
    rgba[dressed] = model.mat_rgba[model.geom_matid[dressed]]
    return rgba.clip(0, 1)


def place(model: mujoco.MjModel, data: mujoco.MjData, geoms: Iterable[int]) -> list[Solid]:
    """Copy geoms out of `data`, whose kinematics must be up to date."""
    return [
        Solid(
            geom,
            int(model.geom_type[geom]),
            model.geom_size[geom],
            data.geom_xpos[geom].copy(),
            data.geom_xmat[geom].reshape(3, 3).copy(),
            model.geom_aabb[geom, 3:],
        )
        for geom in geoms
    ]


def pieces(solid: Solid) -> Iterator[Solid]:
    """Cut a long capsule into short ones: a slanting rope's box would cover most of a picture."""
    if solid.shape != int(mujoco.mjtGeom.mjGEOM_CAPSULE):
        yield solid
        return
    radius, half, _ = solid.size
    count = min(max(math.ceil(2 * half / _PIECE), 1), _MAX_PIECES)
    for along in (2 * np.arange(count) + 1 - count) * half / count:
        yield solid._replace(
            size=np.array([radius, half / count, 0]),
            centre=solid.centre + along * solid.turn[:, 2],
            reach=np.array([radius, radius, half / count + radius]),
        )


def look(camera: Camera, solids: Sequence[Solid]) -> Sight:
    """Cast each solid's rays through the rectangle of pixels that its box covers."""
    grid = (camera.height, camera.width)
    sight = Sight(
        np.full(grid, np.inf, np.float32),
        np.zeros(grid, np.int64),
        np.zeros((3, *grid), np.float32),
    )
    if not solids:
        return sight
    seen = camera.project(np.hstack([solid.corners for solid in solids])).reshape(3, -1, 8)
    limits = np.array([[camera.width], [camera.height]])
    firsts = np.floor(seen[:2].min(axis=2)).clip(0, limits).astype(int).T
    lasts = np.ceil(seen[:2].max(axis=2)).clip(0, limits).astype(int).T
    for solid, first, last, depths in zip(solids, firsts, lasts, seen[2], strict=True):
        if (last > first).all() and depths.max() > NEAREST:
            _cast(camera, solid, slice(first[1], last[1]), slice(first[0], last[0]), sight)
    return sight


def _cast(camera: Camera, solid: Solid, rows: slice, columns: slice, sight: Sight) -> None:
    right, down, forward = (camera.axes @ solid.turn).astype(np.float32)[:, :, None, None]
    step = (forward + right * camera.slopes[0][columns]) + down * camera.slopes[1][rows, None]
    # Rays start level with the solid, where single precision resolves its smallest features.
    level = np.float32((solid.centre - camera.eye) @ camera.axes[2])
    eye = ((camera.eye - solid.centre) @ solid.turn).astype(np.float32)[:, None, None]
    t, normal = SHAPES[solid.shape](eye + level * step, step, solid.size.astype(np.float32))
    t += level
    nearer = (t < sight.depth[rows, columns]) & (t > NEAREST)
    np.copyto(sight.depth[rows, columns], t, where=nearer)
    np.copyto(sight.geom[rows, columns], solid.geom, where=nearer)
    normal = multiply(solid.turn, normal)
    np.copyto(sight.normal[:, rows, columns], normal, where=nearer)
