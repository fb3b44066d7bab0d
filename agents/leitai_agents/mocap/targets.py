"""From a performance to where each part of a rig should be: in metres, over a level floor.

Hips and feet take the performer's paths, scaled by leg length, so a planted foot stays planted.
Trunk and arms take the performer's directions at the rig's own lengths.
"""

import itertools

import numpy as np

from leitai_agents.mocap.clip import JointMotion
from leitai_agents.mocap.filters import blur, floor_under
from leitai_agents.mocap.geometry import UP, axes, length, unit
from leitai_agents.mocap.performance import Performance
from leitai_agents.mocap.rig import RetargetBody
from leitai_agents.mocap.skeleton import ARM, LEG, SIDES
from leitai_combat.arrays import Floats

PLANTED_HEIGHT = (0.03, 0.06)
PLANTED_SPEED = (0.25, 0.6)
FLAT_TILT = (np.radians(8), np.radians(20))
"""A foot is wholly low, still or flat below the first number, and not at all past the second."""
GIVE = {"wrist": 0.3, "elbow": 0.2, "shoulder": 0.05, "knee": 0.05}
"""Metres that these parts yield to the floor before they lift the body. A gloved arm is longer than
a performer's, and would prop a fallen body up in the air."""
SETTLING = 0.04
"""Seconds over which a foot is eased onto the floor."""


def place_targets(
    rig: RetargetBody, performance: Performance, frame_time: float
) -> dict[str, JointMotion]:
    """A track for each of the rig's frames."""
    targets = _proportion(rig, performance)
    heights = [_sole(rig, side, targets[f"{side}_ankle"])[..., 2].min(axis=1) for side in SIDES]
    for role, track in targets.items():
        give = GIVE.get(role.rpartition("_")[2], 0.0)
        heights.append(track.position[:, 2] - rig.girth(role) + give)
    floor = blur(floor_under(np.min(heights, axis=0), frame_time), frame_time, SETTLING)
    for role, (position, rotation) in targets.items():
        height = np.maximum(position[:, 2] - floor, rig.girth(role))
        targets[role] = JointMotion(np.column_stack([position[:, :2], height]), rotation)
    for side in SIDES:
        targets[f"{side}_ankle"] = _plant(rig, side, targets[f"{side}_ankle"], frame_time)
    return targets


def _proportion(rig: RetargetBody, performance: Performance) -> dict[str, JointMotion]:
    points, turns = performance.points, performance.turns
    home = {role: frame.home for role, frame in rig.frames.items()}
    leg = rig.span("left_hip", "left_knee") + rig.span("left_knee", "left_ankle")

    def middle(places: dict[str, Floats], part: str) -> Floats:
        return (places[f"left_{part}"] + places[f"right_{part}"]) / 2

    def carried(role: str, by: str, part: str, at: Floats) -> Floats:
        place: Floats = at + turns[by] @ (home[role] - middle(home, part))
        return place

    hips = leg * middle(points, "hip")
    trunk = length(middle(home, "shoulder") - middle(home, "hip")) / performance.trunk
    shoulders = hips + trunk * (middle(points, "shoulder") - middle(points, "hip"))
    targets = {
        "pelvis": JointMotion(carried("pelvis", "pelvis", "hip", hips), turns["pelvis"]),
        "chest": JointMotion(carried("chest", "chest", "shoulder", shoulders), turns["chest"]),
        "head": JointMotion(carried("head", "chest", "shoulder", shoulders), turns["head"]),
    }
    half = rig.span("left_shoulder", "right_shoulder") / 2
    # The body has no collar bones, so its chest turns to put a reaching shoulder forward.
    collar = half * unit(points["left_shoulder"] - points["right_shoulder"])
    for side, sign in zip(SIDES, (1, -1), strict=True):
        hip = carried(f"{side}_hip", "pelvis", "hip", hips)
        for limb, place in ((ARM, shoulders + sign * collar), (LEG, hip)):
            roles = [f"{side}_{part}" for part in limb]
            for start, end in itertools.pairwise(roles):
                bone = unit(points[end] - points[start])
                targets[start] = JointMotion(place, axes(-bone, performance.hinges[roles[1]]))
                place = place + rig.span(start, end) * bone
            targets[end] = JointMotion(place, targets[start].rotation)
        targets[f"{side}_ankle"] = JointMotion(
            leg * points[f"{side}_ankle"], turns[f"{side}_ankle"]
        )
    return targets


def _sole(rig: RetargetBody, side: str, foot: JointMotion) -> Floats:
    """(frames, corners, 3) in the world."""
    corners: Floats = rig.soles[side] @ foot.rotation.transpose(0, 2, 1)
    return corners + foot.position[:, None]


def _plant(rig: RetargetBody, side: str, foot: JointMotion, frame_time: float) -> JointMotion:
    """Set a low, still foot on the floor, and flat if it is nearly so."""

    def below(values: Floats, limits: tuple[float, float]) -> Floats:
        return np.interp(values, limits, (1.0, 0.0))

    sole = blur(_sole(rig, side, foot), frame_time, SETTLING)
    speed = length(np.gradient(sole, frame_time, axis=0)) if len(sole) > 1 else np.zeros((1, 1))
    planted = below(sole[..., 2].min(axis=1), PLANTED_HEIGHT) * below(speed.min(1), PLANTED_SPEED)
    planted = blur(planted, frame_time, SETTLING)

    _, left, up = foot.rotation.transpose(2, 0, 1)
    flat = planted * below(np.arccos(up[:, 2].clip(-1, 1)), FLAT_TILT)
    foot = JointMotion(
        foot.position, axes(up + blur(flat, frame_time, SETTLING)[:, None] * (UP - up), left)
    )
    height = _sole(rig, side, foot)[..., 2].min(axis=1)
    drop = np.where(height < 0, height, planted * height)
    return JointMotion(foot.position - drop[:, None] * UP, foot.rotation)
