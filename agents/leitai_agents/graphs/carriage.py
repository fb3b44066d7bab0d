"""A carriage: where the feet and the hips are, from which the legs' angles follow.

It is three poses, each a position and a quaternion: the left sole, the right sole and the hips.
They are in the axes of the stance, from the floor, with x towards the opponent. A sole's position
is its middle, and it is unturned when it lies flat and points along x, whatever the body.
"""

from functools import lru_cache

import numpy as np

from leitai_agents.graphs.posing import poser_of
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body
from leitai_combat.body.kinematics import QUAT
from leitai_combat.body.limbs import YAW, measure_limbs
from leitai_combat.body.quaternions import apply, from_vector, invert, multiply

HIPS = 2
"""The row after those of the two feet."""


def can_pivot(body: Body) -> bool:
    """Whether its legs have joints enough to put a sole in any pose."""
    return all(len(leg.joints) >= ROOT_QVEL for leg in body.roles.legs)


def is_carriage(carriage: Floats, frames: int) -> bool:
    return (
        carriage.shape == (frames, HIPS + 1, ROOT_QPOS)
        and bool(np.isfinite(carriage).all())
        and np.allclose(np.linalg.norm(carriage[..., QUAT], axis=2), 1, atol=0.01)
    )


@lru_cache(maxsize=32)
def stance_carriage(body: Body) -> Floats:
    soles = measure_limbs(body).soles
    feet = np.hstack([soles[:, :3] * [1, 1, 0], from_vector(np.outer(soles[:, YAW], [0, 0, 1]))])
    carriage = np.vstack([feet, body.standing()[:ROOT_QPOS]])
    carriage.setflags(write=False)
    return carriage


def carriage_of(body: Body, motion: Floats) -> Floats:
    """(frames, 3, 7), from (frames, nq)."""
    feet, hips = np.array(list(map(poser_of(body).feet, motion))), motion[:, :ROOT_QPOS]
    soles = [_carry(feet[:, leg], *_stance_foot(body, leg)) for leg in range(HIPS)]
    root = body.standing()[:ROOT_QPOS]
    return np.stack([*soles, _carry(hips, root, root)], axis=1)


def motion_of(body: Body, poses: Floats, carriage: Floats) -> Floats:
    """(frames, nq): the reverse of `carriage_of`, with the other joints from `poses`."""
    motion, poser = np.hstack([carriage[:, HIPS], poses]), poser_of(body)
    for leg in range(HIPS):
        feet = _carry(carriage[:, leg], *reversed(_stance_foot(body, leg)))
        own = ROOT_QPOS + body.indices(body.roles.legs[leg].joints)
        for frame, foot in enumerate(feet):
            motion[frame, own] = 0.9 * motion[max(frame - 1, 0), own] + 0.1 * motion[frame, own]
            poser.plant(motion[frame], leg, foot)
    return motion


def _stance_foot(body: Body, leg: int) -> tuple[Floats, Floats]:
    """The poses of a foot's geom and of its sole."""
    return poser_of(body).feet(body.standing())[leg], stance_carriage(body)[leg]


def _carry(poses: Floats, source: Floats, rider: Floats) -> Floats:
    """Where `rider` goes if it is fixed to `source`, and that takes each of `poses`."""
    turns = multiply(poses[:, QUAT], invert(source[QUAT]))
    turns /= np.linalg.norm(turns, axis=1, keepdims=True)
    places = poses[:, :3] + apply(turns, rider[:3] - source[:3])
    return np.hstack([places, multiply(turns, rider[QUAT])])
