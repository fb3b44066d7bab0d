"""Filmstrips: the poses of a motion side by side."""

import math
from collections.abc import Sequence

import mujoco
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from leitai.pictures.camera import direct
from leitai.pictures.lettering import INK, PAPER, Line, Marker, band_height, mark, write
from leitai.pictures.studio import Studio
from leitai_combat.errors import InputError
from leitai_combat.staging import check_poses

HEIGHTS = (64, 1440)
MAX_FRAMES = 120
MAX_PIXELS = 50_000_000
GUTTER = 4


def filmstrip(
    model: mujoco.MjModel,
    qpos_frames: ArrayLike,
    captions: Sequence[str | Line] | None = None,
    *,
    columns: int = 6,
    height: int = 420,
    azimuth: float | None = None,
    title: str | Line | None = None,
    markers: Sequence[Sequence[Marker]] | None = None,
) -> Image.Image:
    """Draw (frames, nq) poses of `model` in rows of `columns`, each `height` pixels high.

    `azimuth` is the direction in which the camera looks, in degrees from +x towards +y. Without
    it, fighters are seen side-on.
    """
    frames = np.asarray(qpos_frames, dtype=np.float64)
    check_poses(model, frames)
    check_view(height, azimuth)
    if len(frames) > MAX_FRAMES:
        raise InputError(f"frames: a filmstrip holds at most {MAX_FRAMES}, not {len(frames)}")
    if columns < 1:
        raise InputError(f"columns: must be 1 or more, not {columns}")
    if captions is not None and len(captions) != len(frames):
        raise InputError(f"captions: there are {len(captions)} for {len(frames)} frames")

    studio = Studio(model)
    cameras = direct(*studio.survey(frames), height, azimuth=azimuth)
    width, band = cameras[0].width, band_height(height)
    columns = min(columns, len(frames))
    top = round(1.4 * band) if title else GUTTER
    pitch = height + (GUTTER if captions is None else band)
    size = (GUTTER + columns * (width + GUTTER), top + math.ceil(len(frames) / columns) * pitch)
    if math.prod(size) > MAX_PIXELS:
        raise InputError(
            f"the filmstrip would be {size[0]} by {size[1]} pixels, past the limit of "
            f"{MAX_PIXELS // 10**6} million; ask for fewer frames or a smaller height"
        )

    sheet = Image.new("RGB", size, PAPER)
    if title:
        write(sheet, _line(title), (0, 0, sheet.width, top))
    for index, (qpos, camera) in enumerate(zip(frames, cameras, strict=True)):
        picture = studio.draw(qpos, camera)
        for marker in markers[index] if markers else ():
            mark(picture, camera, marker)
        row, column = divmod(index, columns)
        x, y = GUTTER + column * (width + GUTTER), top + row * pitch
        sheet.paste(picture, (x, y))
        if captions is not None:
            write(sheet, _line(captions[index]), (x, y + height, width, band))
    return sheet


def check_view(height: int, azimuth: float | None) -> None:
    if not HEIGHTS[0] <= height <= HEIGHTS[1]:
        raise InputError(f"height: must be from {HEIGHTS[0]} to {HEIGHTS[1]} pixels, not {height}")
    if azimuth is not None and not math.isfinite(azimuth):
        raise InputError(f"azimuth: must be a finite number of degrees, not {azimuth}")


def _line(text: str | Line) -> Line:
    return [(text, INK)] if isinstance(text, str) else text
