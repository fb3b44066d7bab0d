"""Generating motions across courses, window after window, and judging how plausible they are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from leitai_agents.training.terrain.course import ARRIVED, Course
from leitai_agents.training.terrain.fitting import misdirection, penetration
from leitai_agents.training.terrain.frames import (
    CONTACTS,
    POINTS,
    PREVIOUS,
    WINDOW,
    Conditions,
    LegChains,
    directions,
    origins_of,
    singles,
)
from leitai_agents.training.terrain.generator import Generator
from leitai_agents.training.terrain.motions import FRAME, CourseMotion
from leitai_combat.arrays import fieldwise
from leitai_combat.world.heights import ground_heights

SECONDS = 14.0
"""The longest motion. One that has not arrived by then is left short of its goal."""
CANDIDATES = 4
HIGH_JERK = 2000.0
"""In m/s^3, at any point of the legs."""

_UNIT = 0.05  # metres


class Flaws(NamedTuple):
    """Means over some motions."""

    distance_left: float
    penetration: float
    """Metres by which a frame's deepest point is under the ground."""
    high_jerk: float
    """The share of frames."""


def propose(
    generator: Generator, courses: Sequence[Course], seed: int, seconds: float = SECONDS
) -> list[CourseMotion]:
    """From the stance, extend each motion by the best of a few windows until it arrives."""
    skeleton, random = generator.skeleton, torch.Generator().manual_seed(seed)
    goals = np.array([course.goal for course in courses])
    stride = WINDOW - PREVIOUS
    length = PREVIOUS + stride * max(1, round(seconds / FRAME / stride))
    qpos = np.array([course.start(skeleton.body) for course in courses])[:, None].repeat(length, 1)
    contacts, ends = np.ones((len(courses), length, 2)), np.full(len(courses), length)
    generator.eval()
    for at in range(PREVIOUS, length, stride):
        if not len(going := np.flatnonzero(ends == length)):
            break
        past, coming = (going, slice(at - PREVIOUS, at)), (going, slice(at, at + stride))
        origins = origins_of(qpos[going, at - 1])
        previous = skeleton.encode(qpos[past], contacts[past], origins)
        maps = [
            skeleton.heightmaps(courses[index].ground.terrain, origin[None])
            for index, origin in zip(going.tolist(), origins, strict=True)
        ]
        heightmap = singles(np.concatenate(maps)).to(previous)
        target = singles(directions(goals[going], origins)).to(previous)
        once = Conditions(previous=previous, heightmap=heightmap, target=target)
        given = fieldwise(lambda part: part.repeat_interleave(CANDIDATES, 0), once)
        windows = generator.sample(given, random)
        best = _faults(skeleton, windows, given).view(-1, CANDIDATES).argmin(1)
        chosen = torch.unflatten(windows, 0, (-1, CANDIDATES))[torch.arange(len(going)), best]
        qpos[coming], contacts[coming] = skeleton.decode(chosen[:, PREVIOUS:], origins)
        there = np.linalg.norm(qpos[coming][..., :2] - goals[going, None], axis=2) < ARRIVED
        ends[going] = np.where(there.any(1), at + there.argmax(1) + 1, length)
    return [
        CourseMotion(course, qpos[index, :end].copy(), contacts[index, :end].copy())
        for index, (course, end) in enumerate(zip(courses, ends, strict=True))
    ]


def _faults(skeleton: LegChains, windows: Tensor, given: Conditions) -> Tensor:
    """Sinking into the ground, planted feet that slide or hover, and straying from the target."""
    points = skeleton(windows)
    soles = points.unflatten(2, (2, POINTS))[:, :, :, :2].mean(3)
    planted = windows[..., CONTACTS].clamp(0, 1)
    hover = (skeleton.clearances(soles, given.heightmap) / _UNIT).square() * planted
    slide = (soles.diff(dim=1) / _UNIT).square().sum(3) * planted[:, 1:] * planted[:, :-1]
    faults: Tensor = (
        4 * penetration(skeleton, points, given.heightmap)
        + hover.mean((1, 2))
        + 10 * slide.mean((1, 2))
        + 6 * misdirection(windows, given.target)
    )
    return faults


def find_flaws(skeleton: LegChains, motions: Sequence[CourseMotion]) -> Flaws:
    """Measured against the true ground, on toes, heels, ankles and knees."""
    depths, jerks = [], []
    for course, qpos, contacts in motions:
        frames = skeleton.encode(qpos[None], contacts[None], np.zeros((1, 4)))[0]
        points = skeleton(frames).cpu().numpy().astype(np.float64)
        ground = ground_heights(course.ground.terrain, points[..., 0], points[..., 1])
        depths.append((ground - points[..., 2]).max(1).clip(min=0))
        jerks.append(np.linalg.norm(np.diff(points, 3, axis=0), axis=2).max(1) / FRAME**3)
    return Flaws(
        float(np.mean([motion.distance_left for motion in motions])),
        float(np.concatenate(depths).mean()),
        float((np.concatenate(jerks) > HIGH_JERK).mean()),
    )
