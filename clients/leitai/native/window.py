"""MuJoCo's window: a ring under a lamp, a camera that follows the fighters, and the loop."""

import math
import queue
import threading
import time
from collections.abc import Callable

import mujoco
import numpy as np

from leitai.native.overlay import mark_blows, texts
from leitai.native.playhead import Playhead
from leitai.native.tape import Tape
from leitai_combat.compiled import Bools, Floats

FRAME_SECONDS = 1 / 60
PAN_SECONDS = 0.5
EYE_LEVEL = 1.0
ELEVATION = -14.0
NEAREST = 2.6
"""Metres from the camera to the fighters, plus as far as they are apart."""
APRON = 0.4
HIDDEN_GROUP = 5
ANOTHER_RING = "the next bout has another ring: run leitai watch again to see it"


class Follower:
    """Keeps the fighters side-on. It only adds its own moves to a camera, so a user's are kept."""

    def __init__(self, camera: mujoco.MjvCamera, data: mujoco.MjData, roots: list[int]) -> None:
        self._camera, self._data, self._roots = camera, data, roots
        self._view = self._wanted()
        camera.lookat[:], camera.elevation = (*self._view[:2], EYE_LEVEL), ELEVATION
        camera.azimuth, camera.distance = self._view[2], math.exp(self._view[3])

    def follow(self, seconds: float) -> None:
        change = self._wanted() - self._view
        change[2] = (change[2] + 180) % 360 - 180
        change *= 1 - math.exp(-seconds / PAN_SECONDS)
        self._view += change
        self._camera.lookat[:2] += change[:2]
        self._camera.azimuth += change[2]
        self._camera.distance *= math.exp(change[3])

    def _wanted(self) -> Floats:
        """The x and y to look at, the azimuth in degrees, and the logarithm of the distance."""
        places = self._data.xpos[self._roots or [0], :2]
        x, y = places[min(1, len(places) - 1)] - places[0]
        distance = NEAREST + math.hypot(*np.ptp(places, axis=0))
        return np.array(
            [*places.mean(axis=0), math.degrees(math.atan2(y, x)) + 90, np.log(distance)]
        )


def show(newest: Callable[[], Tape]) -> None:
    """Play the `newest` tape, and then whichever is newest by its end, until the window closes."""
    import mujoco.viewer

    tape = newest()
    model, data, keys = tape.model, mujoco.MjData(tape.model), queue.SimpleQueue[int]()
    _dress(model)
    data.qpos[:] = tape.qpos(tape.span[1 if tape.live else 0])
    others = set(threading.enumerate())
    window = mujoco.viewer.launch_passive(
        model, data, key_callback=keys.put, show_left_ui=False, show_right_ui=False
    )
    drawing = set(threading.enumerate()) - others
    try:
        roots = model.jnt_bodyid[model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)].tolist()
        with window.lock():
            follower = Follower(window.cam, data, roots)
        playhead, then = Playhead(tape), time.monotonic()
        while window.is_running():
            seconds = time.monotonic() - then
            then += seconds
            while not keys.empty():
                playhead.press(keys.get())
            playhead.advance(seconds)
            if playhead.done and (coming := newest()) is not tape:
                if coming.mjcf == tape.mjcf:  # an open window cannot change its model
                    tape, playhead = coming, Playhead(coming)
                    continue
                tape.ending = ANOTHER_RING
            with window.lock():
                data.qpos[:] = tape.qpos(playhead.time)
                mujoco.mj_forward(model, data)
                follower.follow(seconds)
                open_ring(model, window.cam)
                mark_blows(window.user_scn, tape, playhead.time)
            window.set_texts(texts(tape, playhead))
            window.sync()
            time.sleep(max(then + FRAME_SECONDS - time.monotonic(), 0))
    finally:
        window.close()
        for thread in drawing:  # GLFW is shut down at exit, and would crash a thread still drawing
            thread.join(timeout=30)


def open_ring(model: mujoco.MjModel, camera: mujoco.MjvCamera) -> None:
    """Hide the ropes and posts that the camera is outside of, and show the rest."""
    azimuth, elevation = np.radians([camera.azimuth, camera.elevation])
    sight = np.cos(elevation) * np.array([np.cos(azimuth), np.sin(azimuth)])
    eye, fittings = camera.lookat[:2] - camera.distance * sight, _fittings(model)
    places = model.geom_pos[fittings, :2]
    model.geom_group[fittings] = HIDDEN_GROUP * (((eye - places) * places).sum(axis=1) > 0)


def _fittings(model: mujoco.MjModel) -> Bools:
    """Which geoms are fixed and only for show."""
    solid = model.geom_contype | model.geom_conaffinity
    fittings: Bools = (model.geom_bodyid == 0) & (solid == 0)
    return fittings


def _dress(model: mujoco.MjModel) -> None:
    """End the floor just outside the ring, and soften the light."""
    fittings = _fittings(model)
    floor = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, "floor")
    if floor >= 0 and fittings.any():
        model.geom_size[floor] = (*np.abs(model.geom_pos[fittings, :2]).max(axis=0) + APRON, 0.2)
    quality = model.vis.quality  # MuJoCo's defaults take twice as long to draw without a GPU
    quality.shadowsize, quality.numslices, quality.numstacks = 2048, 20, 12
    headlight = model.vis.headlight
    headlight.ambient[:], headlight.diffuse[:], headlight.specular[:] = 0.25, 0.45, 0.1
