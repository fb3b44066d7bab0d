"""Rotations for NumPy callers, and inverse kinematics.

Quaternions are (w, x, y, z), and angles are in radians. A pose is a position and a quaternion, so
a `qpos` serves as the pose of its root.
"""

import mujoco
import numpy as np

from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS

QUAT = slice(3, ROOT_QPOS)
"""The quaternion of a pose."""


def yaw(quaternions: Floats) -> Floats:
    """(...) from (..., 4): the direction of each x axis on the floor."""
    w, x, y, z = np.moveaxis(quaternions, -1, 0)
    angles: Floats = np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
    return angles


def wrap(angles: Floats) -> Floats:
    """The same directions, from -pi to pi."""
    return (angles + np.pi) % (2 * np.pi) - np.pi


def rotate(vectors: Floats, angles: float | Floats) -> Floats:
    """Vectors (..., 2 or 3) turned about the vertical by angles that broadcast to (...)."""
    cos, sin = np.cos(angles), np.sin(angles)
    x, y, *up = np.moveaxis(vectors, -1, 0)
    return np.stack(np.broadcast_arrays(cos * x - sin * y, sin * x + cos * y, *up), axis=-1)


def turned(quaternion: Floats, side: float, lean: float, turn: float) -> Floats:
    """`quaternion` turned about the world's x, y and z axes in that order."""
    rotation, result = np.empty(4), np.empty(4)
    mujoco.mju_euler2Quat(rotation, np.array([side, lean, turn]), "XYZ")
    mujoco.mju_mulQuat(result, rotation, quaternion)
    return result


def seen_from(poses: Floats, vectors: Floats) -> Floats:
    """(poses, vectors, 2 or 3): world vectors in a frame that yaws with each pose."""
    return rotate(vectors, -yaw(poses[:, QUAT])[:, None])


def carried(motion: Floats, source: Floats, to: Floats) -> Floats:
    """`motion` (frames, nq) turned and slid along the floor as takes the pose `source` to `to`."""
    angle = float(yaw(to[QUAT]) - yaw(source[QUAT]))
    moved = motion.copy()
    moved[:, :2] = rotate(motion[:, :2] - source[:2], angle) + to[:2]
    moved[:, QUAT] = [turned(qpos[QUAT], 0, 0, angle) for qpos in motion]
    return moved
