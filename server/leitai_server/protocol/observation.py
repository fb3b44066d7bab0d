"""An observation as it travels to a client or to a bot's process, and back into what it was."""

from collections.abc import Sequence
from typing import TypeAlias

import msgspec
import numpy as np

from leitai_combat.body.body import Body, Roles
from leitai_combat.world.observation import CornerObservation, Fighter, Observation, PartPoses

Vector: TypeAlias = tuple[float, ...]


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
    stamina: float = 1.0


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
    parts: tuple[bytes, ...]
    """By seat, its `PartPoses`."""


class ObservedBody(msgspec.Struct, frozen=True):
    """A `Body`, without its footwork."""

    roles: Roles
    mjcf: str
    joints: tuple[str, ...]
    limits: tuple[tuple[float, float], ...]
    mass: float
    built_in: bool
    parts: tuple[str, ...]
    """In the order of their poses."""


def pack_bodies(seen: Observation) -> tuple[ObservedBody, ...]:
    return tuple(
        ObservedBody(
            roles=one.body.roles,
            mjcf=one.body.mjcf,
            joints=one.body.joints,
            limits=tuple(map(tuple, one.body.limits.tolist())),
            mass=float(one.body.mass),
            built_in=one.body.built_in,
            parts=tuple(one.layout.rows),
        )
        for one in seen.fighters
    )


def seat_observations(
    bout: str, seats: Sequence[CornerObservation], named_parts: bool = True
) -> list[SeatObservation]:
    """They all see the same fighters. An `ObservationReader` needs no `named_parts`."""
    present = seats[0].fighters if seats else ()
    fighters = tuple(_pack_fighter(one, named_parts) for one in present)
    parts = tuple(_pack_poses(one.layout) for one in present)
    return [
        SeatObservation(
            bout=bout,
            seat=seen.seat,
            tick=seen.tick,
            time=seen.time,
            boxing=seen.boxing,
            move=seen.move,
            senses=seen.senses,
            weights=seen.weights,
            blend=seen.blend,
            fighters=fighters,
            opponent_seat=seen.opponent_seat,
            parts=parts,
        )
        for seen in seats
    ]


class ObservationReader:
    """Gives back the very observation that the seat's corner had, bit for bit."""

    def __init__(self, bodies: Sequence[ObservedBody]) -> None:
        self._rows = [{name: row for row, name in enumerate(one.parts)} for one in bodies]
        self.bodies = [
            Body(
                roles=one.roles,
                mjcf=one.mjcf,
                joints=one.joints,
                limits=np.array(one.limits),
                mass=one.mass,
                built_in=one.built_in,
            )
            for one in bodies
        ]

    def read(self, sent: SeatObservation) -> CornerObservation:
        seats = zip(sent.fighters, self.bodies, self._rows, sent.parts, strict=True)
        fighters = tuple(
            Fighter(
                body=body,
                qpos=np.array(one.qpos),
                qvel=np.array(one.qvel),
                health=one.health,
                stamina=one.stamina,
                strength=one.strength,
                layout=_read_poses(poses, rows),
                team=one.team,
                down=one.down,
                out=one.out,
                ground=one.ground,
            )
            for one, body, rows, poses in seats
        )
        return CornerObservation(
            bout=sent.bout,
            seat=sent.seat,
            tick=sent.tick,
            time=sent.time,
            boxing=sent.boxing,
            move=sent.move,
            senses=sent.senses,
            weights=sent.weights,
            blend=sent.blend,
            fighters=fighters,
            opponent_seat=sent.opponent_seat,
        )


def _pack_fighter(fighter: Fighter, named_parts: bool) -> ObservedFighter:
    return ObservedFighter(
        health=float(fighter.health),
        stamina=float(fighter.stamina),
        strength=float(fighter.strength),
        qpos=tuple(fighter.qpos.tolist()),
        qvel=tuple(fighter.qvel.tolist()),
        places=fighter.places if named_parts else {},
        velocities=fighter.velocities if named_parts else {},
        team=fighter.team,
        down=fighter.down,
        out=fighter.out,
        ground=float(fighter.ground),
    )


def _pack_poses(poses: PartPoses) -> bytes:
    arrays = (poses.places, poses.frames, poses.twists, poses.centre)
    return np.concatenate(arrays, axis=None, dtype="<f8").tobytes()


def _read_poses(packed: bytes, rows: dict[str, int]) -> PartPoses:
    numbers, count = np.frombuffer(packed, "<f8").copy(), len(rows)
    return PartPoses(
        rows=rows,
        places=numbers[: 3 * count].reshape(count, 3),
        frames=numbers[3 * count : 12 * count].reshape(count, 9),
        twists=numbers[12 * count : 18 * count].reshape(count, 6),
        centre=numbers[18 * count :],
    )
