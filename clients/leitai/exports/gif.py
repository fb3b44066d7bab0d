"""A looping GIF: by default, a few seconds around the best blow."""

import io
import itertools

import numpy as np
from PIL import Image

from leitai.exports.job import ExportJob, frame_times
from leitai.render.animation import animate
from leitai.render.highlights import highlight
from leitai.render.shots import seat_colour
from leitai.render.style import Colour
from leitai_combat.errors import InputError
from leitai_combat.world.scene import KIT_COLOURS

HEIGHT, ASPECT = 360, 4 / 3
SECONDS = 4.0
FPS = 25
RATES = (1, 2, 4, 5, 10, 12.5, 20, 25, 50)
"""A GIF counts in hundredths of a second, and browsers slow down a frame of only one."""
MAX_FRAMES = 1500
MAX_PIXELS = 150_000_000


def write(job: ExportJob) -> bytes:
    style, fps, speed = job.style(HEIGHT, ASPECT), job.rate(FPS), job.speed()
    if fps not in RATES:
        raise InputError(f"fps: a GIF plays at {', '.join(map(str, RATES))}, not at {fps:g}")
    assert style.width is not None
    span = job.span(SECONDS * speed) if job.has_span else highlight(job.footage, SECONDS * speed)
    most = min(MAX_FRAMES, MAX_PIXELS // (style.width * style.height))
    times = frame_times(*span, speed / fps, most, f"a GIF of {style.width} by {style.height}")

    pictures = []
    for picture in animate(job.footage, times, style):
        pictures.append(picture)
        job.progress(len(pictures), len(times))
    theme = style.theme
    kits = [seat_colour(job.footage, seat, theme) for seat in range(len(KIT_COLOURS))]
    inks = [theme.paper, theme.ink, theme.hit, theme.block, *kits]
    return _encode(pictures, inks, round(1000 / fps))


def _encode(pictures: list[Image.Image], inks: list[Colour], milliseconds: int) -> bytes:
    """One palette and no dithering keep the background still, so a frame stores only what moved."""
    pixels = np.concatenate([np.asarray(each).reshape(-1, 3)[::37] for each in pictures])
    # Each colour counts by the root of its area, or the background would take them all.
    colours, counts = np.unique(pixels.astype(np.int32) @ [1, 2**8, 2**16], return_counts=True)
    sample = np.repeat(colours, np.sqrt(counts).astype(int))[None, :, None] >> [0, 8, 16]
    palette = Image.fromarray(sample.astype(np.uint8)).quantize(255 - len(inks))
    palette.putpalette([*itertools.chain(*inks), *(palette.getpalette() or ())][: 3 * 255])
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    file = io.BytesIO()
    first.save(
        file, "GIF", save_all=True, append_images=rest, duration=milliseconds, loop=0, optimize=True
    )
    return file.getvalue()
