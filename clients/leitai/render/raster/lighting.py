"""The scene's lights: a key light that casts shadows, a fill, a rim and the glow of the floor.

They turn with the camera, so fighters are lit as well from one side as from another. Colours are
in linear light.
"""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from leitai.render.camera import Camera
from leitai.render.raster.lens import Lens, project
from leitai.render.raster.solids import NOTHING, cast_rays
from leitai.render.raster.vectors import (
    Vector,
    along,
    clip,
    dot,
    minus,
    product,
    scaled,
    unit,
    vector,
)
from leitai_combat.arrays import Floats, Record, Singles
from leitai_combat.jit.kernels import inline

_KEY, _FILL, _RIM = (0.92, 0.86, 0.77), (0.17, 0.18, 0.21), (0.42, 0.5, 0.66)
_SKY, _WHITE = (0.24, 0.25, 0.28), (1.0, 1.0, 1.0)
_KEY_TURN, _KEY_ELEVATION = math.radians(-28), math.radians(-52)
_SHADOW_PIXELS = 288
_PENUMBRA = 0.04
"""Metres over which a shadow on the floor fades."""


class Lights(NamedTuple):
    lamp: Lens
    """The key light, as a camera."""
    texel: float
    """Metres to each of the lamp's pixels."""
    depth: Singles
    """How far the lamp sees in each."""
    outline: Singles
    """How much of each is in shadow, blurred."""
    # Unit vectors towards each light and the camera:
    key: Vector
    fill: Vector
    rim: Vector
    camera: Vector


def place_lights(camera: Camera, solids: Record, facets: Floats) -> Lights:
    """The lights as one camera sees them, with the shadows that `solids` cast."""
    centres = solids["centre"] if len(solids) else camera.target[None]
    middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
    radius = float(np.linalg.norm(centres - middle, axis=1).max() + solids["reach"].max(initial=0))
    radius += 4 * _PENUMBRA
    bearing, pixels = camera.azimuth + _KEY_TURN, _SHADOW_PIXELS
    lamp = Camera(
        target=middle,
        distance=10 * radius,
        azimuth=bearing,
        elevation=_KEY_ELEVATION,
        spread=0.1,
        width=pixels,
        height=pixels,
    )
    visibility, texel = cast_rays(lamp, solids, facets=facets), 2 * radius / pixels
    sharp = Image.fromarray((visibility.solid != NOTHING).astype(np.uint8) * 255)
    outline = np.asarray(sharp.filter(ImageFilter.GaussianBlur(_PENUMBRA / texel)), np.float32)
    right, down, forward = camera.axes
    ways = (
        -lamp.axes[2],
        0.8 * right - forward,
        0.75 * right + 0.7 * forward - 0.5 * down,
        -forward,
    )
    key, fill, rim, view = (tuple((way / np.linalg.norm(way)).tolist()) for way in ways)
    return Lights(
        lamp=lamp.lens,
        texel=texel,
        depth=visibility.depth,
        outline=outline / np.float32(255),
        key=key,
        fill=fill,
        rim=rim,
        camera=view,
    )


@inline
def _texel(lights: Lights, point: Vector) -> tuple[int, int, float, float, float]:
    """The first of four lamp pixels around a point, the point's way past it, and its depth."""
    row, column, depth = project(lights.lamp, point)
    last = _SHADOW_PIXELS - 1.01
    row, column = clip(row - 0.5, 0.0, last), clip(column - 0.5, 0.0, last)
    return int(row), int(column), row - int(row), column - int(column), depth


@inline
def may_shadow(lights: Lights, point: Vector) -> bool:
    """Whether a point is in the lamp's view, or nearly."""
    offset = minus(point, lights.lamp.eye)
    aside = max(abs(dot(offset, lights.lamp.right)), abs(dot(offset, lights.lamp.down)))
    return aside < 0.6 * _SHADOW_PIXELS * lights.texel


@inline
def shadow(lights: Lights, point: Vector) -> float:
    """How deep in shadow a point on the floor is, from 0 to 1."""
    row, column, down, across, _ = _texel(lights, point)
    outline = lights.outline
    upper = outline[row, column] * (1 - across) + outline[row, column + 1] * across
    lower = outline[row + 1, column] * (1 - across) + outline[row + 1, column + 1] * across
    return float(upper + (lower - upper) * down)


@inline
def _reached(lights: Lights, point: Vector) -> float:
    """The share of the key light that reaches a point."""
    row, column, down, across, depth = _texel(lights, point)
    lit, softness = 0.0, 1 / (6 * lights.texel)
    for below in range(2):
        for beside in range(2):
            share = (down if below else 1 - down) * (across if beside else 1 - across)
            behind = (depth - lights.depth[row + below, column + beside]) * softness
            lit += share * (1 - clip(behind, 0.0, 1.0))
    return lit


@inline
def shade(lights: Lights, solid: Record, point: Vector, normal: Vector) -> Vector:
    """The colour of a point on a solid's surface."""
    paint, gloss = vector(solid["paint"]), solid["gloss"]
    lit = _reached(lights, along(point, normal, 2.5 * lights.texel))
    key = max(dot(lights.key, normal) + 0.12, 0.0) / 1.12 * (0.3 + 0.7 * lit)
    fill = max(dot(lights.fill, normal), 0.0)
    rim = max(dot(lights.rim, normal), 0.0) * (1 - abs(dot(lights.camera, normal)))
    halfway = unit(along(lights.key, lights.camera, 1.0))
    glint = max(dot(halfway, normal), 0.2) ** (12 + 36 * gloss) * lit * (0.04 + 0.3 * gloss)
    light = along(along(scaled(_SKY, 0.8 + 0.2 * normal[2]), _KEY, key), _FILL, fill)
    colour = along(product(paint, light), product(_RIM, along(paint, _WHITE, 0.25)), rim)
    return along(colour, _WHITE, glint)
