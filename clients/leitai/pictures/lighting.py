"""The lights of the hall: a key light that casts shadows, a fill, a rim and the glow of the floor.

They turn with the camera, so fighters are lit as well from one side as from another. Colours are
linear, and arrays hold x, y, z or red, green, blue along their first axis.
"""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageFilter

from leitai.pictures.camera import Camera
from leitai.pictures.shapes import Reals, dot, multiply
from leitai.pictures.solids import Solid, look
from leitai_combat.compiled import Ints

HALL = np.array([[0.006], [0.008], [0.014]], np.float32)
GAMMA = 2.2

_KEY = np.array([[0.92], [0.86], [0.77]], np.float32)
_FILL = np.array([[0.17], [0.18], [0.21]], np.float32)
_RIM = np.array([[0.42], [0.5], [0.66]], np.float32)
_SKY = np.array([[0.24], [0.25], [0.28]], np.float32)
_KEY_TURN, _KEY_ELEVATION = math.radians(-28), math.radians(-52)
_SHADOW_PIXELS = 288
_PENUMBRA = 0.035
"""Metres over which a shadow on the floor fades."""


class Lights:
    """The lights as one camera sees them, with the shadows that `solids` cast."""

    def __init__(self, camera: Camera, solids: Sequence[Solid]) -> None:
        centres = np.array([solid.centre for solid in solids] or [camera.target])
        middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
        radius = float(np.linalg.norm(centres - middle, axis=1).max())
        radius += max((float(solid.reach.max()) for solid in solids), default=0) + 4 * _PENUMBRA
        bearing, pixels = camera.azimuth + _KEY_TURN, _SHADOW_PIXELS
        self._lamp = Camera(middle, 10 * radius, bearing, _KEY_ELEVATION, 0.1, pixels, pixels)
        self._texel = 2 * radius / pixels
        self._depth = look(self._lamp, solids).depth
        outline = Image.fromarray(np.isfinite(self._depth).astype(np.uint8) * 255)
        blurred = outline.filter(ImageFilter.GaussianBlur(_PENUMBRA / self._texel))
        self._outline = np.asarray(blurred, np.float32) / 255

        right, down, forward = camera.axes.astype(np.float32)
        self._key = -self._lamp.axes[2].astype(np.float32)
        self._view = -forward
        self._fill = _unit(0.8 * right - forward)
        self._rim = _unit(0.75 * right + 0.7 * forward - 0.5 * down)

    def shade(self, points: Reals, normals: Reals, paint: Reals, gloss: Reals) -> Reals:
        """The colour of surface points, from their own colour and a gloss of 0 to 1."""
        normals = _unit(normals)
        lit = self._reached(points + normals * (2.5 * self._texel))
        key = np.maximum(multiply(self._key, normals) + 0.12, 0) / 1.12 * (0.3 + 0.7 * lit)
        fill = np.maximum(multiply(self._fill, normals), 0)
        rim = np.maximum(multiply(self._rim, normals), 0) * (
            1 - np.abs(multiply(self._view, normals))
        )
        light = _KEY * key + _FILL * fill + _SKY * (0.8 + 0.2 * normals[2])
        glint = np.maximum(multiply(_unit(self._key + self._view), normals), 0.2) ** (
            12 + 36 * gloss
        )
        colour: Reals = paint * light + _RIM * rim * (0.25 + paint)
        colour += glint * lit * (0.04 + 0.3 * gloss)
        return colour

    def shadow(self, points: Reals) -> Reals:
        """How deep in shadow points on the floor are, from 0 to 1."""
        rows, columns, across, down, _ = self._texels(points)
        upper, lower = (
            self._outline[row, columns] * (1 - across) + self._outline[row, columns + 1] * across
            for row in (rows, rows + 1)
        )
        shadow: Reals = upper + (lower - upper) * down
        return shadow

    def _reached(self, points: Reals) -> Reals:
        """The share of the key light that reaches each point."""
        rows, columns, across, down, depth = self._texels(points)
        lit = np.zeros_like(depth)
        for row, row_share in ((rows, 1 - down), (rows + 1, down)):
            for column, share in ((columns, 1 - across), (columns + 1, across)):
                behind = (depth - self._depth[row, column]) / (6 * self._texel)
                lit += row_share * share * (1 - behind.clip(0, 1))
        return lit

    def _texels(self, points: Reals) -> tuple[Ints, Ints, Reals, Reals, Reals]:
        seen = self._lamp.project(points)
        spot = (seen[:2] - 0.5).clip(0, _SHADOW_PIXELS - 1.01)
        whole = np.floor(spot)
        (columns, rows), (across, down) = whole.astype(np.int64), spot - whole
        return rows, columns, across, down, seen[2]


def ramp(values: Reals, start: float, end: float) -> Reals:
    """0 at `start` and 1 at `end`, easing in and out."""
    share = ((values - start) / (end - start)).clip(0, 1)
    eased: Reals = share * share * (3 - 2 * share)
    return eased


def _unit(vectors: Reals) -> Reals:
    unit: Reals = vectors / np.sqrt(dot(vectors, vectors) + 1e-20)
    return unit
