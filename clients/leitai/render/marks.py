"""What is drawn over a view to point things out: bursts at blows, and the trails of hands."""

import itertools
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from leitai.render.camera import Camera
from leitai.render.style import Colour
from leitai_combat.arrays import Bools, Floats

BURST_RADIUS = 0.17
TRAIL_WIDTH = 0.026
"""Metres, at the new end. A trail tapers to a quarter of that."""
HIDDEN = 0.3
"""The opacity of a trail where a fighter is in front of it."""

_FINE = 4  # Pillow does not smooth edges, so shapes are drawn this much larger and reduced


class Burst(NamedTuple):
    position: tuple[float, float, float]
    colour: Colour


class Trail(NamedTuple):
    points: Floats
    """(n, 3), the oldest first."""
    colour: Colour


def draw_burst(image: Image.Image, camera: Camera, burst: Burst) -> None:
    """Draw short rays around a point, leaving the contact itself in view."""
    if not (np.abs(burst.position - camera.target) < camera.distance / 2).all():
        return
    column, row, _ = camera.project(np.array(burst.position))
    radius = max(round(BURST_RADIUS * camera.focal / camera.distance), 6)
    stencil = Image.new("L", (2 * radius * _FINE,) * 2)
    pen = ImageDraw.Draw(stencil)
    for ray, angle in enumerate(np.arange(12) * np.pi / 6):
        tip = 0.8 if ray % 2 else 1.0
        corners = np.array([0.55, tip, 0.55]) * np.exp(1j * (angle + np.array([-0.1, 0, 0.1])))
        pen.polygon([(z.real, z.imag) for z in (corners + 1 + 1j) * radius * _FINE], 255)
    image.paste(burst.colour, (round(column) - radius, round(row) - radius), stencil.reduce(_FINE))


def draw_trail(image: Image.Image, camera: Camera, trail: Trail, hidden: Bools) -> None:
    """Draw a line that thins and fades with age, and is faint at its `hidden` points."""
    widest = max(TRAIL_WIDTH * camera.focal / camera.distance, 2)
    spots = camera.project(trail.points)[:, :2].clip(-widest, np.add(image.size, widest))
    low, high = np.floor(spots.min(axis=0) - widest), np.ceil(spots.max(axis=0) + widest)
    stencil = Image.new("L", tuple(((high - low) * _FINE).astype(int).tolist()))
    pen = ImageDraw.Draw(stencil)
    steps = list(itertools.pairwise(map(tuple, ((spots - low) * _FINE).tolist())))
    for index in np.argsort(~hidden[1:], kind="stable"):
        start, end = steps[index]
        youth = (index + 1) / len(steps)
        level = round(255 * (0.45 + 0.55 * youth) * (HIDDEN if hidden[index + 1] else 1))
        thickness = widest * _FINE * (0.25 + 0.75 * youth)
        pen.line((start, end), level, round(thickness))
        pen.circle(end, thickness / 2 - 0.5, level)
    image.paste(trail.colour, tuple(low.astype(int).tolist()), stencil.reduce(_FINE))
