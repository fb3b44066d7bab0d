"""Kinematic clean-up: from a generated motion to a clip that the tracker can be asked to follow.

The generator's steps, timing and path are kept. Each planted foot is pinned to the nearest even
ground, each swing is raised until it clears what it passes over, and time is stretched wherever a
foot would rise or drop faster than a leg can move it.
"""

import math
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter
from scipy.optimize import isotonic_regression

from leitai_agents.footwork.gait import LIFT
from leitai_agents.footwork.stepper import MARGIN
from leitai_agents.footwork.walker import leg_joints
from leitai_agents.footwork.weights import Footwork
from leitai_agents.physics.surface import Surface, make_surface
from leitai_agents.training.crowd import Reference
from leitai_agents.training.terrain.course import Course
from leitai_agents.training.terrain.motions import FRAME, TICKS_PER_FRAME, CourseMotion
from leitai_agents.training.terrain.sensing import bend_legs, footings, locate_soles, ride_heights
from leitai_combat.arrays import Floats
from leitai_combat.body import kinematics
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.body.limbs import LENGTH, WIDTH, YAW, measure_limbs
from leitai_combat.world.scene import TICK

CLEARANCE = 0.12
"""Metres by which a swinging sole passes over an edge. A real foot lags, and uses much of it."""
CLIMB = 1.6
"""The fastest that a sole rises or drops, in m/s."""

_SHARES = np.linspace(0, 1, 17)
_ARC = np.sin(np.pi * _SHARES)
_SHIFTS = np.array(sorted(product(np.arange(-9, 10) * 0.02, repeat=2), key=np.linalg.norm))
_SHORTEST = 3  # ticks: a shorter swing or stance is taken for a flicker of the label
_DEEPEST_SQUAT = 0.05
_FULL_EDGE = 0.08  # metres: a lower edge gets that much less of the clearance
_BORNE = 0.45  # the share of a sole and its margin, about the middle, that must be on its hold


class Footstep(NamedTuple):
    """One swing of a foot."""

    leg: int
    yaw: float
    """Of the sole as it lands."""
    times: Floats
    path: Floats
    """(times, 3): the middle of the sole."""


class TerrainClip(NamedTuple):
    """A reference to track, with a row for each tick."""

    course: Course
    frames: Reference
    roots: Floats
    """The root's x and y, and the heading."""
    slowing: Floats
    steps: list[Footstep]

    def poses(self, body: Body) -> Floats:
        """Its `qpos`, with the upper body in the guard."""
        qpos = np.tile(body.standing(), (len(self.roots), 1))
        half = (self.roots[:, 2] + math.radians(body.roles.stance.yaw)) / 2
        qpos[:, :2], qpos[:, 2] = self.roots[:, :2], self.frames.height
        qpos[:, 3], qpos[:, 6] = np.cos(half), np.sin(half)
        qpos[:, ROOT_QPOS + leg_joints(body)] = self.frames.angles
        return qpos

    def motion(self, body: Body) -> CourseMotion:
        every = slice(None, None, TICKS_PER_FRAME)
        return CourseMotion(
            self.course, self.poses(body)[every], 1.0 * (self.frames.lifts[every] == 0)
        )


def clean_up(motion: CourseMotion, body: Body, footwork: Footwork) -> TerrainClip:
    soles, stance = locate_soles(body, motion.qpos), body.roles.stance
    yaws = kinematics.yaw(motion.qpos[:, kinematics.QUAT]) - math.radians(stance.yaw)
    given: Floats = FRAME * np.arange(len(yaws), dtype=np.float64)
    times: Floats = TICK * np.arange(TICKS_PER_FRAME * (len(yaws) - 1) + 1, dtype=np.float64)
    soles, contacts = _resample(times, given, soles), _resample(times, given, motion.contacts)
    roots = _resample(times, given, np.column_stack([motion.qpos[:, :3], np.unwrap(yaws)]))
    roots[:, 3] = _smooth(roots[:, 3], 0.3)
    surface = make_surface([motion.course.ground])
    feet = [
        _place_foot(surface, body, leg, times, soles[:, leg], contacts[:, leg], roots[:, 3])
        for leg in range(2)
    ]

    stretch = np.ones(len(times) - 1)
    for _, swings in feet:
        for (first, last), step in swings:
            stretch[first:last] = np.maximum(
                stretch[first:last], np.ptp(step.times) / (TICK * (last - first))
            )
    warped = TICK * np.concatenate([[0], np.cumsum(stretch)])
    ticks = np.arange(0, warped[-1] + TICK / 2, TICK)
    placed, lifts, steps = np.empty((len(ticks), 2, 3)), np.zeros((len(ticks), 2)), []
    under = np.empty((len(ticks), 2, 3))  # each foot's level and gradient
    for leg, (holds, swings) in enumerate(feet):
        placed[:, leg], under[:, leg] = holds[0, :3], holds[0, 2:]
        for ((first, last), step), (old, new) in zip(swings, pairwise(holds), strict=True):
            span = warped[last] - warped[first]
            steps.append(step._replace(times=warped[first] + span * step.times / step.times[-1]))
            on = ticks > warped[first] + 1e-6
            share = np.minimum((ticks[on] - warped[first]) / span + 1e-6, 1)
            path = _resample(ticks[on], steps[-1].times, step.path)
            blend = (1 - np.cos(np.pi * share))[:, None] / 2
            placed[on, leg], under[on, leg] = path, old[2:] + blend * (new[2:] - old[2:])
            lift = np.maximum(path[:, 2] - under[on, leg, 0], LIFT / 2 * np.sin(np.pi * share))
            lifts[on, leg] = lift * (share < 1)

    soles, roots = _resample(ticks, warped, soles), _resample(ticks, warped, roots)
    moved = (placed - soles)[..., :2].mean(1)
    squat = np.clip(stance.height - (roots[:, 2] - soles[..., 2].min(1)), 0, _DEEPEST_SQUAT)
    roots = np.column_stack([_smooth(roots[:, :2], 0.04) + _smooth(moved, 0.15), roots[:, 3]])
    base = ride_heights(under[..., 0]) - _smooth(squat, 0.1)
    back, hips = -roots[:, 2:], np.column_stack([roots[:, :2], stance.height + base])
    offsets = kinematics.rotate(placed - hips[:, None], back)
    angles = bend_legs(body, footwork, offsets, kinematics.rotate(under[..., 1:], back))
    frames = Reference(angles=angles, soles=placed, lifts=lifts, height=stance.height + base)
    slowing = _smooth(np.interp(ticks, warped[:-1], stretch - 1), TICK)
    return TerrainClip(
        course=motion.course, frames=frames, roots=roots, slowing=slowing, steps=steps
    )


def _place_foot(
    surface: Surface,
    body: Body,
    leg: int,
    times: Floats,
    path: Floats,
    labels: Floats,
    yaws: Floats,
) -> tuple[Floats, list[tuple[tuple[int, int], Footstep]]]:
    """A foot's holds, as (x, y, level, gradient), and the swings between, with their ticks."""
    sole = measure_limbs(body).soles[leg].copy()
    yaws = yaws + sole[YAW]
    sole[[LENGTH, WIDTH]] += MARGIN
    planted = median_filter(labels, 2 * _SHORTEST - 1, mode="nearest") > 0.5
    planted[[0, -1]] = True
    edges = np.flatnonzero(np.diff(planted, prepend=False, append=False)).reshape(-1, 2)
    holds = np.empty((len(edges), 5))
    for hold, (first, end) in zip(holds, edges, strict=True):
        usual = path[first : 1 if first == 0 else end, :2].mean(0)
        hold[:] = _find_hold(surface, sole, usual, yaws[first])
    swings = []
    for (old, new), first, last in zip(
        pairwise(holds), edges[:-1, 1] - 1, edges[1:, 0], strict=True
    ):
        own = times[first] + _SHARES * (times[last] - times[first])
        swing = _clear(surface, sole, yaws[last], _resample(own, times, path), old[:3], new[:3])
        needed = np.maximum(np.diff(own), np.abs(np.diff(swing[:, 2])) / CLIMB)
        step = Footstep(
            leg=leg, yaw=yaws[last], times=np.concatenate([[0], np.cumsum(needed)]), path=swing
        )
        swings.append(((first, last), step))
    return holds, swings


def _find_hold(surface: Surface, sole: Floats, usual: Floats, yaw: float) -> Floats:
    """The nearest place at which the middle of the sole bears it, or else the `usual` one."""
    places = np.column_stack([usual + _SHIFTS, np.full(len(_SHIFTS), yaw)])
    found, lowest = (
        footings(surface, sole, places),
        footings(surface, sole * _BORNE, places, -np.inf),
    )
    nearest = np.argmax(found[:, 0] == lowest[:, 0])
    return np.concatenate([places[nearest, :2], found[nearest]])


def _clear(
    surface: Surface, sole: Floats, yaw: float, path: Floats, start: Floats, end: Floats
) -> Floats:
    """Bend a swing to meet its holds, then take the least concave curve over it and the ground."""
    blend = (1 - np.cos(np.pi * _SHARES))[:, None] / 2
    path = np.array(path + (1 - blend) * (start - path[0]) + blend * (end - path[-1]))
    ground = footings(surface, sole, np.column_stack([path[:, :2], np.full(len(path), yaw)]))[:, 0]
    line = start[2] + _SHARES * (end[2] - start[2])
    over = np.maximum(path[:, 2], line + 0.9 * LIFT * _ARC)
    edge = min(np.abs(np.diff(ground)).max() / _FULL_EDGE, 1)
    over = np.maximum(over, ground + edge * CLEARANCE * np.minimum(2 * _ARC, 1))
    over[[0, -1]] = start[2], end[2]
    path[1:, 2] = start[2] + np.cumsum(isotonic_regression(np.diff(over), increasing=False).x)
    return path


def _resample(times: Floats, given: Floats, values: Floats) -> Floats:
    columns = [np.interp(times, given, column) for column in values.reshape(len(given), -1).T]
    return np.column_stack(columns).reshape(len(times), *values.shape[1:])


def _smooth(values: Floats, seconds: float) -> Floats:
    smoothed: Floats = gaussian_filter1d(values, seconds / TICK, axis=0, mode="nearest")
    return smoothed
