"""A kind of plan: what a fighter's sampler searches over, as flat vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from leitai_agents.control.state import Controls, ControlSpec
from leitai_agents.graphs.graph import ControlGraph, Move
from leitai_combat.arrays import Bools, Floats, Singles
from leitai_combat.world.observation import Observation


class PlanKind(ABC):
    graph: ControlGraph
    spec: ControlSpec
    rest: Floats
    """The plan that does nothing."""
    low: Floats
    high: Floats
    discrete: Bools
    """The coordinates that a mutated plan inherits unchanged."""

    @abstractmethod
    def table(self, controls: Controls) -> Singles:
        """(coordinates, 16): where the control step reads such plans."""

    @abstractmethod
    def shift(self, plans: Floats, begun: int, seconds: float) -> None:
        """Move plans on to the present, `seconds` later, in which the move `begun` has begun."""

    @abstractmethod
    def present(self, plan: Floats, controls: Controls, seconds: float) -> Floats:
        """What is left of the plan that `controls` have followed for `seconds`."""

    @abstractmethod
    def needs_planning(self, seen: Observation) -> bool: ...

    @abstractmethod
    def unplanned(self, seen: Observation, move: Move, distance: float) -> Floats | None:
        """What to do with no planner at work, keeping `distance`; or None, to carry on."""

    @abstractmethod
    def check_steering(self, forward: float, left: float, crouch: float) -> tuple[float, ...]:
        """A footwork command for `steer`, or an `InputError`."""

    @abstractmethod
    def steer(self, plans: Floats, steering: Sequence[float]) -> None:
        """Overwrite the plans' footwork, unless `steering` is empty."""

    @abstractmethod
    def adopt(self, stored: Floats) -> Floats:
        """The nearest valid plan to one from a checkpoint, which may be of any kind."""
