"""Posing a whole body by kinematics alone: where its feet are, and legs that put them there."""

import mujoco
import numpy as np

from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body, solo_model
from leitai_combat.body.kinematics import QUAT, forward, pose_error, solve_ik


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
