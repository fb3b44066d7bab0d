"""Reach: brings a hand to a point by cyclic coordinate descent."""

import math
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from leitai_agents.shadows.controller import Controller, Shadow
from leitai_agents.shadows.messages import point_in
from leitai_combat.body.body import ROOT_QPOS, Body, solo_model
from leitai_combat.errors import InputError, unknown
from leitai_combat.records.events import Hit
from leitai_combat.world.observation import Observation

_FIRST_PASSES, _PASSES = 40, 1
_MAX_TURN = 0.05  # radians for a joint in one pass, which keeps the arm from jumping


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
        model, data, hand = self._model, self._data, self.memory["hand"]
        geom, arm = model.geom(hand).id, self._arm(hand)
        solved = self.memory.setdefault("angles", {})
        data.qpos = observation.me.qpos
        angles = data.qpos[ROOT_QPOS:]
        angles[arm] = solved.get(hand, shadow.angles[arm])
        for joint in arm * (_PASSES if hand in solved else _FIRST_PASSES):
            mujoco.mj_kinematics(model, data)
            axis, anchor = data.xaxis[joint + 1], data.xanchor[joint + 1]
            tip, goal = data.geom_xpos[geom] - anchor, self.memory["to"] - anchor
            turn = math.atan2(axis @ np.cross(tip, goal), tip @ goal - (axis @ tip) * (axis @ goal))
            turned = angles[joint] + min(max(turn, -_MAX_TURN), _MAX_TURN)
            angles[joint] = np.clip(turned, *self.body.limits[joint])
        solved[hand] = angles[arm].tolist()
        for joint in arm:
            shadow[self.body.joints[joint]] = angles[joint]

    def _arm(self, hand: str) -> list[int]:
        """The joints from the hand up to the chest."""
        model = self._model
        joints: list[int] = []
        link, chest = (model.geom(part).bodyid[0] for part in (hand, self.body.roles.chest))
        while link not in (chest, 0):
            first = model.body_jntadr[link] - 1
            joints += range(first, first + model.body_jntnum[link])[::-1]
            link = model.body_parentid[link]
        return joints
