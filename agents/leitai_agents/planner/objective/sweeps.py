"""Where a striker's path meets an opponent's: what it touches first, how soon and how fast.

Touches are found by sweeping the striker along its path past the opponent's capsules. That misses
no fast glove between coarse steps, tells a near miss from a wide one, and lets one rollout be
tried against several forecasts of the opponent.
"""

import math

import numpy as np

from leitai_agents.planner.rollouts import Parts
from leitai_combat.arrays import Floats, Record
from leitai_combat.jit.kernels import kernel
from leitai_combat.world.scene import TICK

FAR = 0.2
"""Clearances are measured up to this many metres."""
SKIN = 0.005
"""Surfaces this close are touching: where contact is simulated, they never quite overlap."""
_SUBSTEPS = 3

TOUCH = np.dtype(
    [
        ("gap", "f8"),  # the least clearance to a critical part; negative for a hit
        ("part", "i8"),  # that part
        ("time", "f8"),  # of first touching it, or of passing nearest
        ("speed", "f8"),  # closing speed then, or the striker's own speed for a miss
        ("cover", "f8"),  # the least clearance to a blocker up to then; negative for a block
        ("blocker", "i8"),  # that blocker
    ]
)


@kernel
def distance_to_axis(x: float, y: float, z: float, axis: Floats, half_length: float) -> float:
    """From the point (x, y, z), relative to a capsule's centre, to the capsule's axis."""
    along = min(max(x * axis[0] + y * axis[1] + z * axis[2], -half_length), half_length)
    x, y, z = x - along * axis[0], y - along * axis[1], z - along * axis[2]
    return math.sqrt(x * x + y * y + z * z)


@kernel
def _pass_by(
    glove: Floats, centres: Floats, axes: Floats, step: int, half_length: float, reach: float
) -> tuple[float, float]:
    """The least clearance during one step, and the closing speed when first within `reach`."""
    x = glove[step, 0] - centres[step, 0]
    y = glove[step, 1] - centres[step, 1]
    z = glove[step, 2] - centres[step, 2]
    dx = (glove[step + 1, 0] - centres[step + 1, 0] - x) / _SUBSTEPS
    dy = (glove[step + 1, 1] - centres[step + 1, 1] - y) / _SUBSTEPS
    dz = (glove[step + 1, 2] - centres[step + 1, 2] - z) / _SUBSTEPS
    if x * x + y * y + z * z > (reach + half_length + FAR) ** 2:
        return FAR, 0.0
    least = distance_to_axis(x, y, z, axes[step + 1], half_length)
    closing = 0.0
    for _ in range(_SUBSTEPS):
        x, y, z = x + dx, y + dy, z + dz
        distance = distance_to_axis(x, y, z, axes[step + 1], half_length)
        if distance >= least:
            break
        if least > reach or closing == 0.0:
            closing = (least - distance) * _SUBSTEPS / TICK
        least = distance
    return (least - reach if closing > 0 else FAR), closing


@kernel
def sweep(
    glove: Floats,
    radius: float,
    parts: Parts,
    centres: Floats,
    axes: Floats,
    min_speed: float,
    touch: Record,
) -> None:
    """Fill `touch` for a glove on the path (time, 3), against parts on paths (time, part, 3).

    Only motion at `min_speed` or more counts, and only until the glove is through its first hit.
    """
    touch.gap, touch.part, touch.time, touch.speed = FAR, 0, 0.0, 0.0
    cover, blocker = FAR, 0
    for step in range(len(glove) - 1):
        squared = 0.0
        for axis in range(3):
            squared += (glove[step + 1, axis] - glove[step, axis]) ** 2
        speed, gap_before = math.sqrt(squared) / TICK, touch.gap
        if speed >= min_speed:
            for part in range(parts.solid - 1, -1, -1):  # blockers first
                reach = radius + parts.radius[part] + SKIN
                gap, closing = _pass_by(
                    glove, centres[:, part], axes[:, part], step, parts.half_length[part], reach
                )
                if part >= parts.critical:
                    if gap < cover:
                        cover, blocker = gap, part
                elif gap < touch.gap:
                    if gap_before > 0:
                        touch.part, touch.time = part, (step + 1) * TICK
                        touch.cover, touch.blocker = cover, blocker
                        touch.speed = closing if gap < 0 else speed
                    touch.gap = gap
        if gap_before < 0 and touch.gap == gap_before:
            return
    if touch.gap == FAR:
        touch.cover, touch.blocker = cover, blocker
