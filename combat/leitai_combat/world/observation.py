"""What a fighter may know: everyone's body and condition, and nobody's intentions."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body
from leitai_combat.errors import InputError, unknown


class PartPoses(NamedTuple):
    """Where a fighter's named parts are, and how they move."""

    rows: dict[str, int]
    places: Floats
    frames: Floats
    twists: Floats
    """Angular and linear velocity, as at `centre`."""
    centre: Floats


@dataclass(frozen=True)
class Fighter:
    """One fighter at one moment, in metres, seconds and radians. Its arrays are read-only."""

    body: Body
    qpos: Floats
    qvel: Floats
    health: float
    stamina: float
    strength: float
    """What health, stamina and daze leave of it, from 1 down to 0."""
    layout: PartPoses
    team: int
    down: bool
    """Whether the referee is counting over it. It may get up while it has strength."""
    out: bool
    """Whether it has been stopped, or has left the platform, while the others go on."""
    ground: float
    """The height of the ground under its feet."""

    def __post_init__(self) -> None:
        for array in (self.qpos, self.qvel, self.layout.places, self.layout.frames):
            array.setflags(write=False)

    @property
    def position(self) -> Floats:
        """The root's place on the floor, (x, y)."""
        return self.qpos[:2]

    @property
    def angles(self) -> Floats:
        """In the order of `body.joints`."""
        return self.qpos[ROOT_QPOS:]

    @property
    def rates(self) -> Floats:
        """In the order of `body.joints`."""
        return self.qvel[ROOT_QVEL:]

    def angle(self, joint: str) -> float:
        return float(self.angles[self.body.index(joint)])

    def place(self, part: str) -> Floats:
        """The centre of a part, such as "head" or "left_hand", in the world."""
        place: Floats = self.layout.places[self._row(part)]
        return place

    def velocity(self, part: str) -> Floats:
        row = self._row(part)
        a, b, c, u, v, w = self.layout.twists[row].tolist()
        x, y, z = (self.layout.places[row] - self.layout.centre).tolist()
        return np.array([u + b * z - c * y, v + c * x - a * z, w + a * y - b * x])

    def frame(self, part: str) -> Floats:
        """A rotation whose columns point forward, left and up from the part."""
        frame: Floats = self.layout.frames[self._row(part)].reshape(3, 3)
        return frame

    @property
    def places(self) -> dict[str, tuple[float, ...]]:
        """The `place` of each striker and critical part."""
        return {part: tuple(self.place(part).tolist()) for part in self._scoring_parts()}

    @property
    def velocities(self) -> dict[str, tuple[float, ...]]:
        return {part: tuple(self.velocity(part).tolist()) for part in self._scoring_parts()}

    def distance_to(self, other: "Fighter") -> float:
        """Between the hips, along the floor."""
        return math.hypot(other.qpos[0] - self.qpos[0], other.qpos[1] - self.qpos[1])

    def _scoring_parts(self) -> tuple[str, ...]:
        return (*self.body.roles.strikers, *self.body.roles.critical.values())

    def _row(self, part: str) -> int:
        if part not in self.layout.rows:
            raise InputError(unknown("part", part, self.layout.rows))
        return self.layout.rows[part]


@dataclass(frozen=True)
class Observation:
    """The bout as one seat sees it."""

    time: float
    fighters: tuple[Fighter, ...]
    boxing: bool
    """False while the referee counts: nothing scores then."""
    seat: int
    opponent_seat: int
    """Whom it is up against: the nearest opponent, with a leaning to the present one."""

    @property
    def me(self) -> Fighter:
        return self.fighters[self.seat]

    @property
    def opponent(self) -> Fighter:
        return self.fighters[self.opponent_seat]


@dataclass(frozen=True)
class CornerObservation(Observation):
    """With what its own corner knows of a fighter. Coaches, bots and clients all get this."""

    tick: int
    move: str
    senses: dict[str, float]
    weights: dict[str, float]
    """Of the objective's terms."""
    blend: dict[str, float]
    bout: str = ""
    """Its id, on a server."""
