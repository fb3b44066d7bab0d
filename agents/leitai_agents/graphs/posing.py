"""Posing a whole body by kinematics alone: where its feet are, and legs that put them there."""

from functools import lru_cache

import mujoco
import numpy as np

from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body, solo_model
from leitai_combat.body.kinematics import QUAT, forward, pose_error, solve_ik

_STRAIGHT = 0.995  # of an arm's length: the furthest that it reaches
_HAND_FIRST = np.repeat([1.0, 0.4], 3)  # the weights of the hand's error and the elbow's
_LEVER = 0.3  # of a forearm's length: the least at which a shoulder's hinge holds the elbow
_CLOSE = {"tolerance": 3e-3, "max_step": 0.5}


class Poser:
    """A pose is a position and a quaternion, like the start of `qpos`."""

    def __init__(self, body: Body) -> None:
        self.body, model = body, solo_model(body)
        self._data = mujoco.MjData(model)
        self._soles = [model.geom(leg.foot) for leg in body.roles.legs]
        self._legs = [body.indices(leg.joints) for leg in body.roles.legs]

    def feet(self, qpos: Floats) -> Floats:
        """(2, 7): the pose of the middle of each foot."""
        self._data.qpos = qpos
        forward(self.body, self._data)
        poses = np.empty((2, ROOT_QPOS))
        for pose, sole in zip(poses, self._soles, strict=True):
            pose[:3] = self._data.geom_xpos[sole.id]
            mujoco.mju_mat2Quat(pose[QUAT], self._data.geom_xmat[sole.id])
        return poses

    def centre(self, qpos: Floats) -> Floats:
        """The centre of mass."""
        self._data.qpos = qpos
        forward(self.body, self._data)
        return np.array(self._data.subtree_com[0])

    def arm(self, hand: str) -> tuple[int, int, int]:
        """The links at the shoulder and the elbow, and the hand's geom."""
        body, places, geom = self.body, self._data.xpos, self._data.geom(hand).id
        self.centre(body.standing())
        first, *rest = (at for at in body.links(hand) if at not in body.links(body.roles.chest))
        ends = np.array([places[first], self._data.geom_xpos[geom]])
        elbow = max(rest, key=lambda link: np.linalg.norm(places[link] - ends, axis=1).min())

        def swings(link: int) -> bool:
            """Whether it has a hinge that moves the elbow, and does not only twist the arm."""
            bone, axes = places[elbow] - places[link], self._data.xaxis[hinged == link]
            return bool((np.linalg.norm(np.cross(axes, bone), axis=1) > _LEVER * span).any())

        hinged, span = solo_model(body).jnt_bodyid, np.linalg.norm(ends[1] - places[elbow])
        shoulder = max(filter(swings, rest[: rest.index(elbow)]), default=first)
        return shoulder, elbow, geom

    def reach(self, qpos: Floats, hand: str, point: Floats, flare: float) -> None:
        """Bend an arm of `qpos` to bring its hand as near `point` as it goes.

        The elbow hangs down, or is swung outwards and up by `flare` radians.
        """
        body, data, model = self.body, self._data, solo_model(self.body)
        shoulder, elbow, geom = self.arm(hand)
        self.centre(qpos)
        start, jacobian = data.xpos[shoulder].copy(), np.empty((6, model.nv))
        upper = np.linalg.norm(data.xpos[elbow] - start)
        lower = np.linalg.norm(data.geom_xpos[geom] - data.xpos[elbow])
        way = (point - start) / (span := max(float(np.linalg.norm(point - start)), 1e-6))
        span = min(span, _STRAIGHT * float(upper + lower))
        along = (upper**2 - lower**2 + span**2) / (2 * span)
        left = np.cross([0, 0, 1], way)
        left /= max(np.linalg.norm(left), 1e-6)
        outward = left if hand == body.hands[0] else -left
        bent = np.cos(flare) * np.cross(left, way) + np.sin(flare) * outward
        joint = start + along * way + np.sqrt(max(upper**2 - along**2, 0)) * bent

        def task() -> tuple[Floats, Floats]:
            mujoco.mj_jacGeom(model, data, jacobian[:3], None, geom)
            mujoco.mj_jacBody(model, data, jacobian[3:], None, elbow)
            error = np.r_[start + span * way - data.geom_xpos[geom], joint - data.xpos[elbow]]
            return error * _HAND_FIRST, jacobian * _HAND_FIRST[:, None]

        arm = np.setdiff1d(body.moving(hand), body.trunk)
        solve_ik(body, data, arm, task, damping=1e-3, homing=2e-5, iterations=20, **_CLOSE)
        qpos[:] = data.qpos

    def plant(self, qpos: Floats, leg: int, pose: Floats) -> float:
        """Bend a leg of `qpos` until its foot is at `pose`. Return the miss in metres."""
        body, data, sole, quat = self.body, self._data, self._soles[leg], np.empty(4)
        mujoco.mju_mulQuat(quat, pose[QUAT], sole.quat * [1, -1, -1, -1])  # that of its link

        def task() -> tuple[Floats, Floats]:
            return pose_error(body, data, sole.bodyid[0], data.geom_xpos[sole.id], pose[:3], quat)

        data.qpos = qpos
        solve_ik(body, data, self._legs[leg], task, damping=0.002, iterations=30, tolerance=1e-4)
        qpos[:] = data.qpos
        return float(np.linalg.norm(pose[:3] - data.geom_xpos[sole.id]))


@lru_cache(maxsize=32)
def poser_of(body: Body) -> Poser:
    return Poser(body)
