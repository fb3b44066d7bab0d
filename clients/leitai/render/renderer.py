"""Drawing one pose of a model: the ground, the ring's fittings, the fighters, then any marks."""

import dataclasses
import itertools
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import mujoco
import numpy as np
from PIL import Image

from leitai.render.camera import Camera
from leitai.render.marks import draw_burst, draw_trail
from leitai.render.raster.canvas import FADE, paint_solids, to_image
from leitai.render.raster.floor import LOW, Backdrop, paint_ground, paint_plane
from leitai.render.raster.ground import GroundHeights
from leitai.render.raster.lighting import place_lights
from leitai.render.raster.meshes import facets_of
from leitai.render.raster.shapes import SHAPES
from leitai.render.raster.solids import (
    SAMPLES,
    cast_rays,
    corners,
    pieces,
    place,
)
from leitai.render.shots import Shot
from leitai.render.style import DARK, Theme
from leitai_combat.arrays import Bools, Floats, Record
from leitai_combat.cores import usable_cores
from leitai_combat.records.looks import MESH, VISIBLE_GROUPS, reveal_hidden_fighters, visible

MAX_THREADS = 8

_DIRECTIONS = np.array(list(itertools.product(range(-2, 3), repeat=3)), np.float64)
_NO_RING = (np.full(2, -np.inf), np.full(2, np.inf))
_SEEN_GROUPS = (np.arange(mujoco.mjNGROUP) < VISIBLE_GROUPS).astype(np.uint8)


class Renderer:
    """Draws the visible geoms of one model.

    Fittings are the fixed geoms that nothing collides with, such as ropes and posts. They never
    cover a fighter, and they fade out on the camera's side of the action.
    """

    def __init__(self, model: mujoco.MjModel, theme: Theme = DARK) -> None:
        reveal_hidden_fighters(model)
        self._model, self._theme, self._facets = model, theme, facets_of(model)
        drawn, fixed = visible(model), model.body_weldid[model.geom_bodyid] == 0
        solid = drawn & (np.isin(model.geom_type, SHAPES) | ((model.geom_type == MESH) & ~fixed))
        fitting = fixed & (model.geom_contype == 0) & (model.geom_conaffinity == 0)
        planes = drawn & (model.geom_type == int(mujoco.mjtGeom.mjGEOM_PLANE))
        self._moving = np.flatnonzero(solid & ~fixed)
        owners = model.body_rootid[model.geom_bodyid[self._moving]]
        self._roots, self._seats = np.unique(owners, return_inverse=True)
        self.ground = GroundHeights(model)

        data = _posed(model, mujoco.MjData(model), model.qpos0)
        self._planes = place(model, data, np.flatnonzero(planes))
        self._ground_solids = place(model, data, np.flatnonzero(solid & fixed & ~fitting))
        self._fittings = pieces(place(model, data, np.flatnonzero(solid & fitting)))
        spots = self._fittings["centre"][:, :2]
        bounds = (spots.min(axis=0), spots.max(axis=0)) if len(spots) else _NO_RING
        self._ring = tuple(np.concatenate(bounds).tolist())

    def extents(
        self, frames: Iterable[Floats], absent: Iterable[Collection[int]] = itertools.repeat(())
    ) -> tuple[Floats, Floats]:
        """For each pose, the outermost points of all that moves, and each fighter's position.

        `absent` gives the seats to leave out of each. Their positions are NaN.
        """
        points, roots, data = [], [], mujoco.MjData(self._model)
        for qpos, seats in zip(frames, absent, strict=False):
            present = ~np.isin(np.arange(len(self._roots)), list(seats))
            present |= not present.any()
            moving = self._moving[present[self._seats]]
            figures = place(self._model, _posed(self._model, data, qpos), moving)
            reach = np.linalg.norm(figures["turn"] * figures["reach"][:, None], axis=2)
            ends = [figures["centre"] + reach * way for way in (*np.eye(3), *-np.eye(3))]
            tips = np.concatenate(ends) if len(figures) else np.zeros((1, 3))
            points.append(tips[np.einsum("di,ti->dt", _DIRECTIONS, tips).argmax(axis=1)])
            roots.append(np.where(present[:, None], data.xpos[self._roots], np.nan))
        return np.array(points), np.array(roots)

    def draw_all(self, shots: Iterable[Shot], cameras: Iterable[Camera]) -> Iterator[Image.Image]:
        """Draw on several threads, keeping only a few pictures ahead of the reader."""
        threads, work = min(usable_cores(), MAX_THREADS), zip(shots, cameras, strict=True)
        with ThreadPoolExecutor(threads, "renderer") as pool:
            while batch := list(itertools.islice(work, 2 * threads)):
                yield from pool.map(self.draw, *zip(*batch, strict=True))

    def draw(self, shot: Shot, camera: Camera) -> Image.Image:
        data = _posed(self._model, mujoco.MjData(self._model), shot.qpos)
        figures = place(self._model, data, self._moving)
        lights, spot = (
            place_lights(camera, figures, self._facets),
            tuple(camera.target[:2].tolist()),
        )
        backdrop = Backdrop(
            colour=self._theme.background,
            floor=self._theme.floor,
            spot=spot,
            spread=max(camera.distance / 5, 1.0),
            ring=self._ring,
        )
        canvas = np.empty((camera.height, camera.width, 3))
        canvas[:] = np.tile(backdrop.colour, (camera.width, 1))
        for plane in sorted(self._planes, key=lambda plane: -_heights(plane, camera.eye)):
            heights = _heights(plane, figures["centre"])
            low = figures[(heights > 0) & (heights < LOW)]
            paint_plane(canvas, camera.lens, plane, backdrop, lights, low)

        fine = dataclasses.replace(
            camera, width=camera.width * SAMPLES, height=camera.height * SAMPLES
        )
        endless = self._planes[~self._planes["size"][:, :2].any(axis=1)]
        ground = cast_rays(fine, self._ground_solids) if len(self._ground_solids) else None
        if ground is not None:
            low = figures[figures["centre"][:, 2] - self.ground.under(figures["centre"]) < LOW]
            paint_ground(canvas, fine.lens, self._ground_solids, ground, backdrop, lights, low)
        past = (corners(self._fittings) - camera.target)[..., :2] @ camera.axes[2, :2]
        for solids, fading in (
            (self._fittings[past.max(axis=1) > FADE[0]], True),
            (figures, False),
        ):
            visibility = cast_rays(fine, solids, ground, self._facets)
            paint_solids(canvas, fine.lens, solids, visibility, endless, backdrop, lights, fading)

        picture = to_image(canvas)
        for trail in shot.trails:
            draw_trail(picture, camera, trail, self._hidden(data, camera, trail.points))
        for burst in shot.bursts:
            draw_burst(picture, camera, burst)
        return picture

    def _hidden(self, data: mujoco.MjData, camera: Camera, points: Floats) -> Bools:
        """Which points have a fighter between them and the camera."""
        rays, eye = points - camera.eye, camera.eye
        shares = [mujoco.mj_ray(self._model, data, eye, r, _SEEN_GROUPS, 0, -1, None) for r in rays]
        return np.array([0 <= share < 1 for share in shares])


def _posed(model: mujoco.MjModel, data: mujoco.MjData, qpos: Floats) -> mujoco.MjData:
    data.qpos[:] = qpos
    mujoco.mj_kinematics(model, data)
    return data


def _heights(plane: Record, points: Floats) -> Any:
    return (points - plane["centre"]) @ plane["turn"][:, 2]
