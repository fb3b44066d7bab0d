"""Exporting a made-up bout in which the red fighter jabs twice."""

import os
import subprocess
import sys

import cyclopts
import numpy as np
import pytest
from PIL import Image, ImageSequence

from leitai.cli.export import export as export_command
from leitai.exports import export
from leitai.pictures.footage import film_replay
from leitai.pictures.lettering import BLOCK, HIT
from leitai.pictures.story import best_blow, highlight, story_times
from leitai_agents.mocap.reference import ReferenceMotion, save_reference
from leitai_combat.body import ROOT_QPOS, boxer
from leitai_combat.errors import InputError
from leitai_combat.events import Block, Hit, Restart
from leitai_combat.replay import Entrant, Events, Pose, ReplayWriter, Scene, load_replay
from leitai_combat.scene import compose

BLOCKED = Block(0.595, 0, 1, "left_hand", "right_hand", 7.0, 9.0, 900.0, (0.2, 0.0, 1.45))
LANDED = Hit(1.995, 0, 1, "left_hand", "head", 5.0, 11.0, 1400.0, (0.3, 0.0, 1.55), 3.0)
RESTART = 3.0
SMALL = {"height": 96}


def write_bout(path, events, mjcf=None):
    body = boxer()
    seats = (Entrant("balanced", body.name, ()), Entrant("guard", body.name, ()))
    entries = [Scene(mjcf or compose([body, body], 4.8).to_xml(), seats, {}, 0, "test")]
    arm = ROOT_QPOS + body.indices(["left_shoulder_flex", "left_elbow"])
    for time in np.arange(251) / 50:
        apart = 0.45 if time < RESTART else 1.0
        red = body.standing(-apart, 0, 0)
        reach = sum(np.exp(-(((time - at) / 0.12) ** 2)) for at in (0.6, 2.0))
        red[arm] += reach * (np.radians([105, 5]) - red[arm])
        qpos = np.concatenate([red, body.standing(apart, 0, np.pi)]).astype("<f4")
        score = 3.0 * float(time >= 2)
        entries.append(Pose(float(time), qpos.tobytes(), 1, 0.0, (score, 0.0), (1.0, 1.0)))
    with ReplayWriter(path) as writer:
        writer.write([*entries, Events((*events, Restart(RESTART, "break", 1)))])
    return path


@pytest.fixture(scope="module")
def bout(tmp_path_factory):
    return write_bout(tmp_path_factory.mktemp("bout") / "bout.leitai", (BLOCKED, LANDED))


@pytest.fixture(scope="module")
def footage(bout):
    return film_replay(load_replay(bout))


def cells_showing(colour, path, count):
    """Which of a one-row strip's frames have `colour` in their upper half."""
    pixels = np.asarray(Image.open(path).convert("RGB")).astype(int)
    found = (np.abs(pixels[: len(pixels) // 2] - colour).max(axis=2) < 25).any(axis=0)
    return [index for index, cell in enumerate(np.array_split(found, count)) if cell.any()]


def test_the_story_is_of_a_hit_before_a_faster_block_and_has_the_impact_in_it(footage):
    assert best_blow(footage) == LANDED
    times = story_times(footage, LANDED, 6)
    assert times[3] == pytest.approx(2.0)
    assert times[0] < 1.8
    assert times[-1] > 2.2
    assert (np.diff(times) > 0).all()


def test_the_default_strip_marks_the_hit_in_its_impact_frame_alone(bout, tmp_path):
    assert cells_showing(HIT, export(bout, tmp_path / "a.png", height=200), 6) == [3]


def test_given_times_are_drawn_in_order_and_a_block_has_its_own_colour(bout, tmp_path):
    path = export(load_replay(bout), str(tmp_path / "a.PNG"), times=[2.0, 1.0, 0.6], height=200)
    assert (cells_showing(HIT, path, 3), cells_showing(BLOCK, path, 3)) == ([0], [2])


def test_a_bout_without_a_blow_is_shown_whole(tmp_path):
    quiet = write_bout(tmp_path / "quiet.leitai", ())
    default = export(quiet, tmp_path / "a.png", frames=3, **SMALL)
    whole = export(quiet, tmp_path / "b.png", times=[0, 2.5, 5], **SMALL)
    assert default.read_bytes() == whole.read_bytes()


def test_the_highlight_holds_the_best_blow_and_stops_at_a_restart(footage):
    start, end = highlight(footage, 2.8)
    assert start < LANDED.time < end < RESTART
    assert end - start == pytest.approx(2.8, abs=0.021)


def test_poses_are_interpolated_but_not_across_a_restart(footage):
    np.testing.assert_allclose(footage.pose(1.91), footage.qpos[95:97].mean(axis=0), atol=1e-6)
    assert footage.pose(RESTART - 0.008)[0] == pytest.approx(-1.0)


def test_the_title_has_the_names_and_the_score_of_the_moment(footage):
    words = ["".join(text for text, _ in footage.title(time)).split() for time in (1.0, 2.5)]
    assert words == [["balanced", score, "v", "guard", "0.0"] for score in ("0.0", "3.0")]


def test_a_gif_loops_in_real_time_and_moves(bout, tmp_path):
    told = []
    path = export(
        bout, tmp_path / "a.gif", start=1.7, end=2.1, progress=lambda *n: told.append(n), **SMALL
    )
    with Image.open(path) as gif:
        assert (gif.size, gif.info["loop"]) == ((128, 96), 0)
        frames = [
            (f.info["duration"], np.array(f.convert("L"))) for f in ImageSequence.Iterator(gif)
        ]
    assert sum(duration for duration, _ in frames) == 400
    assert (frames[0][1][16:-16] != frames[7][1][16:-16]).sum() > 50
    assert told[-1] == (10, 10)


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_a_reference_motion_is_drawn(tmp_path, name):
    body = boxer()
    qpos = np.array([body.standing(), body.standing(0.2)])
    mjcf = compose([body], None).to_xml()
    motion = ReferenceMotion(body.name, body.joints, mjcf, np.array([0, 0.1]), qpos)
    save_reference(tmp_path / "step.npz", motion)
    with Image.open(export(tmp_path / "step.npz", tmp_path / name, **SMALL)) as picture:
        red, green, _ = np.asarray(picture.convert("RGB")).astype(int).T
    assert (red > 3 * green + 30).sum() > 30


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.jpg", {}, r"unknown extension '\.jpg'.*choose from: \.png, \.gif"),
        ("a.png", {"times": [9.0]}, "times: 9 s is outside the recording, 0 to 5 s"),
        ("a.png", {"times": []}, "times: give from 1"),
        ("a.png", {"times": [1.0], "frames": 3}, "frames: does not go with times"),
        ("a.png", {"start": float("nan")}, "start: nan"),
        ("a.png", {"start": 2, "end": 1}, "end: 1 s is before"),
        ("a.png", {"frames": 0}, "frames: must be from 1"),
        ("a.png", {"columns": 0}, "columns: "),
        ("a.png", {"height": 0}, "height: "),
        ("a.png", {"frames": 120, "height": 1440}, "past the limit"),
        ("a.gif", {"azimuth": float("inf")}, "azimuth: "),
        ("a.gif", {"times": [1.0]}, "times: does not go with a GIF"),
        ("a.gif", {"start": 0, "end": 5, "height": 1440}, "lasts at most"),
    ],
)
def test_a_bad_option_is_named_and_spares_the_older_file(bout, tmp_path, name, options, message):
    (tmp_path / name).write_text("older")
    with pytest.raises(InputError, match=message):
        export(bout, tmp_path / name, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


def test_an_unsafe_replay_is_refused_by_name(tmp_path):
    path = write_bout(tmp_path / "odd.leitai", (), '<mujoco><include file="a.xml"/></mujoco>')
    with pytest.raises(InputError, match=r"odd\.leitai: .*<include>"):
        export(path, tmp_path / "a.png")


def test_a_place_that_cannot_be_written_is_named_and_left_clean(bout, tmp_path):
    (tmp_path / "folder.png").mkdir()
    for out in ("missing/a.png", "folder.png"):
        with pytest.raises(InputError, match="cannot be written"):
            export(bout, tmp_path / out, frames=1, **SMALL)
    assert [path.name for path in tmp_path.iterdir()] == ["folder.png"]


def test_the_command_takes_several_times(bout, tmp_path):
    app = cyclopts.App(default_command=export_command, result_action="return_value")
    app([str(bout), str(tmp_path / "a.png"), "--times", "1", "2", "--height", "200"])
    assert cells_showing(HIT, tmp_path / "a.png", 2) == [1]


def test_no_graphics_library_is_needed(bout, tmp_path):
    script = "import sys; from leitai.exports import export; export(*sys.argv[1:], frames=1)"
    command = [sys.executable, "-c", script, bout, tmp_path / "a.png"]
    subprocess.run(command, env=os.environ | {"MUJOCO_GL": "disable", "DISPLAY": ""}, check=True)
    assert cells_showing(HIT, tmp_path / "a.png", 1) == [0]
