"""Filmstrips: the poses of a motion side by side."""

import math
from collections.abc import Sequence

import mujoco
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from leitai.render.camera import place_cameras
from leitai.render.lettering import Line, band_height, write
from leitai.render.renderer import Renderer
from leitai.render.shots import Shot
from leitai.render.style import PictureStyle, check_count
from leitai_combat.errors import InputError
from leitai_combat.records.replay_scene import check_poses

FRAMES = (1, 120)
MAX_PIXELS = 50_000_000
GUTTER = 4


def filmstrip(
    model: mujoco.MjModel,
    qpos_frames: ArrayLike,
    captions: Sequence[str] | None = None,
    *,
    columns: int = 6,
    height: int = 420,
    azimuth: float | None = None,
) -> Image.Image:
    """Draw (frames, nq) poses of `model` in rows of `columns`, each `height` pixels high.

    `azimuth` is the direction in which the camera looks, in degrees from +x towards +y. Without
    it, fighters are seen side-on.
    """
    frames, style = np.asarray(qpos_frames, dtype=np.float64), PictureStyle(height, azimuth=azimuth)
    check_poses(model, frames)
    lines = None if captions is None else [[(words, style.theme.ink)] for words in captions]
    return lay_out(model, [Shot(qpos) for qpos in frames], style, columns, lines)


def lay_out(
    model: mujoco.MjModel,
    shots: Sequence[Shot],
    style: PictureStyle,
    columns: int,
    captions: Sequence[Line] | None = None,
    title: Line = (),
) -> Image.Image:
    """Draw `shots` at one scale in rows of `columns`, each over its caption."""
    check_count("frames", len(shots), FRAMES)
    check_count("columns", columns, FRAMES)
    if captions is not None and len(captions) != len(shots):
        raise InputError(f"captions: there are {len(captions)} for {len(shots)} frames")

    renderer = Renderer(model, style.theme)
    extents = renderer.extents([shot.qpos for shot in shots], [shot.absent for shot in shots])
    cameras = place_cameras(*extents, style, ground=renderer.ground)
    width, height, band = cameras[0].width, style.height, band_height(style.height)
    columns = min(columns, len(shots))
    top = round(1.4 * band) if title else GUTTER
    pitch = height + (GUTTER if captions is None else band)
    size = (GUTTER + columns * (width + GUTTER), top + math.ceil(len(shots) / columns) * pitch)
    if math.prod(size) > MAX_PIXELS:
        raise InputError(
            f"the filmstrip would be {size[0]} by {size[1]} pixels, past the limit of "
            f"{MAX_PIXELS // 10**6} million; ask for fewer frames or a smaller size"
        )

    sheet = Image.new("RGB", size, style.theme.paper)
    if title:
        write(sheet, title, (0, 0, sheet.width, top))
    for index, picture in enumerate(renderer.draw_all(shots, cameras)):
        row, column = divmod(index, columns)
        x, y = GUTTER + column * (width + GUTTER), top + row * pitch
        sheet.paste(picture, (x, y))
        if captions is not None:
            write(sheet, captions[index], (x, y + height, width, band))
    return sheet
