"""Posing a whole body by kinematics alone: where its feet are, and legs that put them there."""

import mujoco
import numpy as np

from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body

_ITERATIONS = 30
_DAMPING = 0.002
_SETTLED = 1e-4  # radians


class Poser:
    """A place is a position and a quaternion, like the start of `qpos`."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self._model = model = mujoco.MjModel.from_xml_string(body.mjcf)
        self._data = mujoco.MjData(model)
        self._soles = [model.geom(leg.foot).id for leg in body.roles.legs]
        self.legs = [body.indices(list(leg.joints)) for leg in body.roles.legs]

    def feet(self, qpos: Floats) -> Floats:
        """(2, 7): the place of the middle of each foot."""
        self._pose(qpos)
        places = np.empty((2, ROOT_QPOS))
        for place, sole in zip(places, self._soles, strict=True):
            place[:3] = self._data.geom_xpos[sole]
            mujoco.mju_mat2Quat(place[3:], self._data.geom_xmat[sole])
        return places

    def centre(self, qpos: Floats) -> Floats:
        """The centre of mass."""
        self._pose(qpos)
        return np.array(self._data.subtree_com[0])

    def plant(self, qpos: Floats, leg: int, place: Floats) -> float:
        """Bend a leg of `qpos` until its foot is at `place`. Return the miss in metres."""
        joints, sole = self.legs[leg], self._soles[leg]
        angles, (low, high) = ROOT_QPOS + joints, self.body.limits[joints].T
        jacobian, turn = np.empty((6, self._model.nv)), np.empty(3)
        for _ in range(_ITERATIONS):
            foot = self.feet(qpos)[leg]
            mujoco.mj_jacGeom(self._model, self._data, jacobian[:3], jacobian[3:], sole)
            mujoco.mju_subQuat(turn, place[3:], foot[3:])
            error = np.r_[place[:3] - foot[:3], self._data.geom_xmat[sole].reshape(3, 3) @ turn]
            own = jacobian[:, ROOT_QVEL + joints]
            change = np.linalg.solve(own.T @ own + _DAMPING * np.eye(len(joints)), own.T @ error)
            qpos[angles] = np.clip(qpos[angles] + change, low, high)
            if np.abs(change).max() < _SETTLED:
                break
        return float(np.linalg.norm(error[:3]))

    def _pose(self, qpos: Floats) -> None:
        self._data.qpos = qpos
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_comPos(self._model, self._data)
