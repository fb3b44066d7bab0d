"""From key poses to a pose at every tick, for moves that keep their own balance."""

import numpy as np

from leitai_agents.graphs.posing import poser_of
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.body.kinematics import QUAT, turned
from leitai_combat.errors import InputError, unknown
from leitai_combat.world.scene import TICK

SHIFTS = ("root_forward", "root_left", "root_up")
"""Metres from the stance."""
TURNS = ("root_side", "root_lean", "root_turn")
"""Degrees from the stance: tipping to the right, tipping forward, and turning to the left."""
MAX_SHIFT, MAX_TURN = 1.0, 180.0
MAX_MISS = 0.03
"""Metres by which a planted foot may be out of its leg's reach."""
ROOT = (*SHIFTS, *TURNS)


def whole_body_motion(ticks: list[int], keys: list[dict[str, float]], body: Body) -> Floats:
    """(ticks + 1, nq). A foot is planted as in the stance, unless a key poses its leg."""
    poser, stance = poser_of(body), body.standing()
    homes = poser.feet(stance)
    planted = np.array([[not key.keys() & leg.joints for leg in body.roles.legs] for key in keys])

    def place(channels: Floats, legs: np.ndarray, tick: int) -> Floats:
        shift, turn, angles = np.split(channels, [len(SHIFTS), len(ROOT)])
        qpos: Floats = np.r_[stance[:3] + shift, turned(stance[QUAT], *turn), angles]
        for leg in np.flatnonzero(legs).tolist():
            if (miss := poser.plant(qpos, leg, homes[leg])) > MAX_MISS:
                raise InputError(
                    f"at {tick * TICK:g} s {body.roles.legs[leg].foot} is planted, but is "
                    f"{100 * miss:.0f} cm out of reach; move the root less, or pose that leg"
                )
        return qpos

    knots = np.array([np.r_[root_offsets(key), joint_angles(key, body)] for key in keys])
    for knot, legs, tick in zip(knots, planted, ticks, strict=True):
        knot[len(ROOT) :] = place(knot, legs, tick)[ROOT_QPOS:]
    frames = interpolate(np.array(ticks), knots)
    every = np.arange(len(frames))
    before, after = np.searchsorted(ticks, every, "right") - 1, np.searchsorted(ticks, every)
    return np.array(list(map(place, frames, planted[before] & planted[after], every.tolist())))


def root_offsets(key: dict[str, float]) -> Floats:
    """`ROOT`, in metres and radians."""
    for name in key.keys() & ROOT:
        most, unit = (MAX_SHIFT, "m") if name in SHIFTS else (MAX_TURN, "degrees")
        if abs(key[name]) > most:
            raise InputError(
                f"{name}: must be from -{most:g} to {most:g} {unit}, not {key[name]:g}"
            )
    shift, turn = ([key.get(name, 0.0) for name in names] for names in (SHIFTS, TURNS))
    return np.concatenate([shift, np.radians(turn)])


def joint_angles(key: dict[str, float], body: Body) -> Floats:
    pose = body.guard
    for joint, degrees in key.items():
        if joint in ROOT:
            continue
        if joint not in body.joints:
            raise InputError(unknown("joint", joint, (*body.joints, *ROOT)))
        index = body.joints.index(joint)
        low, high = np.degrees(body.limits[index]).round(3)
        if not low <= degrees <= high:
            raise InputError(f"{joint}: must be from {low:g} to {high:g} degrees, not {degrees:g}")
        pose[index] = np.radians(degrees)
    return pose


def interpolate(ticks: np.ndarray, knots: Floats) -> Floats:
    """A cubic Hermite through `knots` (keys, joints), at every tick. It never overshoots.

    The slope at a knot is the harmonic mean of the chords beside it, or zero where they disagree.
    """
    spans = np.diff(ticks)[:, None]
    chords, slopes = np.diff(knots, axis=0) / spans, np.zeros_like(knots)
    product, total = chords[:-1] * chords[1:], chords[:-1] + chords[1:]
    np.divide(2 * product, total, out=slopes[1:-1], where=product > 0)
    every = np.arange(round(ticks[-1]) + 1)
    at = np.minimum(np.searchsorted(ticks, every, side="right"), len(ticks) - 1) - 1
    u = (every - ticks[at])[:, None] / spans[at]
    start, end, chord = slopes[at], slopes[at + 1], chords[at]
    square, cube = 3 * chord - 2 * start - end, start + end - 2 * chord
    poses: Floats = knots[at] + spans[at] * u * (start + u * (square + u * cube))
    return poses
