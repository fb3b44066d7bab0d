"""Text over pictures, in the typeface that Pillow carries."""

from collections.abc import Sequence
from typing import TypeAlias

from PIL import Image, ImageDraw, ImageFont

from leitai.render.style import Colour
from leitai_combat.files.names import printable

Line: TypeAlias = Sequence[tuple[str, Colour]]
"""Runs of text, each with its colour."""

_MAX_CHARACTERS = 240


def band_height(picture_height: int) -> int:
    """The height in pixels of a line of text that goes with a picture."""
    return max(round(picture_height / 14), 16)


def write(
    image: Image.Image, line: Line, box: tuple[int, int, int, int], along: float = 0.5
) -> None:
    """Set `line` in `box` (left, top, width, height), in letters small enough to fit.

    It is flush left if `along` is 0, and centred if it is 0.5.
    """
    left, top, width, height = box
    runs = [(_one_line(text), colour) for text, colour in line]
    size = 0.56 * height
    length = ImageFont.load_default(size).getlength("".join(text for text, _ in runs))
    font = ImageFont.load_default(max(size * min(0.94 * width / max(length, 1), 1), 4))
    x = left + along * (width - sum(font.getlength(text) for text, _ in runs))
    pen = ImageDraw.Draw(image)
    for text, colour in runs:
        pen.text((x, top + height / 2), text, colour, font, anchor="lm")
        x += font.getlength(text)


def _one_line(text: str) -> str:
    return " ".join(printable(text[:_MAX_CHARACTERS]).splitlines())
