"""Where rays first meet MuJoCo's primitive shapes, in the shape's own frame.

Rays are `start + t * step`, with x, y and z along the first axis of both arrays, and `size` is the
geom's. Each function returns `t`, infinite for a miss, and an outward normal of any length. The
entry point is returned even when it lies behind `start`.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import mujoco
import numpy as np
from numpy.typing import NDArray

Reals: TypeAlias = NDArray[np.floating[Any]]
"""Single precision in practice, which NumPy's type stubs lose track of in arithmetic."""
Meeting: TypeAlias = tuple[Reals, Reals]

_TINY = np.float32(1e-12)
_MISS = np.float32(np.inf)


def dot(a: Reals, b: Reals) -> Reals:
    """The dot product along the first axis."""
    product: Reals = np.einsum("i...,i...->...", a, b)
    return product


def multiply(matrix: Reals, vectors: Reals) -> Reals:
    """`matrix @ vectors` in single precision, without the BLAS threads that would only spin."""
    rows = "ij" if matrix.ndim == 2 else "j"
    product: Reals = np.einsum(f"{rows},j...->{rows[:-1]}...", matrix.astype(np.float32), vectors)
    return product


def sphere(start: Reals, step: Reals, size: Reals) -> Meeting:
    t, _ = _through_ball(start, step, size[0])
    return t, _reached(start, step, t)


def ellipsoid(start: Reals, step: Reals, size: Reals) -> Meeting:
    shrink = 1 / size[:, None, None]
    t, normal = sphere(start * shrink, step * shrink, np.ones(1, np.float32))
    return t, normal * shrink


def capsule(start: Reals, step: Reals, size: Reals) -> Meeting:
    """A ray meets a capsule on the ball that is nearest to where it enters the endless tube."""
    t, _ = _through_ball(start[:2], step[:2], size[0])
    shifted = start.copy()
    shifted[2] -= np.clip(_reached(start[2], step[2], t), -size[1], size[1])
    return sphere(shifted, step, size)


def cylinder(start: Reals, step: Reals, size: Reals) -> Meeting:
    into_tube, out_of_tube = _through_ball(start[:2], step[:2], size[0])
    into_slab, out_of_slab = _through_slab(start[2], step[2], size[1])
    t = np.maximum(into_tube, into_slab)
    t[t > np.minimum(out_of_tube, out_of_slab)] = _MISS
    normal = _reached(start, step, t)
    on_side = into_tube > into_slab
    normal[:2] *= on_side
    normal[2] *= ~on_side
    return t, normal


def box(start: Reals, step: Reals, size: Reals) -> Meeting:
    into, out = _through_slab(start, step, size[:, None, None])
    t = into.max(axis=0)
    normal = -np.sign(step) * (into == t)
    t[t > out.min(axis=0)] = _MISS
    return t, normal


SHAPES: dict[int, Callable[[Reals, Reals, Reals], Meeting]] = {
    int(mujoco.mjtGeom.mjGEOM_SPHERE): sphere,
    int(mujoco.mjtGeom.mjGEOM_ELLIPSOID): ellipsoid,
    int(mujoco.mjtGeom.mjGEOM_CAPSULE): capsule,
    int(mujoco.mjtGeom.mjGEOM_CYLINDER): cylinder,
    int(mujoco.mjtGeom.mjGEOM_BOX): box,
}


def _reached(start: Reals, step: Reals, t: Reals) -> Reals:
    return start + np.where(t < _MISS, t, np.float32(0)) * step


def _through_ball(start: Reals, step: Reals, radius: Reals) -> tuple[Reals, Reals]:
    """The `t` of entry and of exit for a ball in two or three dimensions."""
    pace = dot(step, step) + _TINY
    closest = -dot(start, step) / pace
    offset = start + closest * step
    inside = radius * radius - dot(offset, offset)
    half = np.sqrt(np.maximum(inside, 0) / pace)
    return np.where(inside >= 0, closest - half, _MISS), closest + half


def _through_slab(start: Reals, step: Reals, half: Reals) -> tuple[Reals, Reals]:
    rate = 1 / np.where(step == 0, _TINY, step)
    middle, reach = -start * rate, half * np.abs(rate)
    return middle - reach, middle + reach
