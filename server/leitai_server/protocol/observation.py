"""An observation as it travels to a seated client: named parts, in plain numbers."""

from typing import TypeAlias

import msgspec

from leitai_agents.agent import Agent
from leitai_agents.graphs.conditions import SenseReader
from leitai_agents.graphs.rules import Sense
from leitai_combat.world.observation import Fighter, Observation
from leitai_combat.world.scene import TICK

Vector: TypeAlias = tuple[float, ...]

_SENSES: tuple[Sense, ...] = ("distance", "incoming_speed", "incoming_height", "incoming_left")


class ObservedFighter(msgspec.Struct, frozen=True):
    """One fighter, in metres, seconds and radians."""

    health: float
    strength: float
    qpos: Vector
    qvel: Vector
    places: dict[str, Vector]
    """The centre of each striker and critical part, in the world."""
    velocities: dict[str, Vector]
    team: int
    out: bool
    """Whether it has been stopped, or has left the platform, while the others go on."""
    ground: float
    """The height of the ground under its feet."""
    down: bool = False
    """Whether the referee is counting over it."""


class SeatObservation(msgspec.Struct, frozen=True, tag="observation"):
    """The bout as one seat sees it after a tick."""

    bout: str
    seat: int
    tick: int
    time: float
    boxing: bool
    """False while the referee counts, and while the fighter is out."""
    move: str
    senses: dict[str, float]
    weights: dict[str, float]
    """Of the objective's terms."""
    blend: dict[str, float]
    fighters: tuple[ObservedFighter, ...]
    opponent_seat: int
    """Whom the fighter faces, and whom its senses and its steering are about."""

    @property
    def me(self) -> ObservedFighter:
        return self.fighters[self.seat]

    @property
    def opponent(self) -> ObservedFighter:
        return self.fighters[self.opponent_seat]


def seat_observations(bout: str, seats: list[tuple[Agent, Observation]]) -> list[SeatObservation]:
    """One for each of `seats`. They all see the same fighters."""
    fighters = tuple(map(_fighter, seats[0][1].fighters)) if seats else ()
    return [
        SeatObservation(
            bout=bout,
            seat=seen.seat,
            tick=round(seen.time / TICK),
            time=seen.time,
            boxing=seen.boxing,
            move=agent.move.name,
            senses=dict(zip(_SENSES, map(SenseReader(seen, idle=0.0), _SENSES), strict=True)),
            weights=dict(agent.strategy.weights),
            blend=agent.coordinator.weights,
            fighters=fighters,
            opponent_seat=seen.opponent_seat,
        )
        for agent, seen in seats
    ]


def _fighter(fighter: Fighter) -> ObservedFighter:
    roles = fighter.body.roles
    parts = (*roles.strikers, *roles.critical.values())
    return ObservedFighter(
        health=float(fighter.health),
        strength=float(fighter.strength),
        qpos=tuple(fighter.qpos.tolist()),
        qvel=tuple(fighter.qvel.tolist()),
        places={part: tuple(fighter.place(part).tolist()) for part in parts},
        velocities={part: tuple(fighter.velocity(part).tolist()) for part in parts},
        team=fighter.team,
        down=fighter.down,
        out=fighter.out,
        ground=float(fighter.ground),
    )
