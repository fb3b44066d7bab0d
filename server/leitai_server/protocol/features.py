"""The answer to a "what if?" as it travels to a client or to a bot's process, and back."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from leitai_agents.terms import Features, Motion
from leitai_combat.body.body import Body
from leitai_combat.world.observation import Observation


class SentMotion(msgspec.Struct, frozen=True):
    """Little-endian 32-bit floats, by try and then by time."""

    seat: int
    parts: tuple[str, ...]
    centres: bytes
    hips: bytes
    centre_of_mass: bytes
    angles: bytes


class SentFeatures(msgspec.Struct, frozen=True):
    times: tuple[float, ...]
    me: SentMotion
    opponent: SentMotion
    landed: tuple[float, ...]
    taken: tuple[float, ...]
    terms: dict[str, tuple[float, ...]]


def pack_features(features: Features, seen: Observation) -> SentFeatures:
    return SentFeatures(
        times=tuple(features.times.tolist()),
        me=_pack_motion(features.me, seen.seat),
        opponent=_pack_motion(features.opponent, seen.opponent_seat),
        landed=tuple(features.landed.tolist()),
        taken=tuple(features.taken.tolist()),
        terms={name: tuple(values.tolist()) for name, values in features.terms.items()},
    )


def read_features(sent: SentFeatures, bodies: Sequence[Body]) -> Features:
    """The very features that were packed, bit for bit. `bodies` are by seat."""
    shape = len(sent.landed), len(sent.times)
    return Features(
        times=_array(sent.times, np.float64),
        me=_read_motion(sent.me, bodies, shape),
        opponent=_read_motion(sent.opponent, bodies, shape),
        landed=_array(sent.landed, np.float32),
        taken=_array(sent.taken, np.float32),
        terms={name: _array(values, np.float64) for name, values in sent.terms.items()},
    )


def _pack_motion(motion: Motion, seat: int) -> SentMotion:
    return SentMotion(
        seat=seat,
        parts=tuple(motion.parts),
        centres=motion.centres.astype("<f4").tobytes(),
        hips=motion.hips.astype("<f4").tobytes(),
        centre_of_mass=motion.centre_of_mass.astype("<f4").tobytes(),
        angles=motion.angles.astype("<f4").tobytes(),
    )


def _read_motion(sent: SentMotion, bodies: Sequence[Body], shape: tuple[int, int]) -> Motion:
    def unpack(packed: bytes, *rest: int) -> Any:
        return np.frombuffer(packed, "<f4").reshape(*shape, *rest)

    return Motion(
        body=bodies[sent.seat],
        parts=list(sent.parts),
        centres=unpack(sent.centres, -1, 3),
        hips=unpack(sent.hips, 3),
        centre_of_mass=unpack(sent.centre_of_mass, 3),
        angles=unpack(sent.angles, -1),
    )


def _array(values: Sequence[float], kind: type[np.floating]) -> Any:
    array = np.array(values, kind)
    array.flags.writeable = False
    return array
