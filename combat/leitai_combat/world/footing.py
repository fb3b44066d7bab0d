"""Standing a body on uneven ground."""

import math
from itertools import product

import mujoco
import numpy as np

from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body, Leg, solo_model
from leitai_combat.body.kinematics import pose_error, solve_ik
from leitai_combat.world.heights import Terrain, ground_height

_EVEN = 0.006  # metres by which the ground under a sole may depart from a plane
_MARGIN = 0.02  # metres kept between a sole and an edge
_STEEPEST = 0.3
_SHIFTS = np.array(sorted(product(np.arange(-9, 10) * 0.02, repeat=2), key=np.linalg.norm))
_UNDER = np.array(list(product(np.linspace(-1, 1, 5), np.linspace(-1, 1, 3))))


def stand_on(terrain: Terrain, body: Body, x: float, y: float, facing: float) -> Floats:
    """The `qpos` of the ready pose at (x, y), with both soles flat on the ground.

    A foot that would lie across an edge is moved to the nearest even place, and the hips keep
    their usual height above the lower foot.
    """
    model = solo_model(body)
    data = mujoco.MjData(model)
    data.qpos = body.standing(x, y, facing)
    mujoco.mj_kinematics(model, data)
    holds = [_foothold(terrain, model, data, leg) for leg in body.roles.legs]
    data.qpos[2] += min(shift[2] for shift, _ in holds)
    if any(np.any(shift != [0, 0, holds[0][0][2]]) or slope.any() for shift, slope in holds):
        goals = [
            _goal(model, data, leg, *hold) for leg, hold in zip(body.roles.legs, holds, strict=True)
        ]
        for leg, goal in zip(body.roles.legs, goals, strict=True):
            place_foot(body, data, leg, *goal)
    return np.array(data.qpos)


def place_foot(body: Body, data: mujoco.MjData, leg: Leg, position: Floats, quat: Floats) -> None:
    """Bend a leg of `solo_model(body)` to bring its foot's body to a pose in the world."""
    foot = solo_model(body).geom(leg.foot).bodyid[0]

    def task() -> tuple[Floats, Floats]:
        return pose_error(body, data, foot, data.xpos[foot], position, quat)

    solve_ik(body, data, body.indices(leg.joints), task, damping=0.003, iterations=25)


def _foothold(
    terrain: Terrain, model: mujoco.MjModel, data: mujoco.MjData, leg: Leg
) -> tuple[Floats, Floats]:
    """How far to move a foot from its place on a level floor, and the ground's gradient there."""
    sole = data.geom(leg.foot)
    under = (_UNDER * (model.geom(leg.foot).size[:2] + _MARGIN)) @ sole.xmat.reshape(3, 3)[:2, :2].T
    plane = np.column_stack([under, np.ones(len(under))])

    def heights_at(shift: Floats) -> Floats:
        return np.array([ground_height(terrain, x, y) for x, y in sole.xpos[:2] + shift + under])

    for shift in _SHIFTS:
        heights = heights_at(shift)
        if np.ptp(heights) == 0:
            return np.array([*shift, heights[0]]), np.zeros(2)
        fit = np.linalg.lstsq(plane, heights)[0]
        if np.abs(plane @ fit - heights).max() < _EVEN and np.hypot(*fit[:2]) < _STEEPEST:
            return np.array([*shift, fit[2]]), fit[:2].astype(np.float64)
    return np.array([0, 0, heights_at(np.zeros(2)).max()]), np.zeros(2)


def _goal(
    model: mujoco.MjModel, data: mujoco.MjData, leg: Leg, shift: Floats, slope: Floats
) -> tuple[Floats, Floats]:
    """The pose of a foot's body once its sole is shifted, and tilted about its own middle."""
    foot = data.body(model.geom(leg.foot).bodyid[0])
    middle = data.geom(leg.foot).xpos * [1, 1, 0]
    tilt, quat, arm = np.empty(4), np.empty(4), np.empty(3)
    mujoco.mju_quatZ2Vec(tilt, np.array([*-slope, 1]) / math.hypot(*slope, 1))
    mujoco.mju_mulQuat(quat, tilt, foot.xquat)
    mujoco.mju_rotVecQuat(arm, foot.xpos - middle, tilt)
    return middle + shift + arm, quat
