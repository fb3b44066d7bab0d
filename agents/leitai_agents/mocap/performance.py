"""What a performer did, free of the file's unit, axes and rest pose."""

import math
from dataclasses import dataclass

import numpy as np

from leitai_agents.mocap.clip import AXES, Clip, JointMotion
from leitai_agents.mocap.geometry import axes, length, unit
from leitai_agents.mocap.mounting import Tracks, across, bend, between, bones, mount, spine
from leitai_agents.mocap.skeleton import ARM, LEG, SIDES, Skeleton
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError

SURVEY_FRAMES = 3000
"""At most this many frames, spread over the clip, are used to learn its conventions."""
MAX_POSES = 3
"""Calibration poses are looked for in this many frames at the start."""
MAX_SPEED = 25.0
"""In legs a second: twice that of a kicking foot."""
SMEAR = 0.07
"""Seconds over which the jump from a calibration pose may be spread."""
MAX_NECK = math.radians(110)
UP_AXES = {"y": 1.0, "z": 1.0, "x": 0.2, "minus_y": 0.2, "minus_z": 0.2, "minus_x": 0.2}
"""Each axis that may be up, and how likely it is beforehand."""


@dataclass(frozen=True, eq=False)
class Performance:
    """Z is up, and the unit is the performer's leg: thigh plus shin."""

    points: dict[str, Floats]
    """(frames, 3) for each joint of each limb: `left_shoulder`, `right_ankle` ..."""
    turns: dict[str, Floats]
    """(frames, 3, 3) forward, left and up of `pelvis`, `chest`, `head` and each ankle's foot."""
    hinges: dict[str, Floats]
    """(frames, 3) for each elbow and knee: its axis, which points left on a hanging limb."""
    trunk: float
    """The usual distance from between the hips to between the shoulders."""


@dataclass(frozen=True, eq=False)
class Performer:
    """The conventions of one clip."""

    clip: Clip
    skeleton: Skeleton
    lead_in: int
    """How many frames at the start are calibration poses and no part of the motion."""
    up: str
    mirrored: bool
    leg: float
    """Thigh plus shin, in the file's unit."""
    trunk: float
    mountings: dict[str, Floats]

    def perform(self, frames: range) -> Performance:
        values = self.clip.values[frames.start : frames.stop]
        tracks = _tracks(self.clip, self.skeleton, values, _world(self.up, self.mirrored), self.leg)
        tracks = _mend_glitches(tracks, self.clip.frame_time)
        turns = {role: tracks[role].rotation @ each for role, each in self.mountings.items()}
        turns["head"] = _mend_head(turns.get("head", turns["chest"]), turns["chest"])
        hinges = {}
        for side in SIDES:
            for limb in (ARM, LEG):
                # A straight limb shows no hinge, so there the twist of its upper bone decides.
                carried = turns.pop(f"{side}_{limb[0]}")[:, :, 1]
                hinges[f"{side}_{limb[1]}"] = unit(bend(tracks, side, limb) + carried / 4)
        points = {role: track.position for role, track in tracks.items()}
        return Performance(points=points, turns=turns, hinges=hinges, trunk=self.trunk)


def study(clip: Clip, skeleton: Skeleton) -> Performer:
    """Learn a clip's conventions from all of it, so that they do not depend on the range asked."""
    raw = np.eye(3)
    leg = _leg_length(_tracks(clip, skeleton, clip.values[-1:], raw, 1.0))
    opening = clip.values[: 2 * (MAX_POSES + math.ceil(SMEAR / clip.frame_time))]
    posed, lead_in = _lead_in(_tracks(clip, skeleton, opening, raw, leg), clip.frame_time)
    survey = clip.values[lead_in :: 1 + len(clip.values) // SURVEY_FRAMES]
    tracks = _mend_glitches(_tracks(clip, skeleton, survey, raw, leg), clip.frame_time)
    up, mirrored = skeleton.up or _up_axis(tracks), _is_mirrored(tracks)

    poses = [*clip.values[:posed, None], clip.rest_values()]
    tracks, *neutral = (
        _tracks(clip, skeleton, values, _world(up, mirrored), leg) for values in (survey, *poses)
    )
    trunk = float(np.quantile(length(spine(tracks)), 0.9))
    return Performer(
        clip=clip,
        skeleton=skeleton,
        lead_in=lead_in,
        up=up,
        mirrored=mirrored,
        leg=leg,
        trunk=trunk,
        mountings=mount(tracks, neutral),
    )


def _tracks(clip: Clip, skeleton: Skeleton, values: Floats, world: Floats, leg: float) -> Tracks:
    tracks = {}
    for role, joint in skeleton.joints.items():
        position, rotation = clip.track(joint, values)
        tracks[role] = JointMotion(position @ world.T / leg, world @ rotation @ world.T)
    return tracks


def _points(tracks: Tracks) -> Floats:
    """(frames, roles, 3)."""
    return np.stack([track.position for track in tracks.values()], axis=1)


def _mend_glitches(tracks: Tracks, frame_time: float) -> Tracks:
    """A frame that leaps away impossibly fast, and straight back, repeats the one before."""
    points = _points(tracks)
    steps = length(np.diff(points, axis=0)).max(axis=1)
    skips = length(points[2:] - points[:-2]).max(axis=1)
    frames = np.arange(len(points))
    frames[1:-1] -= np.minimum(steps[:-1], steps[1:]) > np.maximum(
        MAX_SPEED * frame_time, 3 * skips
    )
    return {
        role: JointMotion(position[frames], turn[frames])
        for role, (position, turn) in tracks.items()
    }


def _mend_head(head: Floats, chest: Floats) -> Floats:
    """Swapped markers spin a head round. Where no neck could turn so far, the last turn holds."""
    neck = chest.transpose(0, 2, 1) @ head
    possible = np.trace(neck, axis1=1, axis2=2) > 1 + 2 * math.cos(MAX_NECK)
    latest = np.maximum.accumulate(np.where(possible, np.arange(len(neck)), -1))
    mended: Floats = chest @ np.where(latest[:, None, None] < 0, np.eye(3), neck[latest])
    return mended


def _direction(axis: str) -> Floats:
    direction: Floats = np.eye(3)[AXES.index(axis[-1])] * (-1 if "minus" in axis else 1)
    return direction


def _world(up: str, mirrored: bool) -> Floats:
    """The matrix that takes the file's axes to right-handed ones with z up."""
    world = axes(_direction(up), np.roll(_direction(up), -1)).T
    world[1] *= -1 if mirrored else 1
    return world


def _leg_length(tracks: Tracks) -> float:
    """Also refuses a skeleton in which a length that matters is nothing."""
    spans = {f"the {part}s": across(tracks, part) for part in ("hip", "shoulder")}
    spans["the hips and the shoulders"] = spine(tracks)
    for side in SIDES:
        for limb in (ARM, LEG):
            for start, end, bone in zip(limb, limb[1:], bones(tracks, side, limb), strict=False):
                spans[f"{side}_{start} and {side}_{end}"] = bone
    leg = sum(length(bone).item() for side in SIDES for bone in bones(tracks, side, LEG)) / 2
    for name, span in spans.items():
        if length(span).item() <= 0.02 * leg:
            raise InputError(f"{name} are at the same place; name other joints with --map")
    return float(leg)


def _lead_in(tracks: Tracks, frame_time: float) -> tuple[int, int]:
    """How many frames at the start are calibration poses, and at which frame the motion starts.

    Converters put a T-pose or a rest pose first, which shows as a jump to the next frame. A filter
    applied afterwards smears that jump over a few more.
    """
    steps = length(np.diff(_points(tracks), axis=0)).max(axis=1)
    for frame in range(min(MAX_POSES, len(steps) - 1)):
        later = steps[frame + 1 : frame + 4].max()
        if steps[frame] > max(0.15, min(4 * later, MAX_SPEED * frame_time)):
            smear = min(frame + max(round(SMEAR / frame_time), 2), len(steps) - 1)
            rough = steps[:smear] > max(0.015, 3 * np.median(steps[smear:]))
            return frame + 1, int(np.flatnonzero(rough).max(initial=frame)) + 1
    return 0, 0


def _up_axis(tracks: Tracks) -> str:
    """Up is an axis along which the performer stands at times, over a floor that stays put."""
    points = _points(tracks)
    stature = unit(between(tracks, "shoulder") - between(tracks, "ankle"))

    def evidence(axis: str) -> float:
        upright = stature @ _direction(axis)
        standing = min(np.mean(upright > 0.8), 0.1) + 1e-3 * (1 + upright.mean())
        floor = (points @ _direction(axis)).min(axis=1)
        return float(UP_AXES[axis] * standing / (0.05 + floor.std()))

    return max(UP_AXES, key=evidence)


def _is_mirrored(tracks: Tracks) -> bool:
    """Knees bend one way only, which tells left-handed axes from right-handed ones."""
    left = unit(across(tracks, "hip"))
    return bool(np.mean([(bend(tracks, side, LEG) * left).sum(axis=1) for side in SIDES]) < -0.1)
