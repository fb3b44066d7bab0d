"""The reference gait: a boxer's short steps, as leg angles and contact labels.

The feet keep their places in the stance and swing about them in turn, by a stride that is
proportional to the commanded velocity. With nowhere to go, and no stumble to catch, they stay down.
On uneven ground, `footholds` says where each foot lands, how it gets there, and how much longer
that takes. All of those are zero on a level floor.
"""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_agents.footwork.limbs import Limbs, X, Y, measure_limbs
from leitai_agents.footwork.stepper import KNOTS, STEPPER
from leitai_combat.arrays import Floats, Record
from leitai_combat.body.body import ROOT_QPOS, Body, solo_model
from leitai_combat.jit.kernels import kernel, large_kernel
from leitai_combat.world.footing import place_foot
from leitai_combat.world.scene import TICK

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

_MAX_TUCK = 0.3  # metres that a foot can be drawn up before the cubic goes wrong
_RIDE = 0.15  # the share of the rise to the higher foot that the hips take
_ACCELERATION = 4.0  # m/s^2
_CROUCH_RATE = 0.8  # m/s
_TURN_GAIN = 4.0  # rad/s per radian off the commanded facing
_SMOOTHING = TICK / 0.1
_STUMBLE, _SETTLED = 0.3, 0.2  # m/s, or radians off the facing, that start and end the stepping

COMMAND = np.dtype([("forward", "f8"), ("left", "f8"), ("facing", "f8"), ("crouch", "f8")])
"""Face the world yaw `facing`, move at (`forward`, `left`) m/s from there, sink by `crouch` m."""

SHIFT_X, SHIFT_Y, LEVEL, SLOPE_X, SLOPE_Y, HOLD = range(6)
"""A foothold, in the world's axes: its shift from the level gait's, its height and its gradient."""

GAIT_STATE = np.dtype(
    [
        ("phase", "f8"),
        ("stepping", "?"),
        ("velocity", "f8", 2),  # the command in the world frame, limited in acceleration
        ("crouch", "f8"),
        ("drift", "f8", 2),  # the root's smoothed velocity in the world frame
        ("bearing", "f8"),  # the smoothed angle from the heading to the commanded facing
        ("slowing", "f8"),  # by what share the present step takes longer than on the level
        ("airborne", "f8", 2),  # 1 for a foot that was in its swing at the last tick
        ("origins", "f8", (2, 2)),  # where each sole last stood
        ("holds", "f8", (2, 2, HOLD)),  # each foot's present or last foothold, and its next
        ("swings", "f8", (2, 1 + 2 * KNOTS)),  # what the stepper gave for each foot's swing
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
    limbs: Limbs
    stepper: Record
    """One `STEPPER`, or none for a gait that takes all ground to be level."""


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
    v = (1.0, *offset)
    return [v[a] * v[b] * v[c] for a in range(5) for b in range(a, 5) for c in range(b, 5)]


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
        state.phase = (state.phase + TICK / PERIOD / (1 + state.slowing) + 1e-9) % 1.0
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


@kernel
def cycle_of(state: Record, leg: int) -> float:
    """Periods since a swinging foot lifted, or less than 0 until a planted one does."""
    cycle: float = (state.phase - 0.5 * leg - (0.5 - SWING) / 2) % 1.0
    return cycle if cycle < SWING else cycle - 1


@kernel
def ride_height(one: float, other: float) -> float:
    """The level that the hips keep their height over, with the feet at two levels."""
    return min(one, other) + _RIDE * abs(one - other)


@kernel
def _between_knots(knots: Floats, share: float) -> float:
    """Interpolate evenly spaced knots, with a zero before and after them."""
    place = share * (KNOTS + 1)
    after = int(place)
    low: float = knots[after - 1] if after > 0 else 0.0
    high: float = knots[after] if after < KNOTS else 0.0
    return low + (place - after) * (high - low)


@kernel
def _swing(state: Record, leg: int, ahead: float) -> tuple[float, float, float, float]:
    """A foot's stride from -1 to 1, its lift, its way to the next foothold, and its footing."""
    stride = lift = way = blend = 0.0
    if state.stepping:
        cycle = cycle_of(state, leg) + ahead / PERIOD / (1 + state.slowing)
        if 0 <= cycle < SWING:
            share, swing = cycle / SWING, state.swings[leg]
            blend = (1 - math.cos(math.pi * share)) / 2
            way = clamp(blend + _between_knots(swing[1 + KNOTS :], share), 0.0, 1.0)
            arc = LIFT * math.sin(math.pi * share)
            stride, lift = 2 * way - 1, max(arc + _between_knots(swing[1:], share), arc / 2)
        else:
            way = blend = 1.0 * (cycle > 0)
            stride = 1 - 2 * (cycle % 1.0 - SWING) / (1 - SWING)
    holds = state.holds[leg]
    return stride, lift, way, holds[0, LEVEL] + blend * (holds[1, LEVEL] - holds[0, LEVEL])


@large_kernel
def reference_frame(
    gait: Gait, state: Record, x: float, y: float, yaw: float, ahead: float, frame: Record
) -> None:
    """Write the reference for `ahead` seconds from now, for a root at (x, y) heading `yaw`."""
    forward, left = rotate(state.velocity[0], state.velocity[1], -yaw)
    turn, cos, sin = turn_rate(state), math.cos(yaw), math.sin(yaw)
    swings = _swing(state, 0, ahead), _swing(state, 1, ahead)
    levels = swings[0][3], swings[1][3]
    room = max(MAX_CROUCH - abs(levels[0] - levels[1]), 0.0)
    base = ride_height(*levels) - min(state.crouch, room)
    frame.height = gait.height + base
    for leg in range(2):
        stride, lift, way, level = swings[leg]
        last, following = state.holds[leg, 0], state.holds[leg, 1]
        shift_x = last[SHIFT_X] + way * (following[SHIFT_X] - last[SHIFT_X])
        shift_y = last[SHIFT_Y] + way * (following[SHIFT_Y] - last[SHIFT_Y])
        slope_x = last[SLOPE_X] + way * (following[SLOPE_X] - last[SLOPE_X])
        slope_y = last[SLOPE_Y] + way * (following[SLOPE_Y] - last[SLOPE_Y])
        seconds = stride * PERIOD * (1 - SWING) / 2
        dx = seconds * (forward - turn * gait.homes[leg, 1]) + cos * shift_x + sin * shift_y
        dy = seconds * (left + turn * gait.homes[leg, 0]) + cos * shift_y - sin * shift_x
        slope = cos * slope_x + sin * slope_y, cos * slope_y - sin * slope_x
        bend_leg(gait, leg, (dx, dy, level + lift - base, seconds * turn), slope, frame.angles)
        dx, dy = dx + gait.limbs.soles[leg, X], dy + gait.limbs.soles[leg, Y]
        frame.soles[leg, 0], frame.soles[leg, 1] = x + cos * dx - sin * dy, y + sin * dx + cos * dy
        frame.soles[leg, 2], frame.lifts[leg] = level + lift, lift


@kernel
def bend_leg(
    gait: Gait,
    leg: int,
    offset: tuple[float, float, float, float],
    slope: tuple[float, float],
    angles: Floats,
) -> None:
    """Write one leg's `angles`, for its foot at an (x, y, z, yaw) offset and on a gradient."""
    per_leg, tilts = gait.angles.shape[2], gait.limbs.tilts[leg]
    for joint in range(per_leg):
        angles[leg * per_leg + joint] = slope[0] * tilts[0, joint] + slope[1] * tilts[1, joint]
    v = (1.0, offset[0], offset[1], min(offset[2], _MAX_TUCK), offset[3])
    term = 0
    for a in range(5):
        for b in range(a, 5):
            for c in range(b, 5):
                product = v[a] * v[b] * v[c]
                for joint in range(per_leg):
                    angles[leg * per_leg + joint] += product * gait.angles[leg, term, joint]
                term += 1
