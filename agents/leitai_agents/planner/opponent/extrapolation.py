"""The forecast that needs no knowledge of moves: the opponent coasts to a stop."""

import math

import numpy as np

from leitai_agents.physics.fighters import body_model
from leitai_agents.physics.kinematics import place_links
from leitai_agents.physics.state import BodyState, new_state
from leitai_agents.physics.vectors import Quaternion, compose, normalised
from leitai_agents.planner.opponent.forecast import Forecaster, Intent
from leitai_agents.planner.paths import Paths, new_paths, trace
from leitai_combat.body.body import Body
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import clip
from leitai_combat.world.observation import Fighter
from leitai_combat.world.scene import TICK

_LEAD = 0.1  # seconds' worth of its present velocity that it has left
_KEPT = math.exp(-TICK / _LEAD)


class Extrapolator(Forecaster):
    """Kinematics alone, so it costs no rollout and suits a body that has no footwork."""

    rollouts = 0

    def __init__(self, body: Body, ticks: int) -> None:
        self._state = new_state(body_model(body))
        self.paths, self.odds = (new_paths(body, ticks),), np.ones(1)

    def foresee(self, me: Fighter, other: Fighter, intent: Intent | None) -> None:
        self._state.write(other.qpos, other.qvel)
        _coast(self._state, self.paths[0])


@kernel
def _coast(body: BodyState, paths: Paths) -> None:
    root, seconds = body.root[0], _LEAD * (1 - _KEPT)
    for time in range(len(paths.moments)):
        place_links(body)
        trace(body, paths, time)
        root.position += root.velocity * seconds
        turned = Quaternion(1.0, root.spin * (seconds / 2))
        root.orientation = normalised(compose(root.orientation, turned))
        for index, joint in enumerate(body.joints):
            hinge = body.model.hinges[index]
            joint.angle = clip(joint.angle + joint.rate * seconds, hinge.low, hinge.high)
        seconds *= _KEPT
