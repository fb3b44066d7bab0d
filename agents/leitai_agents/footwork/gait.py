"""The reference gait: a boxer's short steps, as leg angles and contact labels.

The feet keep their places in the stance and swing about them in turn, by a stride that is
proportional to the commanded velocity. With nowhere to go, and no stumble to catch, they stay down.
"""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_combat.body import ROOT_QPOS, ROOT_QVEL, Body, solo_model
from leitai_combat.compiled import Floats, Record, kernel, large_kernel
from leitai_combat.scene import TICK

PERIOD = 0.48
"""Seconds for a step of each foot."""
SWING = 0.38
"""The share of the period that each foot spends in the air."""
LIFT = 0.055
MAX_SPEED = 0.9
MAX_CROUCH = 0.16
MAX_TURN_RATE = 2.0
CUBIC_TERMS = 35
"""Of a polynomial of degree three in four variables."""

_ACCELERATION = 4.0  # m/s^2
_CROUCH_RATE = 0.8  # m/s
_TURN_GAIN = 4.0  # rad/s per radian off the commanded facing
_SMOOTHING = TICK / 0.1
_STUMBLE, _SETTLED = 0.3, 0.2  # m/s, or radians off the facing, that start and end the stepping

COMMAND = np.dtype([("forward", "f8"), ("left", "f8"), ("facing", "f8"), ("crouch", "f8")])
"""Face the world yaw `facing`, move at (`forward`, `left`) m/s from there, sink by `crouch` m."""

GAIT_STATE = np.dtype(
    [
        ("phase", "f8"),
        ("stepping", "?"),
        ("velocity", "f8", 2),  # the command in the world frame, limited in acceleration
        ("crouch", "f8"),
        ("drift", "f8", 2),  # the root's smoothed velocity in the world frame
        ("bearing", "f8"),  # the smoothed angle from the heading to the commanded facing
    ],
    align=True,
)


class Gait(NamedTuple):
    homes: Floats
    """(2, 3): each foot in the stance, from the point on the ground below the root."""
    angles: Floats
    """(2, terms, joints per leg): leg angles as a cubic in the foot's (x, y, z, yaw) offset."""
    height: float
    yaw: float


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
            _move_foot(model, data, foot, joints.tolist(), offset)
            solutions.append(data.qpos[ROOT_QPOS + joints])
        angles.append(np.linalg.lstsq(terms, np.array(solutions))[0])
        data.qpos = body.standing()
        mujoco.mj_kinematics(model, data)
        homes.append(data.xpos[foot].copy())
    stance = body.roles.stance
    return Gait(np.array(homes), np.array(angles), stance.height, math.radians(stance.yaw))


def _cubic_terms(offset: Floats) -> list[float]:
    v = (1.0, *offset)
    return [v[a] * v[b] * v[c] for a in range(5) for b in range(a, 5) for c in range(b, 5)]


def _move_foot(
    model: mujoco.MjModel, data: mujoco.MjData, foot: int, joints: list[int], offset: Floats
) -> None:
    """Damped least squares, within the joint limits."""
    mujoco.mj_kinematics(model, data)
    position, quat, error = data.xpos[foot] + offset[:3], np.empty(4), np.empty(6)
    turn = np.array([math.cos(offset[3] / 2), 0, 0, math.sin(offset[3] / 2)])
    mujoco.mju_mulQuat(quat, turn, data.xquat[foot])
    jacobian, at = np.empty((6, model.nv)), np.array(joints)
    for _ in range(25):
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_jacBody(model, data, jacobian[:3], jacobian[3:], foot)
        mujoco.mju_subQuat(error[3:], quat, data.xquat[foot])
        error[3:] = data.xmat[foot].reshape(3, 3) @ error[3:]
        error[:3] = position - data.xpos[foot]
        leg = jacobian[:, ROOT_QVEL + at]
        change = np.linalg.solve(leg.T @ leg + 0.003 * np.eye(len(at)), leg.T @ error)
        moved = data.qpos[ROOT_QPOS + at] + change
        data.qpos[ROOT_QPOS + at] = np.clip(moved, *model.jnt_range[1 + at].T)


@kernel
def heading(gait: Gait, qpos: Floats) -> float:
    """The world yaw that the stance points along."""
    w, x, y, z = qpos[3], qpos[4], qpos[5], qpos[6]
    return math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)) - gait.yaw


@kernel
def rotate(x: float, y: float, angle: float) -> tuple[float, float]:
    cos, sin = math.cos(angle), math.sin(angle)
    return cos * x - sin * y, sin * x + cos * y


@kernel
def wrap(angle: float) -> float:
    return (angle + math.pi) % (2 * math.pi) - math.pi


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel
def advance(gait: Gait, state: Record, command: Record, qpos: Floats, qvel: Floats) -> None:
    """Move the gait on by one tick."""
    x, y = rotate(command.forward, command.left, command.facing)
    scale = min(1.0, MAX_SPEED / max(math.hypot(x, y), 1e-9))
    dx, dy = x * scale - state.velocity[0], y * scale - state.velocity[1]
    share = min(1.0, _ACCELERATION * TICK / max(math.hypot(dx, dy), 1e-9))
    state.velocity[0] += share * dx
    state.velocity[1] += share * dy
    sink = clamp(command.crouch, 0.0, MAX_CROUCH) - state.crouch
    state.crouch += clamp(sink, -_CROUCH_RATE * TICK, _CROUCH_RATE * TICK)

    yaw = heading(gait, qpos)
    state.bearing += _SMOOTHING * (wrap(command.facing - yaw) - state.bearing)
    for axis in range(2):
        state.drift[axis] += _SMOOTHING * (qvel[axis] - state.drift[axis])

    going = math.hypot(state.velocity[0], state.velocity[1]) > 0.05
    upset = max(math.hypot(state.drift[0], state.drift[1]), abs(state.bearing))
    if state.stepping:
        half = int(2 * state.phase + 1e-6)
        state.phase = (state.phase + TICK / PERIOD + 1e-9) % 1.0
        if int(2 * state.phase + 1e-6) != half and not going and upset < _SETTLED:
            state.stepping = False
    elif going or upset > _STUMBLE:
        way = state.velocity if going else state.drift
        x, y = rotate(way[0], way[1], -yaw)
        homes = gait.homes
        first_is_nearer = x * (homes[0, 0] - homes[1, 0]) + y * (homes[0, 1] - homes[1, 1]) > 0
        state.phase = 0.0 if first_is_nearer else 0.5
        state.stepping = True


@kernel
def turn_rate(state: Record) -> float:
    return clamp(_TURN_GAIN * state.bearing, -MAX_TURN_RATE, MAX_TURN_RATE) * bool(state.stepping)


@large_kernel
def reference_frame(
    gait: Gait, state: Record, yaw: float, ahead: float, angles: Floats, lifts: Floats
) -> None:
    """Write the leg `angles`, and each foot's height in `lifts`, for `ahead` seconds from now.

    A foot's contact label is whether its lift is zero.
    """
    forward, left = rotate(state.velocity[0], state.velocity[1], -yaw)
    turn = turn_rate(state)
    per_leg = gait.angles.shape[2]
    for leg in range(2):
        stride = lifts[leg] = 0.0
        if state.stepping:
            cycle = (state.phase + ahead / PERIOD - 0.5 * leg - (0.5 - SWING) / 2) % 1.0
            if cycle < SWING:
                stride = -math.cos(math.pi * cycle / SWING)
                lifts[leg] = LIFT * math.sin(math.pi * cycle / SWING)
            else:
                stride = 1 - 2 * (cycle - SWING) / (1 - SWING)
        seconds = stride * PERIOD * (1 - SWING) / 2
        v = (
            1.0,
            seconds * (forward - turn * gait.homes[leg, 1]),
            seconds * (left + turn * gait.homes[leg, 0]),
            lifts[leg] + state.crouch,
            seconds * turn,
        )
        for joint in range(per_leg):
            angles[leg * per_leg + joint] = 0.0
        term = 0
        for a in range(5):
            for b in range(a, 5):
                for c in range(b, 5):
                    product = v[a] * v[b] * v[c]
                    for joint in range(per_leg):
                        angles[leg * per_leg + joint] += product * gait.angles[leg, term, joint]
                    term += 1
