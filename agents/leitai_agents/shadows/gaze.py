"""Gaze: turns the head of whatever pose it is given."""

import math
from typing import Any

import numpy as np

from leitai_agents.shadows.controller import Controller, Shadow
from leitai_agents.shadows.messages import point_in
from leitai_combat.records.events import Hit
from leitai_combat.world.observation import Observation

CHIN = 0.25  # radians by which the chin stays down while the eyes are on the opponent


class Gaze(Controller):
    """Looks at the opponent's head. Send it a point in the world to look at, or None to go back."""

    modifies = True

    def receive(self, message: Any) -> None:
        if not isinstance(message, Hit):
            self.memory["point"] = None if message is None else point_in(message, "gaze")

    def update(self, observation: Observation, shadow: Shadow) -> None:
        me, other, roles = observation.me, observation.opponent, self.body.roles
        if not roles.neck:
            return
        point = self.memory.get("point")
        target = other.place(other.body.roles.head) if point is None else np.array(point)
        x, y, z = ((target - me.place(roles.head)) @ me.frame(roles.chest)).tolist()
        turn, nod = roles.neck
        tuck = CHIN if point is None else 0.0
        shadow[turn], shadow[nod] = math.atan2(y, x), tuck - math.atan2(z, math.hypot(x, y))
