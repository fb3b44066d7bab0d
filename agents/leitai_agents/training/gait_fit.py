"""Fitting the reference gait to a body's legs."""

import math
from functools import lru_cache
from itertools import combinations_with_replacement

import mujoco
import numpy as np

from leitai_agents.footwork.gait import LIFT, MAX_CROUCH
from leitai_agents.footwork.limbs import measure_limbs
from leitai_agents.footwork.stepper import STEPPER
from leitai_agents.footwork.weights import Gait
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body, solo_model
from leitai_combat.world.footing import place_foot


@lru_cache(maxsize=32)
def fit_gait(body: Body) -> Gait:
    """Solve the legs' inverse kinematics for many foot offsets, and fit the cubic to them."""
    model = solo_model(body)
    data = mujoco.MjData(model)
    reach = np.array([[-0.17, -0.17, 0.0, -0.35], [0.17, 0.17, MAX_CROUCH + LIFT, 0.35]])
    offsets = np.random.default_rng(0).uniform(reach[0], reach[1], size=(400, 4))
    terms = np.array([_cubic_terms(offset) for offset in offsets])
    homes, angles = [], []
    for leg in body.roles.legs:
        foot, joints = model.geom(leg.foot).bodyid[0], body.indices(list(leg.joints))
        solutions = []
        for offset in offsets:
            data.qpos = body.standing()
            mujoco.mj_kinematics(model, data)
            turn, quat = [math.cos(offset[3] / 2), 0, 0, math.sin(offset[3] / 2)], np.empty(4)
            mujoco.mju_mulQuat(quat, np.array(turn), data.xquat[foot])
            place_foot(body, data, leg, data.xpos[foot] + offset[:3], quat)
            solutions.append(data.qpos[ROOT_QPOS + joints])
        angles.append(np.linalg.lstsq(terms, np.array(solutions))[0])
        data.qpos = body.standing()
        mujoco.mj_kinematics(model, data)
        homes.append(data.xpos[foot].copy())
    stance = body.roles.stance
    level = (np.array(homes), np.array(angles), stance.height, math.radians(stance.yaw))
    return Gait(*level, measure_limbs(body), np.zeros(0, STEPPER))


def _cubic_terms(offset: Floats) -> list[float]:
    return [a * b * c for a, b, c in combinations_with_replacement((1.0, *offset), 3)]
