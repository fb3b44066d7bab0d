"""Reach: brings a hand to a point by inverse kinematics."""

from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from leitai_agents.shadows.controller import Controller, Shadow
from leitai_agents.shadows.messages import point_in
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body, solo_model
from leitai_combat.body.kinematics import solve_ik
from leitai_combat.errors import InputError, unknown
from leitai_combat.records.events import Hit
from leitai_combat.world.observation import Observation

_FIRST_STEPS = 40
_MAX_TURN = 0.05  # radians for a joint in one step, which keeps the arm from jumping
_MAX_ERROR = 0.1  # metres aimed for in one step, which keeps a stretched arm from shaking


class Reach(Controller):
    """Send it `{"hand": "left_hand", "to": [x, y, z]}` to reach, and None to let go."""

    def __init__(self, body: Body, send: Callable[[str, Any], None]) -> None:
        super().__init__(body, send)
        self.active = False
        self._model = solo_model(body)
        self._data = mujoco.MjData(self._model)

    def receive(self, message: Any) -> None:
        if message is None:
            self.active = False
        elif not isinstance(message, Hit):
            if not isinstance(message, dict) or set(message) != {"hand", "to"}:
                raise InputError('reach: a message is {"hand": ..., "to": [x, y, z]}, or None')
            if str(message["hand"]) not in self.body.hands:
                raise InputError(f"reach: {unknown('hand', str(message['hand']), self.body.hands)}")
            self.memory |= {"hand": str(message["hand"]), "to": point_in(message["to"], "reach")}
            self.active = True

    def update(self, observation: Observation, shadow: Shadow) -> None:
        """Goes on from the last tick's solution, so the arm follows a point that moves."""
        body, data, hand = self.body, self._data, self.memory["hand"]
        arm = np.setdiff1d(body.moving(hand), body.trunk)[::-1]
        solved = self.memory.setdefault("angles", {})
        data.qpos = observation.me.qpos
        data.qpos[ROOT_QPOS + arm] = solved.get(hand, shadow.angles[arm])
        steps = 1 if hand in solved else _FIRST_STEPS
        solve_ik(body, data, arm, self._task, damping=0.05, iterations=steps, max_step=_MAX_TURN)
        solved[hand] = data.qpos[ROOT_QPOS + arm].tolist()
        for joint, angle in zip(arm, solved[hand], strict=True):
            shadow[body.joints[joint]] = angle

    def _task(self) -> tuple[Floats, Floats]:
        hand, jacobian = self._data.geom(self.memory["hand"]), np.empty((3, self._model.nv))
        mujoco.mj_jacGeom(self._model, self._data, jacobian, None, hand.id)
        error = self.memory["to"] - hand.xpos
        return error * _MAX_ERROR / max(np.linalg.norm(error), _MAX_ERROR), jacobian
