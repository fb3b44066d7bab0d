"""The window: for real on a virtual screen, and its loop and camera without one."""

import os
import shutil
import signal
import subprocess
import sys
import time
from unittest.mock import MagicMock

import mujoco.viewer
import numpy as np
import pytest
from msgspec.structs import replace
from PIL import ImageGrab

from leitai.native import playhead, window
from leitai_combat.body.loading import boxer
from leitai_combat.world.ground import PLATFORM_HEIGHT, make_ground
from leitai_combat.world.scene import compose

PATIENCE = 300


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        needed = os.environ.get("CI") == "true" and sys.platform == "linux"
        (pytest.fail if needed else pytest.skip)("no Xvfb and xdotool on PATH")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "720x480x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            yield f":{int(screen.stdout.readline())}"
        finally:
            screen.terminate()


def test_the_command_shows_both_fighters_obeys_keys_and_stops_cleanly(display, replay):
    settings = os.environ | {"DISPLAY": display, "XDG_SESSION_TYPE": "x11"}
    settings.pop("WAYLAND_DISPLAY", None)

    def xdotool(*words):
        subprocess.run(["xdotool", *words], env=settings, check=True, timeout=PATIENCE)

    def wait_for(claim):
        deadline = time.monotonic() + PATIENCE
        while not claim(*np.asarray(ImageGrab.grab(xdisplay=display)).astype(int).T):
            assert process.poll() is None, process.stderr.read()
            assert time.monotonic() < deadline
            time.sleep(0.1)

    def gold(red, green, blue):
        return ((red > blue + 90) & (green > blue + 70)).sum() > 80

    command = [sys.executable, "-m", "leitai", "watch", "--native", str(replay)]
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # or it may be ignored
    with subprocess.Popen(command, env=settings, stderr=subprocess.PIPE, text=True) as process:
        signal.signal(signal.SIGINT, before)
        try:
            wait_for(lambda r, g, b: min((r > 3 * g + 40).sum(), (b > 3 * r + 40).sum()) > 150)
            xdotool("search", "--onlyvisible", "--name", "MuJoCo", "windowfocus", "--sync")
            xdotool("key", *["Down"] * 4, "Home", "space", "Home")
            wait_for(lambda *colours: not gold(*colours))
            xdotool("key", "Return", *["Right"] * 31)  # to just after the harder hit
            wait_for(gold)
            time.sleep(0.5)  # a mark would be gone by now, but for the pause
            wait_for(gold)
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == 130
        finally:
            process.kill()


@pytest.mark.parametrize("same_ring", [True, False])
def test_the_next_bout_follows_in_the_same_ring_only(record, scene, monkeypatch, same_ring):
    mjcf = scene.mjcf if same_ring else scene.mjcf + " "
    first, second = record(1), record(scene=replace(scene, mjcf=mjcf, seats=scene.seats[::-1]))
    buffers = iter([first, first, *[second] * 9])
    handle = MagicMock(cam=mujoco.MjvCamera(), user_scn=mujoco.MjvScene(first.model, 10))
    handle.is_running.side_effect = [True] * 4 + [False]
    monkeypatch.setattr(mujoco.viewer, "launch_passive", lambda *_, **__: handle)
    monkeypatch.setattr(playhead, "LINGER", 1e-9)
    window.show(lambda: next(buffers))
    earliest, *_, latest = (call.args[0] for call in handle.set_texts.call_args_list)
    assert earliest[0][2].startswith("ann")
    assert latest[0][2].startswith("Zo" if same_ring else "ann")
    assert (window.ANOTHER_RING in latest[-1][2]) != same_ring
    handle.close.assert_called_once()


def test_the_camera_follows_the_fighters_and_keeps_what_the_user_did(record):
    buffer, camera = record(), mujoco.MjvCamera()
    data = mujoco.MjData(buffer.model)
    roots = [buffer.model.body(f"{seat}/pelvis").id for seat in (0, 1)]
    data.xpos[roots] = [[-0.5, 0, 1], [0.5, 0, 1]]
    follower = window.FollowCamera(camera, buffer.model, data)
    assert camera.azimuth == 90
    camera.azimuth, camera.distance = 100, (zoomed := camera.distance / 2)
    data.xpos[roots] = [[1, 0, 1], [1, 1, 1]]
    follower.follow(60)
    assert [*camera.lookat[:2], camera.azimuth, camera.distance] == pytest.approx(
        [1, 0.5, 190, zoomed]
    )


def test_the_camera_stands_on_the_fighters_ground_sees_three_apart_and_leaves_one_who_is_out():
    model = compose([boxer()] * 3, 4.8, make_ground("platform", 0, 4.8)).compile()
    data, camera = mujoco.MjData(model), mujoco.MjvCamera()
    roots = [model.body(f"{seat}/pelvis").id for seat in range(3)]
    data.xpos[roots] = [[0, -1, 1.5], [0, 0, 1.5], [0, 1, 1.5]]
    follower = window.FollowCamera(camera, model, data)
    assert camera.lookat == pytest.approx([0, 0, PLATFORM_HEIGHT + window.EYE_LEVEL], abs=1e-4)
    assert abs(np.cos(np.radians(camera.azimuth))) > 0.7  # metres between them in the picture
    data.xpos[roots[0]] = 3.2, 0, 0.2
    follower.follow(60, absent={0})
    assert camera.lookat == pytest.approx([0, 0.5, PLATFORM_HEIGHT + window.EYE_LEVEL], abs=1e-4)


def test_ropes_between_the_camera_and_the_ring_are_hidden(record):
    model, camera = record().model, mujoco.MjvCamera()
    groups = model.geom_group.copy()
    camera.azimuth, camera.elevation, camera.distance = 90, 0, 4
    window.open_ring(model, camera)
    hidden = model.geom_pos[model.geom_group != groups]
    assert len(hidden) >= 3
    assert (hidden[:, 1] < -2).all()
    camera.distance = 1
    window.open_ring(model, camera)
    np.testing.assert_array_equal(model.geom_group, groups)
