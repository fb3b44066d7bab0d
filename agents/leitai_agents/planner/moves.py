"""Moves: the strike and block templates that plans start from, as timed key poses."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitai_combat.body import Body
from leitai_combat.compiled import Floats, Ints
from leitai_combat.settings import Settings, convert, read_table

READY = 0
"""The first move holds the guard. Every other move gives way to it when it ends."""


class Move(Settings, frozen=True):
    """Three or more key poses, in degrees; a joint that a key leaves out is at its guard angle."""

    times: tuple[float, ...]
    keys: tuple[dict[str, float], ...]
    striker: str | None = None
    target: str | None = None
    """The critical part that a strike is shaped for."""
    forward: float = 0.0
    left: float = 0.0
    crouch: float = 0.0


class _File(Settings, frozen=True):
    freedom: dict[str, float]
    moves: dict[str, Move]


class KeyPoses(NamedTuple):
    """The moves as arrays for kernels, padded to the longest."""

    counts: Ints
    times: Floats
    poses: Floats
    """(moves, keys, joints) in radians."""
    free: Ints
    """The joints to which a plan adds its residual."""
    limits: Floats


@dataclass(frozen=True, eq=False)
class Repertoire:
    names: tuple[str, ...]
    moves: tuple[Move, ...]
    keys: KeyPoses
    freedom: Floats
    """How far a plan may bend each free joint from a key pose, in radians."""


@cache
def repertoire(body: Body) -> Repertoire:
    path = Path(__file__).parent / f"{body.name}.toml"
    file = convert(read_table(path), _File, path)
    moves = tuple(file.moves.values())
    counts = np.array([len(move.times) for move in moves])
    times = np.zeros((len(moves), counts.max()))
    poses = np.tile(body.guard, (*times.shape, 1))
    for index, move in enumerate(moves):
        for key, (time, pose) in enumerate(zip(move.times, move.keys, strict=True)):
            times[index, key] = time
            poses[index, key, body.indices(list(pose))] = np.radians(list(pose.values()))
    keys = KeyPoses(counts, times, poses, body.indices(list(file.freedom)), body.limits)
    return Repertoire(tuple(file.moves), moves, keys, np.radians(list(file.freedom.values())))
