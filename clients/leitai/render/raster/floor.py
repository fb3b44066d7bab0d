"""The floor and any ground on it: a pool of light, faint lines, and the fighters' shadows."""

import math
from typing import NamedTuple

from leitai.render.raster.lens import Lens, ray, seen_from
from leitai.render.raster.lighting import Lights, may_shadow, shadow
from leitai.render.raster.solids import NOTHING, SAMPLES, Visibility, normal_at
from leitai.render.raster.vectors import (
    Vector,
    along,
    clip,
    dot,
    into,
    inverse,
    minus,
    mix,
    product,
    ramp,
    scaled,
    vector,
)
from leitai_combat.arrays import Floats, Record
from leitai_combat.jit.kernels import inline, kernel

APRON = 0.3
"""Metres of lit floor outside the ring."""
GRID = 0.5
"""Metres between the faint lines on the floor, which show how feet move."""
LOW = 0.2
"""Metres above the floor within which a solid darkens it."""

_NEAR = 0.35  # metres from a low solid past which the floor is as bright as ever
_STEEP = 0.7  # the upward part of a normal, below which a face is the side of a step
_EDGE_WIDTH = 0.012  # metres


class Backdrop(NamedTuple):
    colour: Vector
    floor: float
    """How far the lit floor stands out from that colour."""
    spot: tuple[float, float]
    """The middle of the pool of light."""
    spread: float
    """The size of the pool, which is 1 around two fighters in range."""
    ring: tuple[float, float, float, float]
    """The ring's least x and y and its greatest; infinite if there is none."""


@inline
def _cover(inside: float, blur: float) -> float:
    """The share of a pixel that lies within an edge, when its middle is `inside` it."""
    return clip(inside / blur + 0.5, 0.0, 1.0)


@inline
def _line(place: float, blur: float) -> float:
    off_line = abs(place - GRID * math.floor(place / GRID + 0.5))
    return min(_cover(0.004 - off_line, blur), 0.008 / blur)


@inline
def _pool(backdrop: Backdrop, point: Vector, blur_x: float, blur_y: float) -> float:
    """The light on the floor: brightest under the action, and none outside the ring."""
    x, y, _ = point
    distance = (
        math.sqrt((x - backdrop.spot[0]) ** 2 + (y - backdrop.spot[1]) ** 2) / backdrop.spread
    )
    west, south, east, north = backdrop.ring
    if east == math.inf:
        return 0.8 * ramp(distance, 4.5, 0.5) ** 2
    inside = _cover(min(x - west, east - x) + APRON, blur_x)
    inside *= _cover(min(y - south, north - y) + APRON, blur_y)
    return (0.22 + 0.62 * ramp(distance, 3.6, 0.3)) * inside


@inline
def _openness(point: Vector, low: Record) -> float:
    """Darken the floor close under low solids, which tells a planted foot from a lifted one."""
    openness = 1.0
    for solid in low:
        offset = minus(point, vector(solid["centre"]))
        if dot(offset, offset) < _NEAR**2:
            reach = along(vector(solid["reach"]), (1.0, 1.0, 1.0), 0.03)
            local = product(into(solid["turn"], offset), inverse(reach))
            fade = 1 - dot(offset, offset) / _NEAR**2
            openness *= 1 - 0.5 * fade / (1 + dot(local, local) ** 2)
    return openness


@kernel
def paint_plane(
    canvas: Floats, lens: Lens, plane: Record, backdrop: Backdrop, lights: Lights, low: Record
) -> None:
    """Paint a plane over (rows, columns, 3). The `low` solids are those within `LOW` of it."""
    local, size = seen_from(lens, vector(plane["centre"]), plane["turn"]), plane["size"]
    lit = mix(backdrop.colour, vector(plane["paint"]), backdrop.floor)
    for row in range(canvas.shape[0] if local.eye[2] > 0 else 0):
        for column in range(canvas.shape[1]):
            step = ray(local, row, column)
            if step[2] > -1e-3:
                continue
            depth = -local.eye[2] / step[2]
            x, y, _ = along(local.eye, step, depth)
            point = along(lens.eye, ray(lens, row, column), depth)

            # A pixel's footprint on the plane, along each of the plane's axes, blurs what is drawn.
            across = along(local.right, step, -local.right[2] / step[2])
            onward = along(local.down, step, -local.down[2] / step[2])
            blur_x = depth * lens.pitch * (abs(across[0]) + abs(onward[0])) + 1e-6
            blur_y = depth * lens.pitch * (abs(across[1]) + abs(onward[1])) + 1e-6
            pool = _pool(backdrop, point, blur_x, blur_y)
            if not pool:
                continue
            cover = _cover(size[0] - abs(x), blur_x) if size[0] else 1.0
            cover *= _cover(size[1] - abs(y), blur_y) if size[1] else 1.0

            light = 1 - 0.16 * max(_line(x, blur_x), _line(y, blur_y))
            if may_shadow(lights, point):
                light *= (1 - 0.5 * shadow(lights, point)) * _openness(point, low)
            colour = scaled(mix(backdrop.colour, lit, pool), 1 + (light - 1) * min(5 * pool, 1.0))
            pixel = canvas[row, column]
            pixel[0], pixel[1], pixel[2] = mix(vector(pixel), colour, cover)


@inline
def _ground_colour(
    solid: Record, point: Vector, blur: float, backdrop: Backdrop, lights: Lights, low: Record
) -> Vector:
    """Lit like the floor, but darker where it turns from the key light, and taped at its edges."""
    normal = normal_at(solid, point)
    distance = (
        math.hypot(point[0] - backdrop.spot[0], point[1] - backdrop.spot[1]) / backdrop.spread
    )
    lit = mix(backdrop.colour, vector(solid["paint"]), backdrop.floor)
    colour = mix(backdrop.colour, lit, 0.3 + 0.6 * ramp(distance, 3.6, 0.3))
    facing = max(dot(lights.key, normal), 0.0) / lights.key[2]
    if normal[2] < _STEEP:
        return scaled(colour, 0.2 + 0.3 * facing)
    x, y, _ = into(solid["turn"], minus(point, vector(solid["centre"])))
    inside = min(solid["reach"][0] - abs(x), solid["reach"][1] - abs(y))
    light = facing * (1 + 0.5 * _cover(_EDGE_WIDTH - inside, blur))
    if may_shadow(lights, point):
        light *= (1 - 0.5 * shadow(lights, point)) * _openness(point, low)
    return scaled(colour, light)


@kernel
def paint_ground(
    canvas: Floats,
    lens: Lens,
    solids: Record,
    visibility: Visibility,
    backdrop: Backdrop,
    lights: Lights,
    low: Record,
) -> None:
    """Paint the visible solids above the floor. There are `SAMPLES` rays across a pixel."""
    for row in range(canvas.shape[0]):
        for column in range(canvas.shape[1]):
            pixel = canvas[row, column]
            under = vector(pixel)
            for sample in range(SAMPLES**2):
                down = SAMPLES * row + sample // SAMPLES
                across = SAMPLES * column + sample % SAMPLES
                index, depth = visibility.solid[down, across], visibility.depth[down, across]
                if index == NOTHING:
                    continue
                point = along(lens.eye, ray(lens, down, across), depth)
                if point[2] < 0:
                    continue
                blur = 4 * depth * lens.pitch
                colour = _ground_colour(solids[index], point, blur, backdrop, lights, low)
                share = 1 / SAMPLES**2
                pixel[0], pixel[1], pixel[2] = along(vector(pixel), minus(colour, under), share)
