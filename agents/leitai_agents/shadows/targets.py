"""Targets: joint angles that are given from outside, each set for a limited time."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any

from leitai_agents.shadows.controller import Controller, Shadow
from leitai_agents.shadows.messages import is_within
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.records.events import Hit
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import TICK

MAX_SECONDS = 60


class JointTargets(Controller):
    """Send it `{"angles": {joint: radians}, "seconds": s}`. No angles let go at once."""

    def __init__(self, body: Body, send: Callable[[str, Any], None]) -> None:
        super().__init__(body, send)
        self.active = False

    def receive(self, message: Any) -> None:
        if isinstance(message, Hit):
            return
        match message:
            case {"angles": dict(angles), "seconds": Real() as seconds}:
                self._check(angles, seconds)
            case _:
                raise InputError('targets: a message is {"angles": {joint: radians}, "seconds": s}')
        self.active = bool(angles)
        if angles:
            plain = {str(joint): float(angle) for joint, angle in angles.items()}
            self.memory = {"angles": plain, "ticks": max(round(float(seconds) / TICK), 1)}

    def update(self, observation: Observation, shadow: Shadow) -> None:
        for joint, angle in self.memory["angles"].items():
            shadow[joint] = angle
        self.memory["ticks"] -= 1
        self.active &= self.memory["ticks"] > 0

    def _check(self, angles: dict[Any, Any], seconds: Any) -> None:
        if not 0 < seconds <= MAX_SECONDS:
            raise InputError(f"targets: seconds: must be over 0 and at most {MAX_SECONDS}")
        for joint, angle in angles.items():
            self.body.index(str(joint))
            if not is_within(angle, -math.tau, math.tau):
                raise InputError(f"targets: {joint}: must be from -2π to 2π, not {angle!r:.40}")
