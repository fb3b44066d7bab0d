"""Putting a recorded carriage on the floor: no hops, and no foot that slides or rocks.

One foot always stands still. The other does too, unless it takes a real step, through the air.
"""

import numpy as np
from scipy.ndimage import find_objects, gaussian_filter1d, label
from scipy.spatial.transform import Rotation

from leitai_agents.graphs.carriage import HIPS
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.body.kinematics import QUAT, yaw
from leitai_combat.body.limbs import LENGTH, WIDTH, measure_limbs
from leitai_combat.world.scene import TICK

STEP = 0.12
"""Metres that a foot must go, along the floor or up from it, to leave its place."""
LIFT = 0.04
"""The least height of a step."""

_MOVING, _AIRBORNE = 0.25, 0.04  # m/s and metres, above which a foot may be stepping
_HEIGHT_COST = 15.0  # m/s that a metre of height counts for, in choosing the foot that stands
_SMOOTHING = 2.0  # ticks


def grounded(body: Body, carriage: Floats) -> Floats:
    """A carriage (ticks + 1, 3, 7), with its hips starting at the origin."""
    sizes, turns = measure_limbs(body).soles, [_rotations(carriage[:, leg]) for leg in range(HIPS)]
    along = np.stack([turns[leg].apply([sizes[leg, LENGTH], 0, 0]) for leg in range(HIPS)], 1)
    across = np.stack([turns[leg].apply([0, sizes[leg, WIDTH], 0]) for leg in range(HIPS)], 1)
    toes = carriage[:, :HIPS, :3] + along
    heights = carriage[:, :HIPS, 2] - np.abs(along[..., 2]) - np.abs(across[..., 2])
    floor = heights.min(axis=1, keepdims=True)
    heights -= floor

    strides = np.diff(toes[..., :2], axis=0)
    unrest = np.linalg.norm(strides, axis=2) / TICK + _HEIGHT_COST * heights[1:]
    standing = _smooth(unrest).argmin(axis=1)
    slide = np.cumsum(np.vstack([[0, 0], strides[np.arange(len(strides)), standing]]), axis=0)
    error = np.hstack([slide, floor])
    toes -= error[:, None]

    result = carriage.copy()
    result[:, HIPS, :3] -= _smooth(error)
    for leg in range(HIPS):
        toe, planted = _footholds(toes[:, leg], heights[:, leg])
        turn = _flattened(carriage[:, leg], _smooth(planted))
        result[:, leg] = np.hstack(
            [
                toe - turn.apply([sizes[leg, LENGTH], 0, 0]),
                turn.as_quat(canonical=True, scalar_first=True),
            ]
        )
    result[..., :2] -= result[0, HIPS, :2].copy()
    return result


def _rotations(poses: Floats) -> Rotation:
    return Rotation.from_quat(poses[:, QUAT], scalar_first=True)


def _smooth(values: Floats) -> Floats:
    smooth: Floats = gaussian_filter1d(values, _SMOOTHING, axis=0, mode="nearest")
    return smooth


def _footholds(toe: Floats, height: Floats) -> tuple[Floats, Floats]:
    """A toe's path with footholds between its steps, and for each tick 1 if it is on one."""
    speed = _smooth(np.linalg.norm(np.gradient(toe[:, :2], TICK, axis=0), axis=1))
    planted, path, every = np.ones(len(toe)), toe.copy(), np.arange(len(toe))
    for (run,) in find_objects(label((speed > _MOVING) | (height > _AIRBORNE))[0]):
        travel = np.linalg.norm(toe[run, :2] - toe[run.start, :2], axis=1).max()
        if max(travel, height[run].max()) > STEP:
            planted[run] = 0
            arc = LIFT * np.sin(np.linspace(0, np.pi, run.stop - run.start + 2)[1:-1])
            path[run, 2] = np.maximum(toe[run, 2], arc)
    if not planted.any():
        return path, planted
    for (run,) in find_objects(label(planted)[0]):
        path[run] = (*toe[run, :2].mean(axis=0), 0.0)
    down = planted > 0
    for axis in range(2):  # a step leads from one foothold to the next
        mend = np.interp(every, every[down], (path - toe)[down, axis])
        path[:, axis] = toe[:, axis] + mend
    return path, planted


def _flattened(sole: Floats, share: Floats) -> Rotation:
    """Turned by `share` towards lying flat, except that a heel may stay up."""
    turn = _rotations(sole)
    heel = np.arcsin(np.clip(-turn.apply([1, 0, 0])[:, 2], 0, 1))
    flat = Rotation.from_euler("ZY", np.column_stack([yaw(sole[:, QUAT]), heel]))
    return Rotation.from_rotvec((flat * turn.inv()).as_rotvec() * share[:, None]) * turn
