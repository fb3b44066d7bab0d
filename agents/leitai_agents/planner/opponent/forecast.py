"""What every way of predicting the opponent has in common."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from leitai_agents.control.plans import PlanKind
from leitai_agents.planner.paths import Paths
from leitai_agents.planner.rollouts import Start
from leitai_combat.arrays import Floats, Singles
from leitai_combat.world.observation import Fighter


class Intent(NamedTuple):
    """A fighter's control state and samples, which only the joint mode shows to the opponent."""

    control: Singles
    samples: Floats


class Partner(NamedTuple):
    """The opponent's state, and the plans for it to follow in our rollouts, in turn."""

    start: Start
    plans: Floats


class Forecaster(ABC):
    rollouts: int
    """What a forecast takes from the budget."""
    paths: tuple[Paths, ...]
    """The ways that the opponent may go, each in all lanes, the best reading first."""
    odds: Floats
    cover: Paths | None = None
    """How it would defend itself if it began now, if that is known."""
    kind: PlanKind | None = None
    """Of the partner's plans, if it can be simulated."""

    memory: Floats = np.zeros(0)
    """All that it keeps from one forecast to the next."""

    @abstractmethod
    def foresee(self, me: Fighter, other: Fighter, intent: Intent | None) -> Partner | None:
        """Bring `paths` and `odds` up to date."""
