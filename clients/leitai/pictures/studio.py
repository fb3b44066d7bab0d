"""Drawing one pose of a model: the floor, then the ring's fittings, then the fighters."""

import dataclasses
from collections.abc import Sequence

import mujoco
import numpy as np
from PIL import Image

from leitai.pictures.camera import Camera
from leitai.pictures.lighting import GAMMA, HALL, Lights, ramp
from leitai.pictures.shapes import SHAPES, Reals, dot, multiply
from leitai.pictures.solids import VISIBLE_GROUPS, Solid, colours, look, pieces, place
from leitai_combat.compiled import Floats, Ints

SAMPLES = 2
"""Rays per pixel, in each direction."""
APRON = 0.3
"""Metres of lit floor outside the ring."""
FADE = (-0.7, -0.2)
"""Metres beyond the middle of the action at which fittings start to show, and are whole."""
GRID = 0.5
"""Metres between the faint lines on the floor, which show how feet move."""


class Studio:
    """Draws the visible geoms of one model.

    Fittings are the fixed geoms that nothing collides with, such as ropes and posts. They never
    cover a fighter, and they fade out on the camera's side of the action.
    """

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model, self._data = model, mujoco.MjData(model)
        rgba = colours(model)
        self._paint = (rgba[:, :3].T ** GAMMA).astype(np.float32)
        self._gloss = np.zeros(model.ngeom, np.float32)
        dressed = model.geom_matid >= 0
        self._gloss[dressed] = model.mat_specular[model.geom_matid[dressed]].clip(0, 1)

        visible = (model.geom_group < VISIBLE_GROUPS) & (rgba[:, 3] > 0)
        solid = visible & np.isin(model.geom_type, list(SHAPES))
        fixed = model.body_weldid[model.geom_bodyid] == 0
        fitting = fixed & (model.geom_contype == 0) & (model.geom_conaffinity == 0)
        planes = visible & (model.geom_type == int(mujoco.mjtGeom.mjGEOM_PLANE))
        self._moving = np.flatnonzero(solid & ~fixed)
        self._roots = np.unique(model.body_rootid[model.geom_bodyid[self._moving]])

        mujoco.mj_kinematics(model, self._data)
        self._planes = place(model, self._data, np.flatnonzero(planes))
        self._ground = place(model, self._data, np.flatnonzero(solid & fixed & ~fitting))
        fittings = place(model, self._data, np.flatnonzero(solid & fitting))
        self._fittings = [piece for whole in fittings for piece in pieces(whole)]

    def survey(self, frames: Floats) -> tuple[Floats, Floats]:
        """For each pose, points that bound all that moves, and the position of each fighter."""
        points, roots = [], []
        half = self._model.geom_aabb[self._moving, 3:]
        for qpos in frames:
            self._pose(qpos)
            turns = self._data.geom_xmat[self._moving].reshape(-1, 3, 3)
            reach = np.linalg.norm(turns * half[:, None], axis=2)
            centres = self._data.geom_xpos[self._moving]
            tips = [centres + sign * reach * axis for axis in np.eye(3) for sign in (-1, 1)]
            points.append(np.concatenate(tips) if len(centres) else np.zeros((1, 3)))
            roots.append(self._data.xpos[self._roots])
        return np.array(points), np.array(roots)

    def draw(self, qpos: Floats, camera: Camera) -> Image.Image:
        self._pose(qpos)
        figures = place(self._model, self._data, self._moving)
        lights = Lights(camera, figures)
        canvas = np.tile(HALL, camera.height * camera.width)
        depth = np.full(canvas.shape[1], np.inf, np.float32)
        for plane in self._planes:
            self._draw_plane(canvas, depth, camera, plane, lights, figures)
        fittings = [
            piece for piece in self._fittings if _past(camera, piece.corners).max() > FADE[0]
        ]
        self._draw_solids(canvas, camera, fittings, lights, fading=True)
        self._draw_solids(canvas, camera, figures + self._ground, lights, fading=False)
        levels = canvas.clip(0, 1) ** np.float32(1 / GAMMA) * 255 + 0.5
        return Image.fromarray(levels.T.astype(np.uint8).reshape(camera.height, camera.width, 3))

    def _pose(self, qpos: Floats) -> None:
        self._data.qpos[:] = qpos
        mujoco.mj_kinematics(self._model, self._data)

    def _draw_solids(
        self, canvas: Reals, camera: Camera, solids: Sequence[Solid], lights: Lights, fading: bool
    ) -> None:
        if not solids:
            return
        fine = dataclasses.replace(
            camera, width=camera.width * SAMPLES, height=camera.height * SAMPLES
        )
        sight = look(fine, solids)
        rays = np.flatnonzero(np.isfinite(sight.depth))
        rows, columns = np.divmod(rays, fine.width)
        depth, geoms = sight.depth.take(rays), sight.geom.take(rays)
        points = _points(fine, rows, columns, depth)
        normals = sight.normal.reshape(3, -1).take(rays, axis=1)
        colour = lights.shade(points, normals, self._paint.take(geoms, axis=1), self._gloss[geoms])

        cover = np.full(len(rays), SAMPLES**-2, np.float32)
        for plane in self._planes:
            if not plane.size[:2].any():
                cover *= multiply(plane.turn[:, 2], points) >= plane.turn[:, 2] @ plane.centre
        if fading:
            behind = _past(camera, points)
            cover *= ramp(behind, *FADE)
            colour *= 0.75 - 0.5 * ramp(behind, 0, 4)
        pixels = rows // SAMPLES * camera.width + columns // SAMPLES
        canvas *= 1 - np.bincount(pixels, cover, canvas.shape[1])
        for channel, values in zip(canvas, colour, strict=True):
            channel += np.bincount(pixels, values * cover, canvas.shape[1])

    def _draw_plane(
        self,
        canvas: Reals,
        nearest: Reals,
        camera: Camera,
        plane: Solid,
        lights: Lights,
        figures: Sequence[Solid],
    ) -> None:
        up = plane.turn[:, 2]
        right, down, forward = (camera.axes @ up).astype(np.float32)
        descent = -(forward + right * camera.slopes[0] + down * camera.slopes[1][:, None]).ravel()
        depth = np.float32((camera.eye - plane.centre) @ up) / np.maximum(descent, 1e-6)
        pixels = np.flatnonzero((descent > 1e-3) & (depth > 0) & (depth < nearest))
        depth, descent = depth[pixels], descent[pixels]
        points = _points(camera, *np.divmod(pixels, camera.width), depth)
        local = multiply(plane.turn.T[:2], points - plane.centre[:, None].astype(np.float32))

        # A pixel's footprint on the plane, along each of the plane's axes, blurs what is drawn.
        sideways, lengthways = np.abs(camera.axes[::2] @ plane.turn[:, :2]).astype(np.float32)
        blur = depth / camera.focal * (sideways[:, None] + lengthways[:, None] / descent) + 1e-6
        off_line = np.abs(local - GRID * np.round(local / GRID))
        lines = ((0.004 - off_line) / blur + 0.5).clip(0, np.minimum(0.008 / blur, 1)).max(axis=0)
        light = self._pool(points, blur, camera) * (1 - 0.16 * lines)
        light *= (1 - 0.5 * lights.shadow(points)) * _openness(points, plane, figures)

        edges = np.where(plane.size[:2] > 0, plane.size[:2], np.inf)[:, None]
        cover = ((edges - np.abs(local)) / blur + 0.5).clip(0, 1).prod(axis=0)
        colour = HALL + self._paint[:, [plane.geom]] * light
        canvas[:, pixels] += (colour - canvas[:, pixels]) * cover
        nearest[pixels] = np.where(cover > 0.5, depth, nearest[pixels])

    def _pool(self, points: Reals, blur: Reals, camera: Camera) -> Reals:
        """The light on the floor: brightest under the action, and none outside the ring."""
        offset = points[:2] - camera.target[:2, None].astype(np.float32)
        distance = np.sqrt(dot(offset, offset)) * (5 / max(camera.distance, 5))
        if not self._fittings:
            return 0.8 * ramp(distance, 4.5, 0.5) ** 2
        spots = np.array([piece.centre[:2] for piece in self._fittings], np.float32)
        low, high = spots.min(axis=0)[:, None], spots.max(axis=0)[:, None]
        inside = np.minimum(points[:2] - low, high - points[:2]) + APRON
        ring: Reals = (inside / blur + 0.5).clip(0, 1).prod(axis=0)
        return (0.22 + 0.62 * ramp(distance, 3.6, 0.3)) * ring


def _past(camera: Camera, points: Reals) -> Reals:
    """How far (3, n) points lie beyond the camera's target, measured along the floor."""
    return multiply(camera.axes[2, :2], points[:2] - camera.target[:2, None].astype(np.float32))


def _points(camera: Camera, rows: Ints, columns: Ints, depth: Reals) -> Reals:
    seen = np.array([camera.slopes[0][columns] * depth, camera.slopes[1][rows] * depth, depth])
    return multiply(camera.axes.T, seen) + camera.eye[:, None].astype(np.float32)


def _openness(points: Reals, plane: Solid, figures: Sequence[Solid]) -> Reals:
    """Darken the floor close under low solids, which tells a planted foot from a lifted one."""
    openness = np.ones(points.shape[1], np.float32)
    for solid in figures:
        height = float((solid.centre - plane.centre) @ plane.turn[:, 2])
        if 0 < height < 0.2:
            local = multiply(solid.turn.T, points)
            local -= (solid.centre @ solid.turn).astype(np.float32)[:, None]
            local /= solid.reach.astype(np.float32)[:, None] + 0.03
            openness *= 1 - 0.5 / (1 + dot(local, local) ** 2)
    return openness
