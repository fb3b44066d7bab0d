"""Random starts: anywhere in the ring, at any range, and not quite facing each other."""

import math

import numpy as np

from leitai_combat.arrays import Floats
from leitai_combat.rules import Rules
from leitai_combat.world.arena import Arena
from leitai_combat.world.footing import stand_on

NEAREST = 1.0
"""Metres between the hips. The furthest is as far beyond the marks, if they are further apart."""
TURN = 0.3
"""The most radians by which a fighter faces away."""
_MARGIN = 0.6  # metres from the hips to the ropes


def random_poses(arena: Arena, rules: Rules, random: np.random.Generator) -> list[Floats]:
    room, nearest = rules.ring_size / 2 - _MARGIN, min(NEAREST, rules.start_distance)
    apart = min(random.uniform(nearest, 2 * rules.start_distance - nearest), 2 * room)
    bearing = random.uniform(0, math.tau)
    half = apart / 2 * np.array([math.cos(bearing), math.sin(bearing)])
    middle, poses = random.uniform(-1, 1, 2) * (room - np.abs(half)), []
    for seat, (x, y) in zip(arena.seats, (middle - half, middle + half), strict=True):
        facing = bearing + math.pi * seat.index + random.uniform(-TURN, TURN)
        if arena.ground.slabs:
            poses.append(stand_on(arena.ground.terrain, seat.body, x, y, facing))
        else:
            poses.append(seat.body.standing(x, y, facing))
    return poses
