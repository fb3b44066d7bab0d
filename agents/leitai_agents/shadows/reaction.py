"""Hit reaction: after a hit, the body goes where physics takes it for a moment."""

from collections.abc import Callable
from typing import Any

from leitai_agents.shadows.controller import Controller, Shadow
from leitai_combat.body.body import Body
from leitai_combat.records.events import Hit
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import TICK

FULL_IMPULSE = 20.0
"""The impulse, in N·s, that leaves a fighter quite limp."""
HOLD, FADE = 0.08, 0.25
"""Seconds for which the limpness holds, and then takes to go."""


class HitReaction(Controller):
    """Draws the input's targets towards the body's real pose, in proportion to the blow."""

    modifies = True

    def __init__(self, body: Body, send: Callable[[str, Any], None]) -> None:
        super().__init__(body, send)
        self.memory = {"limp": 0.0, "since": HOLD + FADE}

    def receive(self, message: Any) -> None:
        if isinstance(message, Hit):
            self.memory = {"limp": min(1.0, message.impulse / FULL_IMPULSE), "since": 0.0}

    def update(self, observation: Observation, shadow: Shadow) -> None:
        since = self.memory["since"]
        if since >= HOLD + FADE:
            return
        self.memory["since"] += TICK
        limp = self.memory["limp"] * min(1.0, 1 - (since - HOLD) / FADE)
        shadow.set_all(shadow.angles + limp * (observation.me.angles - shadow.angles))
