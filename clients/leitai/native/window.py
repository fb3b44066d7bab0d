"""MuJoCo's window: a ring under a lamp, a camera that follows the fighters, and the loop."""

import math
import queue
import threading
import time
from collections.abc import Callable, Collection

import mujoco
import numpy as np

from leitai.native.buffer import BoutBuffer
from leitai.native.overlay import mark_blows, texts
from leitai.native.playhead import Playhead
from leitai.render.bearings import USUAL, clearest, side_on
from leitai.render.footage import root_bodies
from leitai.render.lineup import absent_seats
from leitai.render.raster.ground import GroundHeights
from leitai_combat.arrays import Bools, Floats

FRAME_SECONDS = 1 / 60
PAN_SECONDS = 0.5
EYE_LEVEL = 1.0
HIPS = 0.98
"""Metres up to the root of a body at rest. The camera's measures grow with a taller one."""
ELEVATION, HIGH_ELEVATION = -14.0, -22.0
"""Degrees: over two fighters on a level floor, and otherwise."""
NEAREST = 2.6
"""Metres from the camera to the fighters, plus as far as they are apart."""
APRON, MATTING = 0.4, 1.7
"""Metres of floor outside the ropes, and round a platform."""
HIDDEN_GROUP = 5
ANOTHER_RING = "the next bout has another ring: run leitai watch again to see it"


class FollowCamera:
    """Keeps the fighters in view. It only adds its own moves to a camera, so a user's are kept."""

    def __init__(
        self, camera: mujoco.MjvCamera, model: mujoco.MjModel, data: mujoco.MjData
    ) -> None:
        self._camera, self._data, self._ground = camera, data, GroundHeights(model)
        self._roots = root_bodies(model)
        self._scale = max(model.body_pos[self._roots, 2].tolist(), default=HIPS) / HIPS
        self._bearing = USUAL
        self._view = self._wanted(())
        camera.lookat[:], camera.azimuth = self._view[:3], self._view[3]
        camera.distance = math.exp(self._view[4])
        simple = len(self._roots) <= 2 and self._ground.level
        camera.elevation = ELEVATION if simple else HIGH_ELEVATION

    def follow(self, seconds: float, absent: Collection[int] = ()) -> None:
        """The fighters in the seats that are `absent` may leave the picture."""
        change = self._wanted(absent) - self._view
        change[3] = (change[3] + 180) % 360 - 180
        change *= 1 - math.exp(-seconds / PAN_SECONDS)
        self._view += change
        self._camera.lookat[:] += change[:3]
        self._camera.azimuth += change[3]
        self._camera.distance *= math.exp(change[4])

    def _wanted(self, absent: Collection[int]) -> Floats:
        """The point to look at, the azimuth in degrees, and the logarithm of the distance."""
        roots = [root for seat, root in enumerate(self._roots) if seat not in absent]
        places, scale = self._data.xpos[roots or [0], :2], max(self._scale, 0.5)
        if len(places) > 2:
            self._bearing = clearest(places[None], self._bearing)[0]
        else:
            self._bearing = side_on(places[:1], places[-1:])[0]
        height = self._ground.under(places).mean() + scale * EYE_LEVEL
        distance = scale * NEAREST + math.hypot(*np.ptp(places, axis=0))
        return np.array([*places.mean(axis=0), height, np.degrees(self._bearing), np.log(distance)])


def show(newest: Callable[[], BoutBuffer]) -> None:
    """Play the `newest` bout, and then whichever is newest by its end, until the window closes."""
    import mujoco.viewer

    buffer = newest()
    model, data, keys = buffer.model, mujoco.MjData(buffer.model), queue.SimpleQueue[int]()
    _set_floor_and_light(model)
    data.qpos[:] = buffer.qpos(buffer.span[1 if buffer.live else 0])
    mujoco.mj_kinematics(model, data)
    others = set(threading.enumerate())
    window = mujoco.viewer.launch_passive(
        model, data, key_callback=keys.put, show_left_ui=False, show_right_ui=False
    )
    drawing = set(threading.enumerate()) - others
    try:
        with window.lock():
            follow_camera = FollowCamera(window.cam, model, data)
        playhead, then = Playhead(buffer), time.monotonic()
        while window.is_running():
            seconds = time.monotonic() - then
            then += seconds
            while not keys.empty():
                playhead.press(keys.get())
            playhead.advance(seconds)
            if playhead.done and (coming := newest()) is not buffer:
                if coming.mjcf == buffer.mjcf:  # an open window cannot change its model
                    buffer, playhead = coming, Playhead(coming)
                    continue
                buffer.ending = ANOTHER_RING
            with window.lock():
                data.qpos[:] = buffer.qpos(playhead.time)
                mujoco.mj_forward(model, data)
                follow_camera.follow(seconds, absent_seats(buffer.events(-math.inf, playhead.time)))
                open_ring(model, window.cam)
                mark_blows(window.user_scn, buffer, playhead.time)
            window.set_texts(texts(buffer, playhead))
            window.sync()
            time.sleep(max(then + FRAME_SECONDS - time.monotonic(), 0))
    finally:
        window.close()
        for thread in drawing:  # GLFW is shut down at exit, and would crash a thread still drawing
            thread.join(timeout=30)


def open_ring(model: mujoco.MjModel, camera: mujoco.MjvCamera) -> None:
    """Hide the ropes and posts that the camera is outside of, and show the rest."""
    azimuth, elevation = np.radians([camera.azimuth, camera.elevation])
    direction = np.cos(elevation) * np.array([np.cos(azimuth), np.sin(azimuth)])
    eye, fittings = camera.lookat[:2] - camera.distance * direction, _fittings(model)
    places = model.geom_pos[fittings, :2]
    model.geom_group[fittings] = HIDDEN_GROUP * (((eye - places) * places).sum(axis=1) > 0)


def _fittings(model: mujoco.MjModel) -> Bools:
    """Which geoms are fixed and only for show."""
    solid = model.geom_contype | model.geom_conaffinity
    fittings: Bools = (model.geom_bodyid == 0) & (solid == 0)
    return fittings


def _set_floor_and_light(model: mujoco.MjModel) -> None:
    """End the floor just outside the ring or the platform, and soften the light."""
    fittings = _fittings(model)
    floor = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, "floor")
    if floor >= 0 and fittings.any():
        model.geom_size[floor] = (*np.abs(model.geom_pos[fittings, :2]).max(axis=0) + APRON, 0.2)
    elif floor >= 0 and (reach := GroundHeights(model).reach):
        model.geom_size[floor] = (reach + MATTING, reach + MATTING, 0.2)
    quality = model.vis.quality  # MuJoCo's defaults take twice as long to draw without a GPU
    quality.shadowsize, quality.numslices, quality.numstacks = 2048, 20, 12
    headlight = model.vis.headlight
    headlight.ambient[:], headlight.diffuse[:], headlight.specular[:] = 0.25, 0.45, 0.1
