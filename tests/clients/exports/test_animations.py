"""GIF and MP4, read back."""

import sys

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from leitai import InputError, export


@pytest.mark.parametrize(("options", "count"), [({}, 11), ({"speed": 0.5, "fps": 10}, 9)])
def test_a_gif_loops_at_its_speed_and_moves(bout, tmp_path, options, count):
    told = []
    options = options | {"start": 1.7, "end": 2.1, "height": 96}
    path = export(bout, tmp_path / "a.gif", progress=lambda *n: told.append(n), **options)
    with Image.open(path) as gif:
        assert (gif.size, gif.info["loop"]) == ((128, 96), 0)
        frames = [
            (f.info["duration"], np.array(f.convert("L"))) for f in ImageSequence.Iterator(gif)
        ]
    assert sum(duration for duration, _ in frames) == count * 1000 / options.get("fps", 25)
    assert (frames[0][1][16:-16] != frames[6][1][16:-16]).sum() > 50
    assert told[-1] == (count, count)


def test_a_video_is_h264_of_the_whole_bout_that_can_play_while_it_loads(bout, tmp_path):
    path = export(bout, tmp_path / "a.mp4", width=128, fps=5, speed=2)
    with av.open(path) as video:
        codec = video.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == (
            "h264",
            "yuv420p",
            128,
            72,
        )
        assert [frame.time for frame in video.decode()] == pytest.approx(np.arange(13) / 5)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


def test_a_video_has_the_colours_of_a_still(bout, tmp_path):
    look = {"width": 160, "height": 160, "labels": False, "zoom": 2}
    with Image.open(export(bout, tmp_path / "a.png", times=[1], **look)) as picture:
        still = np.asarray(picture)[4:-4, 4:-4].astype(int)
    with av.open(export(bout, tmp_path / "a.mp4", start=1, end=1, **look)) as video:
        (frame,) = video.decode()
        assert (frame.colorspace, frame.color_range) == (1, 1)  # BT.709, in the limited range
        shown = frame.to_ndarray(format="rgb24", src_colorspace="ITU709")
    red = still[..., 0] > 3 * still[..., 1] + 60
    assert np.abs(np.median((shown - still)[red], axis=0)).max() < 8
    assert np.abs(shown - still).mean() < 5


def test_a_video_without_its_library_says_what_to_install(bout, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(InputError, match=r"pip install '\.\[video\]'"):
        export(bout, tmp_path / "a.mp4")
