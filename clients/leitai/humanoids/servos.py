"""A position servo for each hinge: as quick as the boxer's, within the file's own torque."""

from typing import NamedTuple

import mujoco
import numpy as np

from leitai.humanoids.anatomy import Anatomy
from leitai.humanoids.segments import SegmentJoint
from leitai_combat.body.body import ROOT_QVEL, Body, solo_model

_GRAVITY = 9.81
_STIFFEST = 10.0  # a servo reaches its torque at no less than the inverse of this, in radians
_SOFTEST = 1.0  # and at no more than the inverse of this, or a punch would fold a light wrist
_SLOWEST = 5.0  # rad/s that its torque must keep up against its damping
_MOST_TORQUE, _MOST_GAIN, _MOST_DAMPING = 2000.0, 10_000.0, 500.0


class Servo(NamedTuple):
    gain: float
    damping: float
    torque: float
    armature: float


class _Kind(NamedTuple):
    """Measured on the boxer, in units of its weight, its hips' height and gravity."""

    frequency: float
    """At which the servo would swing what it moves. A leg moves the whole body."""
    lag: float
    """Its damping over its gain."""
    torque: float


_TRUNK = _Kind(frequency=5.0, lag=0.13, torque=0.3)
_NECK = _Kind(frequency=7.5, lag=0.11, torque=0.06)
_ARM = _Kind(frequency=8.5, lag=0.055, torque=0.12)
_LEG = _Kind(frequency=0.86, lag=0.14, torque=0.3)
_ANKLE = _Kind(frequency=0.75, lag=0.14, torque=0.16)
_ARMATURE = 3e-4


def design_servos(anatomy: Anatomy, body: Body) -> dict[str, Servo]:
    """By joint. Inertias are those of `body` in its stance."""
    model, height = solo_model(body), body.roles.stance.height
    data, inertias = mujoco.MjData(model), np.empty((model.nv, model.nv))
    data.qpos = body.standing()
    mujoco.mj_forward(model, data)
    mujoco.mj_fullM(model, data, inertias)
    whole, beat = body.mass * height**2, np.sqrt(height / _GRAVITY)
    servos = {}
    for joint, kind in _kinds(anatomy).items():
        dof = ROOT_QVEL + body.index(joint.name)
        inertia = whole if kind in (_LEG, _ANKLE) else inertias[dof, dof]
        torque = min(joint.torque or kind.torque * body.mass * _GRAVITY * height, _MOST_TORQUE)
        softest = _SOFTEST * min(torque, kind.torque * body.mass * _GRAVITY * height)
        gain = np.clip(inertia * (kind.frequency / beat) ** 2, softest, _STIFFEST * torque)
        servos[joint.name] = Servo(
            gain=min(gain, _MOST_GAIN),
            damping=min(gain * kind.lag * beat, torque / _SLOWEST, _MOST_DAMPING),
            torque=torque,
            armature=min(max(joint.armature, _ARMATURE * whole), 5.0),
        )
    return servos


def _kinds(anatomy: Anatomy) -> dict[SegmentJoint, _Kind]:
    kinds = {joint: _TRUNK for segment in anatomy.spine for joint in segment.joints}
    kinds |= {joint: _NECK for segment in anatomy.neck for joint in segment.joints}
    kinds |= {joint: _ARM for arm in anatomy.arms for joint in arm.joints}
    kinds |= {joint: _LEG for leg in anatomy.legs for joint in leg.joints}
    return kinds | {joint: _ANKLE for leg in anatomy.legs for joint in leg.end_joints}
