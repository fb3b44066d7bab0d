"""Footage as the frames of a moving picture, under a camera that follows the fighters."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from leitai.render.camera import Camera, place_cameras
from leitai.render.footage import SLACK, Footage
from leitai.render.lettering import band_height, write
from leitai.render.renderer import Renderer
from leitai.render.shots import caption, shot_at, title
from leitai.render.style import PictureStyle
from leitai_combat.arrays import Floats

BURST_SECONDS = 0.12
CAPTION_SECONDS = 0.7
PAN_SECONDS = 0.5


def animate(footage: Footage, times: Floats, style: PictureStyle) -> Iterator[Image.Image]:
    """A picture of the style's whole size for each of `times`, which are evenly spaced."""
    theme, renderer = style.theme, Renderer(footage.model, style.theme)
    band = band_height(style.height) if style.labels else 0
    step = times[1] - times[0] if len(times) > 1 else PAN_SECONDS
    cameras: list[Camera] = []
    for uncut in np.split(times, np.searchsorted(times, np.sort(footage.cuts) - SLACK)):
        if len(uncut):
            extents = renderer.extents(map(footage.pose, uncut), map(footage.absent, uncut))
            cameras += place_cameras(
                *extents,
                style,
                ground=renderer.ground,
                smoothing=PAN_SECONDS / step,
                inset=2 * band,
            )

    shots = (shot_at(footage, time, style, max(BURST_SECONDS, step)) for time in times)
    for time, view in zip(times, renderer.draw_all(shots, cameras), strict=True):
        picture = Image.new("RGB", (view.width, style.height), theme.paper)
        picture.paste(view, (0, band))
        if style.labels:
            words, foot = caption(footage, time, theme, CAPTION_SECONDS), style.height - band
            side = min(3 * band, view.width // 4)
            write(picture, title(footage, time, theme), (0, 0, view.width, band))
            write(picture, words[:1], (0, foot, side, band))
            write(picture, words[1:], (side, foot, view.width - 2 * side, band))
        yield picture
