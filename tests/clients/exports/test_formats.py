"""What every format shares: sources, options and refusals. And the web page."""

import base64
import inspect
import re
import zlib

import numpy as np
import pytest
from PIL import Image

from leitai import InputError, export
from leitai.cli import main
from leitai.cli.export import export as command
from leitai.exports.formats import FORMATS
from leitai.exports.job import ExportOptions
from leitai_combat.records.replay import Inspector


def test_the_command_and_the_formats_have_the_same_options():
    flags = set(inspect.signature(command).parameters) - {"replay", "out"}
    taken = {option for form in FORMATS.values() for option in form.options}
    assert flags == taken == set(ExportOptions.__annotations__)


@pytest.mark.parametrize("flags", [[], ["--no-plans"]])
def test_a_web_page_holds_strategies_unless_they_are_left_out(write_bout, tmp_path, flags):
    secret = Inspector(0.0, 0, {"move": "guard", "strategy": {"description": "rope-a-dope"}})
    path = write_bout(tmp_path / "a.leitai", entries=[secret])
    main(["export", str(path), str(tmp_path / "a.html"), *flags])
    packed = re.search(r'id="replay"[^>]*>([^<]*)', (tmp_path / "a.html").read_text("utf-8"))[1]
    assert (b"rope-a-dope" in zlib.decompress(base64.b64decode(packed))) == (not flags)


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_a_reference_motion_is_drawn(reference, tmp_path, name):
    with Image.open(export(reference, tmp_path / name, height=96, trails=0.1)) as picture:
        red, green, _ = np.asarray(picture.convert("RGB")).astype(int).T
    assert (red > 3 * green + 30).sum() > 30


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.html", "needs a replay"), ("a.npz", "needs a replay"), ("step.npz", "is in use")],
)
def test_a_reference_motion_is_no_bout_and_is_never_written_over(reference, name, message):
    before = reference.read_bytes()
    with pytest.raises(InputError, match=rf"step\.npz: .*{message}"):
        export(reference, reference.with_name(name))
    assert reference.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.jpg", {}, r"unknown extension '\.jpg'.*choose from: \.png, \.gif, \.mp4, \.html"),
        ("a.png", {"trail": 1}, "unknown option 'trail' .did you mean 'trails'"),
        ("a.png", {"times": [9.0]}, "times: 9 s is outside the recording, 0 to 5 s"),
        ("a.png", {"times": []}, "times: give from 1"),
        ("a.png", {"times": [1.0], "frames": 3}, "frames: does not go with times"),
        ("a.png", {"start": float("nan")}, "start: nan"),
        ("a.png", {"start": 2, "end": 1}, "end: 1 s is before"),
        ("a.png", {"frames": 0}, "frames: must be from 1"),
        ("a.png", {"columns": 0}, "columns: "),
        ("a.png", {"height": 0}, "height: "),
        ("a.png", {"width": 100.5}, "width: must be a whole number"),
        ("a.png", {"elevation": 10}, "elevation: must be from -90 to 0"),
        ("a.png", {"zoom": float("nan")}, "zoom: "),
        ("a.png", {"trails": -1}, "trails: "),
        ("a.png", {"theme": "white"}, "choose from: dark, light"),
        ("a.png", {"frames": 120, "height": 1440}, "past the limit"),
        ("a.gif", {"azimuth": float("inf")}, "azimuth: "),
        ("a.gif", {"times": [1.0]}, "times: does not go with a GIF"),
        ("a.gif", {"fps": 30}, "fps: a GIF plays at .* 25, 50"),
        ("a.gif", {"start": 0, "end": 5, "height": 1440}, "holds at most 54 frames"),
        ("a.mp4", {"height": 99}, "height: an MP4 needs an even number"),
        ("a.mp4", {"speed": 0}, "speed: "),
        ("a.mp4", {"speed": 0.01, "fps": 60}, "holds at most 18,000 frames"),
        ("a.bvh", {"seat": 2}, "seat: must be from 0 to 1"),
        ("a.bvh", {"fps": 0}, "fps: "),
        ("a.npz", {"start": 1}, "start: does not go with an NPZ, which takes: plans"),
    ],
)
def test_a_bad_option_is_named_and_spares_the_older_file(
    bout, samples, tmp_path, name, options, message
):
    older = {
        "a.png": b"\x89PNG\r\n",
        "a.gif": b"GIF89a",
        "a.mp4": b"\0\0\0 ftypisom",
        "a.bvh": b"HIERARCHY\n",
        "a.npz": (samples / "arrays-1.npz").read_bytes(),
    }.get(name, b"older")
    (tmp_path / name).write_bytes(older)
    with pytest.raises(InputError, match=message):
        export(bout, tmp_path / name, **options)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [older]


def test_a_web_page_and_arrays_replace_their_own_kind(bout, samples, tmp_path):
    for name in ("a.html", "a.npz"):
        other = export(samples / "replay-1.leitai", tmp_path / name).read_bytes()
        assert export(bout, tmp_path / name).read_bytes() != other


def test_a_graph_is_only_drawn(tmp_path):
    with pytest.raises(InputError, match=r"a graph is drawn as a \.png"):
        export("boxing", tmp_path / "a.gif")
    with pytest.raises(InputError, match="height: does not go with a graph"):
        export("boxing", tmp_path / "a.png", height=100)


@pytest.mark.parametrize("extension", FORMATS)
def test_an_unsafe_replay_is_refused_by_name(write_bout, tmp_path, extension):
    path = write_bout(tmp_path / "odd.leitai", mjcf='<mujoco><include file="a.xml"/></mujoco>')
    with pytest.raises(InputError, match=r"odd\.leitai: .*<include>"):
        export(path, tmp_path / f"a{extension}")


def test_a_place_that_cannot_be_written_is_named_and_left_clean(bout, tmp_path):
    (tmp_path / "folder.png").mkdir()
    for out in ("missing/a.png", "folder.png"):
        with pytest.raises(InputError, match="cannot be written"):
            export(bout, tmp_path / out, frames=1, height=96)
    assert [path.name for path in tmp_path.iterdir()] == ["folder.png"]
