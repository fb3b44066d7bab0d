"""MuJoCo's primitive shapes as triangles, anticlockwise from outside."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from leitai.render.raster.shapes import BOX, CAPSULE, CYLINDER, ELLIPSOID
from leitai_combat.arrays import Floats, Ints

PLANE = int(mujoco.mjtGeom.mjGEOM_PLANE)
SMALL = 0.03
"""Metres of radius below which a shape gets half as many sides."""
SIDES = 24


class Surface(NamedTuple):
    points: Floats
    normals: Floats
    triangles: Ints

    def placed(self, turn: Rotation, shift: Floats) -> Self:
        return self._replace(
            points=turn.apply(self.points) + shift, normals=turn.apply(self.normals)
        )


def tessellate(shape: int, size: Floats) -> Surface:
    """In the geom's own frame, with its `size`. A plane must have an extent."""
    sides = SIDES if size[0] > SMALL else SIDES // 2
    if shape in (BOX, PLANE):
        square = Surface(
            points=np.array([(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1)], float),
            normals=np.tile([0.0, 0.0, 1.0], (4, 1)),
            triangles=np.array([(0, 1, 2), (0, 2, 3)]),
        )
        if shape == PLANE:
            return square._replace(points=square.points * (size[0], size[1], 0))
        faces = [(0, 0), (90, 0), (180, 0), (270, 0), (0, 90), (0, 270)]
        turns = Rotation.from_euler("xy", faces, degrees=True)
        cube = join([square.placed(turn, np.zeros(3)) for turn in turns])
        return cube._replace(points=cube.points * size)
    if shape == CYLINDER:
        outline = np.array([(0, -1), (1, -1), (1, -1), (1, 1), (1, 1), (0, 1)]) * size[:2]
        slopes = np.array([(0, -1), (0, -1), (1, 0), (1, 0), (0, 1), (0, 1)], float)
        return _revolve(outline, slopes, sides)
    angles = np.linspace(-np.pi / 2, 0, sides // 4 + 1)
    lower = np.column_stack([np.cos(angles), np.sin(angles)]).round(12)
    slopes = np.vstack([lower, lower[::-1] * (1, -1)])
    if shape == CAPSULE:
        ends = np.repeat([(0, -size[1]), (0, size[1])], len(lower), axis=0)
        return _revolve(size[0] * slopes + ends, slopes, sides)
    slopes = np.delete(slopes, len(lower), axis=0)
    ball, radii = _revolve(slopes, slopes, sides), size if shape == ELLIPSOID else size[0]
    normals = ball.normals / radii
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return ball._replace(points=ball.points * radii, normals=normals)


def join(surfaces: Sequence[Surface]) -> Surface:
    points, normals, triangles = zip(*surfaces, strict=True)
    firsts = np.cumsum([0, *map(len, points[:-1])])
    return Surface(
        points=np.concatenate(points),
        normals=np.concatenate(normals),
        triangles=np.concatenate(
            [own + first for own, first in zip(triangles, firsts, strict=True)]
        ),
    )


def _revolve(outline: Floats, slopes: Floats, sides: int) -> Surface:
    """Turn (radius, z) points, from the bottom up, and their normals about the z axis."""
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    around = np.column_stack([np.cos(angles), np.sin(angles), np.ones(sides)])
    points, normals = (rows[:, None, [0, 0, 1]] * around for rows in (outline, slopes))
    here = np.arange(len(outline) * sides).reshape(-1, sides)
    beside = np.roll(here, -1, axis=1)
    apart, wide = np.diff(outline, axis=0).any(axis=1), outline[:, 0] > 0
    triangles = [
        np.stack([here[:-1], beside[:-1], beside[1:]], axis=2)[apart & wide[:-1]],
        np.stack([here[:-1], beside[1:], here[1:]], axis=2)[apart & wide[1:]],
    ]
    return Surface(
        points=points.reshape(-1, 3),
        normals=normals.reshape(-1, 3),
        triangles=np.concatenate(triangles).reshape(-1, 3),
    )
