"""Vectors and colours as tuples of three numbers, which kernels keep in registers."""

import math
from typing import TypeAlias

from leitai_combat.arrays import Floats
from leitai_combat.jit.kernels import inline

Vector: TypeAlias = tuple[float, float, float]


@inline
def vector(array: Floats) -> Vector:
    return array[0], array[1], array[2]


@inline
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def along(start: Vector, step: Vector, t: float) -> Vector:
    """`start + t * step`."""
    return start[0] + t * step[0], start[1] + t * step[1], start[2] + t * step[2]


@inline
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def product(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inline
def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inline
def inverse(a: Vector) -> Vector:
    return 1 / a[0], 1 / a[1], 1 / a[2]


@inline
def unit(a: Vector) -> Vector:
    return scaled(a, 1 / math.sqrt(dot(a, a) + 1e-30))


@inline
def mix(a: Vector, b: Vector, share: float) -> Vector:
    """`a` at a share of 0, and `b` at 1."""
    return along(a, minus(b, a), share)


@inline
def into(turn: Floats, a: Vector) -> Vector:
    """From the world into the frame whose axes are the columns of `turn`."""
    return (
        turn[0, 0] * a[0] + turn[1, 0] * a[1] + turn[2, 0] * a[2],
        turn[0, 1] * a[0] + turn[1, 1] * a[1] + turn[2, 1] * a[2],
        turn[0, 2] * a[0] + turn[1, 2] * a[1] + turn[2, 2] * a[2],
    )


@inline
def out_of(turn: Floats, a: Vector) -> Vector:
    return dot(vector(turn[0]), a), dot(vector(turn[1]), a), dot(vector(turn[2]), a)


@inline
def clip(value: float, low: float, high: float) -> float:
    """`low` for a value that is not a number, so that the result is always safe as an index."""
    return min(value, high) if value > low else low


@inline
def ramp(value: float, start: float, end: float) -> float:
    """0 at `start` and 1 at `end`, easing in and out."""
    share = clip((value - start) / (end - start), 0.0, 1.0)
    return share * share * (3 - 2 * share)
