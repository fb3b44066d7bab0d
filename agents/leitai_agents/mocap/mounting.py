"""Which way a performer's parts face, whatever the skeleton's rest pose.

A joint's own axes may point anywhere. A part's *mounting* is the fixed rotation from them to the
part's forward, left and up. It is estimated from the motion, since joint positions mean the same in
every file. That takes a habit, such as a boxer's crouch, for the neutral posture, so a T-pose or a
rest pose gives a better mounting for the trunk and head, and is believed when it roughly agrees.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from leitai_agents.mocap.clip import JointMotion
from leitai_agents.mocap.geometry import UP, angle_between, axes, length, to_local, unit
from leitai_agents.mocap.skeleton import ARM, LEG, SIDES
from leitai_combat.arrays import Floats

Tracks: TypeAlias = dict[str, JointMotion]
"""By role. Lengths are in legs."""

AGREEMENT = {"pelvis": np.radians(45), "chest": np.radians(45), "head": np.radians(85)}
"""How far a neutral pose's mounting may be from the motion's own."""


def mount(tracks: Tracks, poses: Sequence[Tracks]) -> dict[str, Floats]:
    """Mountings of trunk, head, upper limbs and feet. `poses` may be neutral, likeliest first."""
    mountings = {
        role: _mean_axes(tracks[role], spine(tracks), across(tracks, part))
        for role, part in (("pelvis", "hip"), ("chest", "shoulder"))
    }
    if "head" in tracks:
        chest = tracks["chest"].rotation @ mountings["chest"]
        mountings["head"] = _mean_axes(tracks["head"], chest[:, :, 2], chest[:, :, 1])
    for role, estimate in list(mountings.items()):
        for pose in filter(_is_square, poses):
            offered = _mean_axes(pose[role], spine(pose), across(pose, "hip"))
            if angle_between(estimate, offered) < AGREEMENT[role]:
                mountings[role] = offered
                break

    for side in SIDES:
        for limb, parent in ((ARM, "chest"), (LEG, "pelvis")):
            left = tracks[parent].rotation @ mountings[parent][:, 1]
            hinge = bend(tracks, side, limb)
            hinge = hinge * length(hinge)[:, None] + 0.01 * left
            upper, _ = bones(tracks, side, limb)
            mountings[f"{side}_{limb[0]}"] = _mean_axes(tracks[f"{side}_{limb[0]}"], -upper, hinge)
        knee = tracks[f"{side}_hip"].rotation @ mountings[f"{side}_hip"][:, 1]
        mountings[f"{side}_ankle"] = _mount_foot(tracks, side, knee)
    return mountings


def between(tracks: Tracks, part: str) -> Floats:
    return (tracks[f"left_{part}"].position + tracks[f"right_{part}"].position) / 2


def across(tracks: Tracks, part: str) -> Floats:
    return tracks[f"left_{part}"].position - tracks[f"right_{part}"].position


def spine(tracks: Tracks) -> Floats:
    return between(tracks, "shoulder") - between(tracks, "hip")


def bones(tracks: Tracks, side: str, limb: Sequence[str]) -> tuple[Floats, Floats]:
    start, middle, end = (tracks[f"{side}_{part}"].position for part in limb)
    return middle - start, end - middle


def bend(tracks: Tracks, side: str, limb: Sequence[str]) -> Floats:
    """The axis of an elbow or knee, pointing left on a hanging limb, times its angle's sine."""
    upper, lower = map(unit, bones(tracks, side, limb))
    return np.cross(upper, lower) if limb == LEG else np.cross(lower, upper)


def _mean_axes(track: JointMotion, up: Floats, left: Floats) -> Floats:
    return axes(*(to_local(track.rotation, each).mean(axis=0) for each in (up, left)))


def _is_square(pose: Tracks) -> bool:
    """Whether the shoulders sit squarely over the hips, as they do in any neutral pose."""
    hips, shoulders, trunk = map(unit, (across(pose, "hip"), across(pose, "shoulder"), spine(pose)))
    return bool(np.vdot(hips, shoulders) > 0.99 and abs(np.vdot(hips, trunk)) < 0.1)


def _mount_foot(tracks: Tracks, side: str, knee: Floats) -> Floats:
    """A foot is taken to be flat when it bears an upright leg with its ankle at its lowest.

    One that never does is taken to be square to its shin, so that it cannot wrench the leg.
    """
    ankle = tracks[f"{side}_ankle"]
    shin = -unit(bones(tracks, side, LEG)[1])
    left = to_local(ankle.rotation, knee).mean(axis=0)
    floor = np.min([track.position[:, 2] for track in tracks.values()], axis=0)
    height = ankle.position[:, 2] - floor
    lower = ankle.position[:, 2] < between(tracks, "ankle")[:, 2] + 0.03
    bearing = (shin[:, 2] > 0.75) & (height < 0.2) & lower
    if not bearing.any():
        return axes(to_local(ankle.rotation, shin).mean(axis=0), left)

    frames = bearing & (height <= np.quantile(height[bearing], 0.3) + 0.003)
    up = np.median(to_local(ankle.rotation[frames], UP), axis=0)
    if toe := tracks.get(f"{side}_toe"):
        forward = to_local(ankle.rotation, toe.position - ankle.position).mean(axis=0)
        if np.cross(up, forward) @ unit(left) > 0.03:
            left = np.cross(up, forward)
    return axes(up, left)
