"""What a step is worth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from leitai_combat.records.events import Event
from leitai_combat.world.observation import Observation

WIN_POINTS = 10.0
"""What the default reward adds for a win, and takes for a loss."""


@dataclass(frozen=True)
class EnvStep:
    """One step of an environment, as one seat lived it: what a reward function is given."""

    before: Observation
    action: Any
    after: Observation
    events: tuple[Event, ...]
    """All that the referee called in the step, for every seat."""
    points: float
    """The change in the lead of the seat's side over the best other side."""
    outcome: int
    """1 in the step that wins the bout, -1 in one that loses it or stops the fighter, else 0."""

    @property
    def seat(self) -> int:
        return self.after.seat

    @property
    def reward(self) -> float:
        """The default reward."""
        return self.points + WIN_POINTS * self.outcome


Reward: TypeAlias = Callable[[EnvStep], float]
