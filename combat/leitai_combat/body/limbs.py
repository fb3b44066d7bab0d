"""The legs' geometry: their hinges, and the size and the place of each sole."""

import math
from functools import lru_cache
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import Body, solo_model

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
        joints, geom = np.sort(body.indices(leg.joints))[::-1], model.geom(leg.foot)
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
        legs.append((joints, hinges, points, sole))
    return Limbs._make(np.array(part, order="C") for part in zip(*legs, strict=True))
