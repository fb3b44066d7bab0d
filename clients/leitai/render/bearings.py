"""Which way a camera should look to see fighters apart: radians from +x towards +y."""

import itertools
import math

import numpy as np

from leitai_combat.arrays import Floats

CANDIDATES = np.linspace(-math.pi / 2, 3 * math.pi / 2, 72, endpoint=False)
BREADTH = 0.4
"""Metres apart in the picture at which two fighters no longer hide much of each other."""
TURN_COST = 0.3
"""What a turn of one radian costs, where one hidden fighter costs 1."""
USUAL = math.pi / 2
"""Side-on to two fighters on their marks."""


def side_on(first: Floats, second: Floats) -> Floats:
    """For (frames, 2 or 3) places, the bearings that keep the first on the left."""
    apart = second - first
    return np.unwrap(np.arctan2(apart[:, 1], apart[:, 0])) + math.pi / 2


def clearest(places: Floats, start: float = USUAL, patience: float = 1.0) -> Floats:
    """For (frames, fighters, 2 or 3) places, the course of bearings on which least is hidden.

    A fighter whose place is NaN does not count. A turn is made only if it pays for itself within
    `patience` frames.
    """
    right = np.array([np.sin(CANDIDATES), -np.cos(CANDIDATES)])
    hidden = np.zeros((len(places), len(CANDIDATES)))
    for one, other in itertools.combinations(range(places.shape[1]), 2):
        apart = (places[:, one, :2] - places[:, other, :2]) @ right
        hidden += np.nan_to_num(np.exp(-((apart / BREADTH) ** 2)))

    turns = patience * TURN_COST * _angle(CANDIDATES[:, None] - CANDIDATES)
    costs, sources = TURN_COST * _angle(CANDIDATES - start) + hidden[0], []
    for frame in hidden[1:]:
        sources.append((costs + turns).argmin(axis=1))
        costs = (costs + turns).min(axis=1) + frame
    course = [int(costs.argmin())]
    for source in reversed(sources):
        course.append(source[course[-1]])
    return np.unwrap(CANDIDATES[course[::-1]])


def _angle(turns: Floats) -> Floats:
    return np.abs((turns + math.pi) % (2 * math.pi) - math.pi)
