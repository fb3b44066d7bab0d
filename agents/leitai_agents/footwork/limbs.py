"""The legs' geometry, so that a kernel can find the feet without MuJoCo."""

import math
from functools import lru_cache
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body, solo_model
from leitai_combat.jit.kernels import kernel, large_kernel

X, Y, YAW, LENGTH, WIDTH = range(5)


class Limbs(NamedTuple):
    """Points and axes are in the root's frame, with every joint at zero."""

    joints: Ints
    """(2, joints per leg): indices among the body's joints, from the foot up."""
    hinges: Floats
    """(2, joints per leg, 2, 3): the anchor and the axis of each."""
    points: Floats
    """(2, 3, 3): the middle, the toe and the heel of each sole."""
    soles: Floats
    """(2, 5): each sole's `X`, `Y` and `YAW` in the stance, and half its `LENGTH` and `WIDTH`."""
    tilts: Floats
    """(2, 2, joints per leg): leg angles per unit of the ground's gradient, ahead and leftward."""


@lru_cache(maxsize=32)
def measure_limbs(body: Body) -> Limbs:
    model = solo_model(body)
    straight, stance = mujoco.MjData(model), mujoco.MjData(model)
    straight.qpos[:] = np.eye(model.nq)[3]
    stance.qpos = body.standing()
    for data in (straight, stance):
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
    legs = []
    for leg in body.roles.legs:
        own, geom = body.indices(leg.joints), model.geom(leg.foot)
        joints = np.sort(own)[::-1]
        hinges = np.stack([straight.xanchor[1 + joints], straight.xaxis[1 + joints]], axis=1)

        axes = stance.geom_xmat[geom.id].reshape(3, 3)
        half = model.geom_aabb[geom.id, 3:]
        flat_axes = np.argsort(np.abs(axes[2]))[:2]
        width, length = flat_axes[np.argsort(half[flat_axes])]
        middle, along = stance.geom_xpos[geom.id] * [1, 1, 0], axes[:, length] * half[length]
        local = (
            np.array([middle, middle + along, middle - along]) - stance.geom_xpos[geom.id]
        ) @ axes
        points = straight.geom_xpos[geom.id] + local @ straight.geom_xmat[geom.id].reshape(3, 3).T
        sole = [*middle[:2], math.atan2(along[1], along[0]), half[length], half[width]]

        jacobian = np.empty((6, model.nv))
        mujoco.mj_jac(model, stance, jacobian[:3], jacobian[3:], middle, geom.bodyid[0])
        turns = np.array([[0, 0, 0, 0, -1, 0], [0, 0, 0, 1, 0, 0]], float).T
        tilts = np.linalg.lstsq(jacobian[:, ROOT_QVEL + own], turns, rcond=1e-2)[0].T
        legs.append((joints, hinges, points, sole, tilts))
    return Limbs._make(np.array(part, order="C") for part in zip(*legs, strict=True))


@kernel
def _turn(
    axis: tuple[float, float, float], cos: float, x: float, y: float, z: float
) -> tuple[float, float, float]:
    """Rotate a vector by the unit quaternion (`cos`, `axis`)."""
    a, b, c = axis
    u, v, w = 2 * (b * z - c * y), 2 * (c * x - a * z), 2 * (a * y - b * x)
    return x + cos * u + b * w - c * v, y + cos * v + c * u - a * w, z + cos * w + a * v - b * u


@large_kernel
def locate_soles(limbs: Limbs, qpos: Floats, soles: Floats) -> None:
    """Write the middle of each sole, in the world."""
    for leg in range(2):
        x, y, z = limbs.points[leg, 0, 0], limbs.points[leg, 0, 1], limbs.points[leg, 0, 2]
        for index, joint in enumerate(limbs.joints[leg]):
            anchor, axis = limbs.hinges[leg, index, 0], limbs.hinges[leg, index, 1]
            half = qpos[ROOT_QPOS + joint] / 2
            cos, sin = math.cos(half), math.sin(half)
            scaled = (sin * axis[0], sin * axis[1], sin * axis[2])
            x, y, z = _turn(scaled, cos, x - anchor[0], y - anchor[1], z - anchor[2])
            x, y, z = x + anchor[0], y + anchor[1], z + anchor[2]
        x, y, z = _turn((qpos[4], qpos[5], qpos[6]), qpos[3], x, y, z)
        soles[leg, 0], soles[leg, 1], soles[leg, 2] = qpos[0] + x, qpos[1] + y, qpos[2] + z
