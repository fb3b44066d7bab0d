"""The poster's joint mode, in which each fighter is shown the other's samples."""

import numpy as np

from leitai_agents.control.plans import PlanKind
from leitai_agents.physics.surface import Surface
from leitai_agents.planner.opponent.forecast import Forecaster, Intent, Partner
from leitai_agents.planner.rollouts import Rollouts, Start
from leitai_combat.world.observation import Fighter
from leitai_combat.world.scene import TICK


class JointForecaster(Forecaster):
    """Its one path, at which guesses are aimed, is the opponent's under its present plan."""

    rollouts = 1

    def __init__(self, kind: PlanKind, surface: Surface, ticks: int) -> None:
        self.alone = Rollouts([kind], surface, ticks, TICK)
        self.kind, self.paths, self.odds = kind, self.alone.paths, np.ones(1)

    def foresee(self, me: Fighter, other: Fighter, intent: Intent | None) -> Partner:
        assert intent is not None
        start = Start(other.qpos, other.qvel, intent.control)
        self.alone.run([start], [intent.samples[:1]])
        return Partner(start, intent.samples)
