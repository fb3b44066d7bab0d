"""Rotations for NumPy callers, and forward and inverse kinematics.

Quaternions are (w, x, y, z), and angles are in radians. A pose is a position and a quaternion, so
a `qpos` serves as the pose of its root.
"""

from collections.abc import Callable

import mujoco
import numpy as np

from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body, solo_model

QUAT = slice(3, ROOT_QPOS)
"""The quaternion of a pose."""


def yaw(quaternions: Floats) -> Floats:
    """(...) from (..., 4): the direction of each x axis on the floor."""
    w, x, y, z = (quaternions[..., axis] for axis in range(4))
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


def forward(body: Body, data: mujoco.MjData) -> None:
    """Bring the frames and centres of mass of `solo_model(body)` up to date with `data.qpos`."""
    model = solo_model(body)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)


def solve_ik(
    body: Body,
    data: mujoco.MjData,
    joints: Ints,
    task: Callable[[], tuple[Floats, Floats]],
    *,
    damping: float,
    iterations: int,
    tolerance: float = 0.0,
    max_step: float = np.inf,
    homing: float = 0.0,
) -> None:
    """Turn `joints` in `data.qpos` by damped least squares, within their limits.

    `task` reads `data` and returns what is wanted less what is there, e (n), with the Jacobian of
    the latter, J (n, nv). Each step solves (J'J + damping + homing) dq = J'e + homing (guard - q).
    No joint turns by more than `max_step` in one, and the last is one that is within `tolerance`.
    """
    columns, guard, (low, high) = ROOT_QPOS + joints, body.guard[joints], body.limits[joints].T
    diagonal = (damping + homing) * np.eye(len(joints))
    for _ in range(iterations):
        forward(body, data)
        error, jacobian = task()
        own, angles = jacobian[:, ROOT_QVEL + joints], data.qpos[columns]
        step = np.linalg.solve(own.T @ own + diagonal, own.T @ error + homing * (guard - angles))
        data.qpos[columns] = np.clip(angles + step.clip(-max_step, max_step), low, high)
        if (np.abs(data.qpos[columns] - angles) < tolerance).all():
            break


def pose_error(
    body: Body, data: mujoco.MjData, link: int, point: Floats, position: Floats, quat: Floats
) -> tuple[Floats, Floats]:
    """The task of turning a link to `quat`, and bringing its point at `point` to `position`."""
    model, turn = solo_model(body), np.empty(3)
    jacobian = np.empty((6, model.nv))
    mujoco.mj_jac(model, data, jacobian[:3], jacobian[3:], point, link)
    mujoco.mju_subQuat(turn, quat, data.xquat[link])
    return np.concatenate([position - point, data.xmat[link].reshape(3, 3) @ turn]), jacobian
