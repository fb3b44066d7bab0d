"""Footage as a GIF that plays in real time."""

import io
import itertools
from collections.abc import Callable

import numpy as np
from PIL import Image

from leitai.pictures.camera import direct
from leitai.pictures.footage import SLACK, Footage, caption, marker
from leitai.pictures.lettering import BLOCK, HIT, PAPER, Colour, band_height, mark, write
from leitai.pictures.strips import check_view
from leitai.pictures.studio import Studio
from leitai_combat.errors import InputError

FRAME_SECONDS = 0.04
"""A GIF counts in hundredths of a second, and this is a whole number of a replay's poses."""
MAX_SECONDS = 30
MAX_PIXELS = 150_000_000
ASPECT = 4 / 3
MARKER_SECONDS = 0.12
CAPTION_SECONDS = 0.7
PAN_SECONDS = 0.5


def animate(
    footage: Footage,
    start: float,
    end: float,
    *,
    height: int,
    azimuth: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> bytes:
    """The bytes of a looping GIF. `progress` is told how many frames are drawn, and of how many."""
    check_view(height, azimuth)
    longest = min(MAX_SECONDS, MAX_PIXELS / (ASPECT * height**2) * FRAME_SECONDS)
    if end - start > longest + SLACK:
        raise InputError(
            f"end: a GIF {height} pixels high lasts at most {longest:.3g} s, not {end - start:g} s"
        )
    times = start + FRAME_SECONDS * np.arange(max(round((end - start) / FRAME_SECONDS), 1))
    poses = np.array([footage.pose(time) for time in times])
    studio = Studio(footage.model)
    band = band_height(height)
    inner = height - 2 * band
    cameras = direct(
        *studio.survey(poses),
        inner,
        azimuth=azimuth,
        aspect=ASPECT * height / inner,
        smoothing=PAN_SECONDS / FRAME_SECONDS,
    )

    pictures = []
    for time, qpos, camera in zip(times, poses, cameras, strict=True):
        view = studio.draw(qpos, camera)
        for blow in footage.blows_at(time, MARKER_SECONDS):
            mark(view, camera, marker(blow))
        picture = Image.new("RGB", (view.width, height), PAPER)
        picture.paste(view, (0, band))
        write(picture, footage.title(time), (0, 0, view.width, band))
        words = caption(time, footage.blows_at(time, CAPTION_SECONDS))
        write(picture, words[:1], (0, height - band, 3 * band, band))
        write(picture, words[1:], (3 * band, height - band, view.width - 6 * band, band))
        pictures.append(picture)
        if progress:
            progress(len(pictures), len(times))
    inks = list(dict.fromkeys([PAPER, HIT, BLOCK, *(ink for _, ink in footage.title(start))]))
    return _encode(pictures, inks)


def _encode(pictures: list[Image.Image], inks: list[Colour]) -> bytes:
    """One palette and no dithering keep the background still, so a frame stores only what moved."""
    pixels = np.concatenate([np.asarray(each).reshape(-1, 3)[::37] for each in pictures])
    # Each colour counts by the root of its area, or the floor and the hall would take them all.
    colours, counts = np.unique(pixels.astype(np.int32) @ [1, 2**8, 2**16], return_counts=True)
    sample = np.repeat(colours, np.sqrt(counts).astype(int))[None, :, None] >> [0, 8, 16]
    palette = Image.fromarray(sample.astype(np.uint8)).quantize(255 - len(inks))
    palette.putpalette([*itertools.chain(*inks), *(palette.getpalette() or ())][: 3 * 255])
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    file = io.BytesIO()
    milliseconds = round(1000 * FRAME_SECONDS)
    first.save(
        file, "GIF", save_all=True, append_images=rest, duration=milliseconds, loop=0, optimize=True
    )
    return file.getvalue()
