"""Text and markers over pictures, in the typeface that Pillow carries."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from leitai.pictures.camera import Camera

Colour: TypeAlias = tuple[int, int, int]
Line: TypeAlias = Sequence[tuple[str, Colour]]
"""Runs of text, each with its colour."""

PAPER: Colour = (12, 14, 19)
INK: Colour = (232, 234, 240)
FAINT: Colour = (150, 156, 170)
HIT: Colour = (255, 200, 60)
BLOCK: Colour = (110, 215, 255)

_MAX_CHARACTERS = 120


class Marker(NamedTuple):
    """A burst drawn around a point of the world."""

    position: tuple[float, float, float]
    colour: Colour


def band_height(picture_height: int) -> int:
    """The height in pixels of a line of text that goes with a picture."""
    return max(round(picture_height / 14), 16)


def write(image: Image.Image, line: Line, box: tuple[int, int, int, int]) -> None:
    """Centre `line` in `box` (left, top, width, height), in letters small enough to fit."""
    left, top, width, height = box
    runs = [(_printable(text), colour) for text, colour in line]
    size = 0.56 * height
    length = ImageFont.load_default(size).getlength("".join(text for text, _ in runs))
    font = ImageFont.load_default(max(size * min(0.94 * width / max(length, 1), 1), 4))
    x = left + (width - sum(font.getlength(text) for text, _ in runs)) / 2
    pen = ImageDraw.Draw(image)
    for text, colour in runs:
        pen.text((x, top + height / 2), text, colour, font, anchor="lm")
        x += font.getlength(text)


def mark(image: Image.Image, camera: Camera, marker: Marker) -> None:
    """Draw short rays around the marker's point, leaving the contact itself in view."""
    if not (np.abs(marker.position - camera.target) < camera.distance / 2).all():
        return
    column, row, _ = camera.project(np.array(marker.position)[:, None])[:, 0]
    radius, fine = max(round(0.17 * camera.focal / camera.distance), 6), 4
    stencil = Image.new("L", (2 * radius * fine,) * 2)
    pen = ImageDraw.Draw(stencil)
    for ray, angle in enumerate(np.arange(12) * np.pi / 6):
        tip = 0.8 if ray % 2 else 1.0
        corners = np.array([0.55, tip, 0.55]) * np.exp(1j * (angle + np.array([-0.1, 0, 0.1])))
        pen.polygon([(z.real, z.imag) for z in (corners + 1 + 1j) * radius * fine], 255)
    image.paste(marker.colour, (round(column) - radius, round(row) - radius), stencil.reduce(fine))


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text[:_MAX_CHARACTERS])
