"""A reference that leads from one standing pose to another, with a step if the feet differ.

One step is always enough: the foot that stays decides where on the floor the second pose lies.
"""

import mujoco
import numpy as np

from leitai_agents.graphs.posing import Poser
from leitai_combat.arrays import Floats
from leitai_combat.body.kinematics import QUAT, carried, wrap, yaw
from leitai_combat.world.scene import TICK

SHIFT, SWING, SETTLE = 12, 16, 12
"""Ticks for moving the weight onto one foot, for the other's step, and for moving it back."""
STRIDE_TICKS = 14
"""More ticks of swing for each metre of the step."""
BLEND = 15
"""Ticks, where no step is needed."""
NO_STEP = 0.05, 0.3
"""Metres and radians within which a foot is in place already."""
LIFT = 0.06
IN_MID_STEP = 1.0
"""A foot that moves faster at an end, in m/s, is in the air there and keeps its speed."""

_GRAVITY = 9.81


def bridge(poser: Poser, leaving: Floats, arriving: Floats) -> Floats:
    """(ticks + 1, nq) from the last frame of `leaving` to the first of `arriving`."""
    start = leaving[-1]
    options = [
        carried(arriving[:2], poser.feet(arriving[0])[leg], poser.feet(start)[leg])
        for leg in (0, 1)
    ]
    # The foot that stays is one that is at rest at both ends, and else the one that saves travel.
    moving = _speeds(poser, leaving[-2:]), _speeds(poser, arriving[:2])
    travel = [np.linalg.norm(option[0, :2] - start[:2]) for option in options]
    stays = int(np.argmin(travel + np.maximum(moving, IN_MID_STEP).sum(axis=0)))
    arriving, swings = options[stays], 1 - stays
    earlier, feet, goals, later = map(poser.feet, (*leaving[-2:], *arriving))
    stride = float(np.linalg.norm(goals[swings, :2] - feet[swings, :2]))
    twist = abs(wrap(yaw(goals[swings][QUAT]) - yaw(feet[swings][QUAT])))
    is_down, will_be_down = (speeds[swings] < IN_MID_STEP for speeds in moving)
    stepping = stride > NO_STEP[0] or twist > NO_STEP[1] or not (is_down and will_be_down)
    phases = [SHIFT * is_down, SWING + round(STRIDE_TICKS * stride), SETTLE * will_be_down]
    lift_off, touch_down, ticks = np.cumsum(phases if stepping else [0, BLEND, 0])

    every = np.arange(ticks + 1)
    motion = _blend(start, arriving[0], every / ticks)
    in_air = np.clip((every - lift_off) / (touch_down - lift_off), 0, 1)
    paths = [_blend(feet[leg], goals[leg], every / ticks) for leg in range(2)]
    paths[swings] = _blend(feet[swings], goals[swings], in_air)
    paths[swings][:, 2] += stepping * LIFT * np.sin(np.pi * in_air)
    if not is_down:
        paths[swings][:, :2] += np.outer(_coast(every), (feet - earlier)[swings, :2])
    if not will_be_down:
        paths[swings][:, :2] -= np.outer(_coast(ticks - every), (later - goals)[swings, :2])

    ends = np.array([poser.centre(qpos) for qpos in (*leaving[-2:], *arriving)])
    support = feet[stays, :2] if stepping else ends[1:3, :2].mean(axis=0)
    centres = _sway(ends, support, stepping & (every >= lift_off) & (every <= touch_down))
    for tick, qpos in enumerate(motion[1:-1], 1):
        for _ in range(3):
            miss = max(poser.plant(qpos, leg, paths[leg][tick]) for leg in range(2))
            qpos[:2] += centres[tick] - poser.centre(qpos)[:2]
            qpos[2] -= miss
        for leg in range(2):
            poser.plant(qpos, leg, paths[leg][tick])
    return motion


def _speeds(poser: Poser, frames: Floats) -> Floats:
    """Of each foot over the floor, between two frames."""
    before, after = (poser.feet(qpos)[:, :2] for qpos in frames)
    speeds: Floats = np.linalg.norm(after - before, axis=1) / TICK
    return speeds


def _coast(ticks: np.ndarray) -> Floats:
    """A bump that starts with a slope of one for each tick, and is gone within a swing."""
    bump: Floats = ticks * np.maximum(1 - ticks / SWING, 0) ** 2
    return bump


def _blend(start: Floats, end: Floats, shares: Floats) -> Floats:
    """Ease from one `qpos`, or pose, to another."""
    eased = shares * shares * (3 - 2 * shares)
    frames: Floats = start + eased[:, None] * (end - start)
    turn = np.empty(3)
    mujoco.mju_subQuat(turn, end[QUAT], start[QUAT])
    for frame, share in zip(frames, eased, strict=True):
        frame[QUAT] = start[QUAT]
        mujoco.mju_quatIntegrate(frame[QUAT], turn, share)
    return frames


def _sway(ends: Floats, support: Floats, on_one_foot: np.ndarray) -> Floats:
    """(ticks + 1, 2): the centre of mass as an inverted pendulum that is pressed near `support`.

    `ends` holds it a tick before the start, at the start, at the end and a tick after.
    """
    count = len(on_one_foot)
    lag = ends[:, 2].mean() / _GRAVITY / TICK**2
    pressure = np.eye(count, count + 2, 1) - lag * np.diff(np.eye(count + 2), 2, axis=0)
    weights = np.where(on_one_foot, 10.0, 1.0)[:, None]
    wanted = support - pressure[:, [0, 1, -2, -1]] @ ends[:, :2]
    inner = np.linalg.lstsq(weights * pressure[:, 2:-2], weights * wanted)[0]
    return np.vstack([ends[1, :2], inner, ends[2, :2]])
