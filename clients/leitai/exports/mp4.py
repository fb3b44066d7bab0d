"""An H.264 video that browsers and slides can play: by default, of the whole recording."""

import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np

from leitai.exports.job import ExportJob, frame_times
from leitai.render.animation import animate
from leitai_combat.errors import InputError

HEIGHT, ASPECT = 720, 16 / 9
FPS = 25
MAX_FRAMES = 18_000
QUALITY = "18"
"""x264's constant rate factor, at which the loss is hard to see."""


def write(job: ExportJob) -> bytes:
    try:
        import av
    except ImportError:
        raise InputError(
            "an MP4 needs the video extra: run `pip install '.[video]'` in a clone of Leitai. "
            "A .gif needs nothing more"
        ) from None
    from av.video.reformatter import ColorRange, Colorspace

    style, fps = job.style(HEIGHT, ASPECT), job.rate(FPS)
    assert style.width is not None
    for name, side in (("width", style.width), ("height", style.height)):
        if side % 2:
            raise InputError(f"{name}: an MP4 needs an even number of pixels, not {side}")
    times = frame_times(*job.span(), job.speed() / fps, MAX_FRAMES, "an MP4")

    # Moving the index to the front, so that the video plays while it loads, takes a real file.
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder) / "video.mp4"
        with av.open(str(draft), "w", options={"movflags": "faststart"}) as video:
            rate = Fraction(fps).limit_denominator(1001)
            colours = dict.fromkeys(("colorspace", "color_primaries", "color_trc"), "bt709")
            stream = video.add_stream("h264", rate, {"crf": QUALITY, **colours})
            stream.width, stream.height, stream.pix_fmt = style.width, style.height, "yuv420p"
            for index, picture in enumerate(animate(job.footage, times, style)):
                frame = av.VideoFrame.from_ndarray(np.asarray(picture), "rgb24").reformat(
                    format="yuv420p",
                    dst_colorspace=Colorspace.ITU709,
                    dst_color_range=ColorRange.MPEG,
                )
                frame.pts = index
                video.mux(stream.encode(frame))
                job.progress(index + 1, len(times))
            video.mux(stream.encode(None))
        return draft.read_bytes()
