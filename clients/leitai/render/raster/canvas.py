"""Painting solids on a canvas of (rows, columns, 3) in linear light, and making a picture of it."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from leitai.render.raster.floor import Backdrop
from leitai.render.raster.lens import Lens, ray
from leitai.render.raster.lighting import Lights, shade
from leitai.render.raster.solids import GAMMA, NOTHING, SAMPLES, Visibility, normal_seen
from leitai.render.raster.vectors import Vector, along, clip, into, minus, mix, ramp, scaled, vector
from leitai_combat.arrays import Floats, Record
from leitai_combat.jit.kernels import inline, kernel

FADE = (-0.7, -0.2)
"""Metres beyond the middle of the action at which fittings start to show, and are whole."""

_LEVELS = (np.linspace(0, 1, 2**16) ** (1 / GAMMA) * 255).round().astype(np.uint8)


@inline
def _is_buried(point: Vector, planes: Record) -> bool:
    buried = False
    for plane in planes:
        buried |= into(plane["turn"], minus(point, vector(plane["centre"])))[2] < 0
    return buried


@inline
def _faded(colour: Vector, point: Vector, lens: Lens, backdrop: Backdrop) -> tuple[Vector, float]:
    """A fitting's colour and opacity: clear on the camera's side, and hazy far behind."""
    past = (point[0] - backdrop.spot[0]) * lens.forward[0] + (
        point[1] - backdrop.spot[1]
    ) * lens.forward[1]
    hazy = mix(scaled(colour, 0.75), backdrop.colour, 0.67 * ramp(past, 0.0, 4.0))
    return hazy, ramp(past, FADE[0], FADE[1])


@kernel
def paint_solids(
    canvas: Floats,
    lens: Lens,
    solids: Record,
    visibility: Visibility,
    planes: Record,
    backdrop: Backdrop,
    lights: Lights,
    fading: bool,
) -> None:
    """Paint the visible solids above `planes`. There are `SAMPLES` rays across a pixel."""
    for row in range(canvas.shape[0]):
        for column in range(canvas.shape[1]):
            pixel, shaded, colour, opacity = canvas[row, column], NOTHING, backdrop.colour, 1.0
            under = vector(pixel)
            for sample in range(SAMPLES**2):
                down, across = (
                    SAMPLES * row + sample // SAMPLES,
                    SAMPLES * column + sample % SAMPLES,
                )
                index = visibility.solid[down, across]
                if index == NOTHING:
                    continue
                point = along(lens.eye, ray(lens, down, across), visibility.depth[down, across])
                if _is_buried(point, planes):
                    continue
                if index != shaded:
                    normal = normal_seen(solids[index], point, visibility, down, across)
                    shaded, colour = index, shade(lights, solids[index], point, normal)
                    if fading:
                        colour, opacity = _faded(colour, point, lens, backdrop)
                share = opacity / SAMPLES**2
                pixel[0], pixel[1], pixel[2] = along(vector(pixel), minus(colour, under), share)


def to_image(canvas: Floats) -> Image.Image:
    pixels = np.empty(canvas.shape, np.uint8)
    _look_up(canvas.reshape(-1), _LEVELS, pixels.reshape(-1))
    return Image.fromarray(pixels)


@kernel
def _look_up(light: Floats, levels: NDArray[np.uint8], pixels: NDArray[np.uint8]) -> None:
    for index in range(len(light)):
        pixels[index] = levels[int(clip(light[index], 0.0, 1.0) * (len(levels) - 1) + 0.5)]
