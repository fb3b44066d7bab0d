"""Finding where a fitted rig stays far from its targets."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from leitai_agents.mocap.geometry import angles
from leitai_agents.mocap.mounting import Tracks, across, bones, spine
from leitai_agents.mocap.skeleton import ARM, LEG, SIDES
from leitai_combat.arrays import Floats

FAR = math.radians(30)
LONG = 0.75
"""Seconds. A performer passes through poses that the rig lacks, but is soon out of them."""


class Lapse(NamedTuple):
    part: str
    """The one that is furthest off."""
    angle: float
    """In radians, on average."""
    frames: range


def find_lapse(fitted: Tracks, targets: Tracks, wanted: slice, frame_time: float) -> Lapse | None:
    """The first run of frames that reaches into `wanted`, and in which some part is always far off.

    It must be long, or else the greater part of the clip.
    """
    aims = _lines(targets)
    errors = np.array([angles(line, aims[part]) for part, line in _lines(fitted).items()])
    far = errors.max(axis=0) > FAR
    edges = [0, *np.flatnonzero(np.diff(far)) + 1, len(far)]
    for start, stop in itertools.pairwise(edges):
        lasting = stop - start > min(LONG / frame_time, len(far) / 2)
        if far[start] and lasting and start < wanted.stop and stop > wanted.start:
            means = errors[:, start:stop].mean(axis=1)
            part = list(aims)[means.argmax()]
            return Lapse(part=part, angle=float(means.max()), frames=range(start, stop))
    return None


def _lines(tracks: Tracks) -> dict[str, Floats]:
    """(frames, 3) directions that together make a pose."""
    lines = {"trunk": spine(tracks), "pelvis": tracks["pelvis"].rotation[:, :, 0]}
    lines |= {f"line of the {part}s": across(tracks, part) for part in ("hip", "shoulder")}
    for side in SIDES:
        for limb, names in ((ARM, ("upper arm", "forearm")), (LEG, ("thigh", "shin"))):
            for name, bone in zip(names, bones(tracks, side, limb), strict=True):
                lines[f"{side} {name}"] = bone
    return lines
