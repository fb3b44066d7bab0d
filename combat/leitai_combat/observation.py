"""What a fighter may know: everyone's body and condition, and nobody's intentions."""

from dataclasses import dataclass

import numpy as np

from leitai_combat.body import ROOT_QPOS, ROOT_QVEL, Body
from leitai_combat.compiled import Floats


@dataclass(frozen=True)
class Fighter:
    """One fighter at one moment. The arrays are read-only copies."""

    body: Body
    qpos: Floats
    qvel: Floats
    health: float
    strength: float

    def __post_init__(self) -> None:
        self.qpos.flags.writeable = self.qvel.flags.writeable = False

    @property
    def position(self) -> Floats:
        """The root's place on the floor, (x, y) in metres."""
        return self.qpos[:2]

    @property
    def angles(self) -> Floats:
        """In radians, in the order of `body.joints`."""
        return self.qpos[ROOT_QPOS:]

    @property
    def rates(self) -> Floats:
        """In radians per second, in the order of `body.joints`."""
        return self.qvel[ROOT_QVEL:]

    def distance_to(self, other: "Fighter") -> float:
        return float(np.hypot(*(other.position - self.position)))


@dataclass(frozen=True)
class Observation:
    time: float
    fighters: tuple[Fighter, ...]
    boxing: bool
    """False while the referee counts: nothing scores then."""

    def nearest(self, seat: int) -> int:
        """The seat of the opponent who is nearest to `seat`."""
        others = (other for other in range(len(self.fighters)) if other != seat)
        return min(others, key=lambda other: self.fighters[seat].distance_to(self.fighters[other]))
