"""Where rays first meet MuJoCo's primitive shapes, in the shape's own frame.

A ray is `start + t * step`, and `size` is the geom's.
"""

import math

import mujoco

from leitai.render.raster.vectors import Vector, along, clip, dot, inverse, product
from leitai_combat.jit.kernels import inline

SPHERE = int(mujoco.mjtGeom.mjGEOM_SPHERE)
ELLIPSOID = int(mujoco.mjtGeom.mjGEOM_ELLIPSOID)
CAPSULE = int(mujoco.mjtGeom.mjGEOM_CAPSULE)
CYLINDER = int(mujoco.mjtGeom.mjGEOM_CYLINDER)
BOX = int(mujoco.mjtGeom.mjGEOM_BOX)
SHAPES = (SPHERE, ELLIPSOID, CAPSULE, CYLINDER, BOX)

_TINY = 1e-18


@inline
def _flat(a: Vector) -> Vector:
    return a[0], a[1], 0.0


@inline
def _off_axis(point: Vector, half: float, height: float) -> Vector:
    """`point`, from the place on a capsule's axis that is nearest to `height`."""
    return point[0], point[1], point[2] - clip(height, -half, half)


@inline
def _through_ball(start: Vector, step: Vector, radius: float) -> tuple[float, float]:
    """The `t` of entry and of exit. With flat vectors, the ball is an endless tube."""
    pace, lead = dot(step, step) + _TINY, dot(start, step)
    inside = lead * lead - pace * (dot(start, start) - radius * radius)
    if inside < 0:
        return math.inf, -math.inf
    half = math.sqrt(inside)
    return (-lead - half) / pace, (-lead + half) / pace


@inline
def _through_slab(start: float, step: float, half: float) -> tuple[float, float]:
    rate = 1 / (step if step else _TINY)
    return -start * rate - half * abs(rate), -start * rate + half * abs(rate)


@inline
def entry(shape: int, size: Vector, start: Vector, step: Vector) -> float:
    """The `t` at which the ray enters, even behind `start`; infinite for a miss."""
    if shape == ELLIPSOID:
        return _through_ball(product(start, inverse(size)), product(step, inverse(size)), 1.0)[0]
    if shape == SPHERE:
        return _through_ball(start, step, size[0])[0]
    if shape == BOX:
        x, y = _through_slab(start[0], step[0], size[0]), _through_slab(start[1], step[1], size[1])
        z = _through_slab(start[2], step[2], size[2])
        t = max(x[0], y[0], z[0])
        return t if t <= min(x[1], y[1], z[1]) else math.inf
    t, out = _through_ball(_flat(start), _flat(step), size[0])
    if t == math.inf:
        return t
    if shape == CAPSULE:  # it is met on the ball nearest to where the ray enters its tube
        shifted = _off_axis(start, size[1], along(start, step, t)[2])
        return _through_ball(shifted, step, size[0])[0]
    z = _through_slab(start[2], step[2], size[1])
    return max(t, z[0]) if max(t, z[0]) <= min(out, z[1]) else math.inf


@inline
def outward(shape: int, size: Vector, point: Vector) -> Vector:
    """The normal, of any length, at a point on the surface."""
    if shape == ELLIPSOID:
        return product(point, inverse(product(size, size)))
    if shape == SPHERE:
        return point
    if shape == CAPSULE:
        return _off_axis(point, size[1], point[2])
    if shape == CYLINDER:
        on_side = math.hypot(point[0], point[1]) - size[0] > abs(point[2]) - size[1]
        return _flat(point) if on_side else (0.0, 0.0, point[2])
    x, y, z = abs(point[0]) - size[0], abs(point[1]) - size[1], abs(point[2]) - size[2]
    face = max(x, y, z)
    return point[0] * (x == face), point[1] * (y == face), point[2] * (z == face)
