"""Whether a body's servos can hold its stance, against its weight and its springs."""

from collections.abc import Iterator

import mujoco
import numpy as np
from scipy.optimize import lsq_linear

from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body, solo_model
from leitai_combat.body.kinematics import rotate
from leitai_combat.body.limbs import LENGTH, WIDTH, YAW, X, Y, measure_limbs

MAX_SAG = np.radians(20)
"""By which a spring may pull a joint from the stance."""

_EXACT = 1e3  # the weight of the root's balance, beside that of sparing the joints
_GRIP = 0.04  # the most that a corner pushes sideways, as a share of the body's weight
_CORNERS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])


def holding_shares(body: Body) -> Floats:
    """For each joint, the share of its torque that standing still takes.

    The floor pushes on the corners of the soles in whatever way spares the joints most.
    """
    model = solo_model(body)
    data, jacobians = mujoco.MjData(model), np.empty((2, len(_CORNERS), 3, model.nv))
    data.qpos = body.standing()
    mujoco.mj_forward(model, data)
    for leg, sole, own in zip(body.roles.legs, measure_limbs(body).soles, jacobians, strict=True):
        corners = sole[[X, Y]] + rotate(_CORNERS * sole[[LENGTH, WIDTH]], sole[YAW])
        for corner, jacobian in zip(corners, own, strict=True):
            mujoco.mj_jac(model, data, jacobian, None, np.r_[corner, 0], body.links(leg.foot)[-1])
    limits = np.abs(model.actuator_forcerange).max(axis=1)
    passed = np.abs(model.jnt_actfrcrange[1:]).max(axis=1)
    limits = np.where(model.jnt_actfrclimited[1:], np.minimum(limits, passed), limits)
    weight = data.qfrc_bias[2]
    scales = np.r_[np.full(ROOT_QVEL, _EXACT / weight), 1 / limits.clip(1e-6)]
    load = scales * (data.qfrc_bias - data.qfrc_passive)
    pushes = weight * (scales * jacobians).reshape(-1, model.nv).T
    bounds = np.tile([(-_GRIP, -_GRIP, 0), (_GRIP, _GRIP, 1)], 2 * len(_CORNERS))
    shares: Floats = np.abs(lsq_linear(pushes, load, tuple(bounds), "bvls").fun[ROOT_QVEL:])
    return shares


def holding_faults(body: Body) -> Iterator[str]:
    model = solo_model(body)
    springs, stretch = model.jnt_stiffness[1:], body.guard - model.qpos_spring[ROOT_QPOS:]
    sags = np.abs(stretch) * springs / (springs + model.actuator_gainprm[:, 0]).clip(1e-9)
    for joint, share, sag in zip(body.joints, holding_shares(body), sags, strict=True):
        if sag > MAX_SAG:
            yield (
                f"stance.joints.{joint}: its spring pulls it {np.degrees(sag):.0f}° or more from "
                "there; lower its stiffness, or move its springref"
            )
        elif share > 1:
            yield f"stance.joints.{joint}: holding it takes {share:.1f} times its servo's torque"
