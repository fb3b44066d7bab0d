"""A filmstrip: of chosen times, of a range, or of the best blow."""

import io

import numpy as np
from PIL import Image

from leitai.exports.job import ExportJob
from leitai.render.filmstrips import FRAMES, lay_out
from leitai.render.highlights import best_blow, strike_times
from leitai.render.shots import caption, shot_at, title
from leitai.render.style import check_count
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError

HEIGHT = 420
COLUMNS = 6
STRIKE_FRAMES = 6
RANGE_FRAMES = 12
BURST_SECONDS = 0.04


def write(job: ExportJob) -> bytes:
    footage, style, times = job.footage, job.style(HEIGHT), _moments(job)
    shots = [shot_at(footage, time, style, BURST_SECONDS) for time in times]
    columns = job.options.get("columns", COLUMNS)
    if not style.labels:
        return encode(lay_out(footage.model, shots, style, columns))
    captions = [caption(footage, time, style.theme, BURST_SECONDS) for time in times]
    heading = title(footage, footage.times[-1], style.theme)
    return encode(lay_out(footage.model, shots, style, columns, captions, heading))


def encode(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def _moments(job: ExportJob) -> Floats:
    times, frames = job.options.get("times"), job.options.get("frames")
    if times is not None:
        for name in sorted({"start", "end", "frames"} & job.options.keys()):
            raise InputError(f"{name}: does not go with times")
        if not FRAMES[0] <= len(times) <= FRAMES[1]:
            raise InputError(f"times: give from {FRAMES[0]} to {FRAMES[1]}, not {len(times)}")
        for time in times:
            job.check_time("times", time)
        return np.array(times, dtype=np.float64)
    if frames is not None:
        check_count("frames", frames, FRAMES)
    if not job.has_span and (blow := best_blow(job.footage)):
        return strike_times(job.footage, blow, frames or STRIKE_FRAMES)
    return np.linspace(*job.span(), frames or RANGE_FRAMES)
