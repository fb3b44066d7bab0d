"""Pose: joint angles from outside, as a reference for the tracker to follow."""

from collections.abc import Callable
from typing import Any

import numpy as np

from leitai_agents.shadows.controller import Shadow
from leitai_agents.shadows.targets import JointTargets
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.world.observation import Observation

TRUNK_LEAD, LIMB_LEAD = 0.05, 0.3


def leads(body: Body) -> Floats:
    """The most radians by which each joint's reference is ahead of it."""
    return np.where(np.isin(range(len(body.joints)), body.trunk), TRUNK_LEAD, LIMB_LEAD)


class Pose(JointTargets):
    """Takes the messages of `JointTargets`. It leads the body to them, by no more than the
    tracker can follow and keep its balance."""

    modifies = True

    def __init__(self, body: Body, send: Callable[[str, Any], None]) -> None:
        super().__init__(body, send)
        self._leads = leads(body)

    def update(self, observation: Observation, shadow: Shadow) -> None:
        super().update(observation, shadow)
        angles = observation.me.angles
        shadow.angles[:] = angles + (shadow.angles - angles).clip(-self._leads, self._leads)
