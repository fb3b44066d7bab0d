"""From a BVH file to a reference motion for one body."""

import importlib.util
import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitai_agents.mocap.clip import JointMotion, about
from leitai_agents.mocap.filters import LONGEST_FLIGHT, denoise, floor_under
from leitai_agents.mocap.geometry import UP, length, unit
from leitai_agents.mocap.lapses import find_lapse
from leitai_agents.mocap.performance import Performer, study
from leitai_agents.mocap.reference import ReferenceMotion
from leitai_agents.mocap.rig import RetargetBody
from leitai_agents.mocap.skeleton import JointMap, find_skeleton
from leitai_agents.mocap.targets import place_targets
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.errors import InputError

MAX_FRAMES = 36_000
SMOOTHING = 0.018
"""Seconds. Noise above about 12 Hz goes, and a jab keeps its speed."""
MAX_METRES = 2000.0
"""How far any part may get from where the hips start."""


class Retargeted(NamedTuple):
    motion: ReferenceMotion
    frames: range
    """The clip's frames, one for each of the motion's."""
    notes: tuple[str, ...]
    """What was guessed about the clip, or mended in it."""


def retarget(
    path: Path,
    body: Body,
    *,
    content: bytes | None = None,
    first: int | None = None,
    last: int | None = None,
    joint_map: JointMap | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Retargeted:
    """Fit `body` to frames `first` to `last` of a BVH file, counted from 0 and both included.

    With `content`, the path is only its name.
    """
    if not all(map(importlib.util.find_spec, ("bs4", "mink"))):
        raise InputError(
            "retargeting needs the mocap extra; in a clone of Leitai, run: pip install '.[mocap]'"
        )
    from leitai_agents.mocap.bvh import read_bvh
    from leitai_agents.mocap.fitting import fit

    clip = read_bvh(path, content)
    try:
        performer = study(clip, find_skeleton(clip, joint_map or JointMap()))
        frames = _select(performer, first, last)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None

    # The frames around the range show where the floor is, and spare the filters an edge.
    margin = math.ceil(LONGEST_FLIGHT / 2 / clip.frame_time)
    start, stop = max(frames.start - margin, performer.lead_in), frames.stop + margin
    wanted = slice(frames.start - start, frames.stop - start)
    rig = RetargetBody(body)
    targets = place_targets(rig, performer.perform(range(start, stop)), clip.frame_time)
    targets = _face_forward(targets, wanted.start)
    furthest = np.max([length(track.position) for track in targets.values()], axis=0)
    for frame in start + np.flatnonzero(furthest > MAX_METRES):
        raise InputError(
            f"{path}: frame {frame} is past the limit of {MAX_METRES:g} m from the start"
        )

    qpos = _polish(rig, fit(rig, targets, clip.frame_time, progress), clip.frame_time)
    if lapse := find_lapse(rig.tracks(qpos), targets, wanted, clip.frame_time):
        raise InputError(
            f"{path}: the body {body.name!r} cannot follow frames "
            f"{start + lapse.frames[0]}:{start + lapse.frames[-1]}, where its {lapse.part} stays "
            f"{math.degrees(lapse.angle):.0f}° from the clip's; take other frames with --frames, "
            "or name the joints and the up axis with --map if they were mistaken"
        )
    qpos = qpos[wanted]
    qpos[:, :2] -= qpos[0, :2]
    time = np.arange(len(qpos), dtype=np.float64) * clip.frame_time
    motion = ReferenceMotion(
        body=body.name, joints=body.joints, mjcf=rig.mjcf, time=time, qpos=qpos
    )
    return Retargeted(motion, frames, (*clip.notes, *_notes(performer, first)))


def _select(performer: Performer, first: int | None, last: int | None) -> range:
    count = len(performer.clip.values)
    first = first or 0
    if last is None or last == count:  # as one who thinks of Python's slices would write it
        last = count - 1
    if not 0 <= first <= last < count:
        raise InputError(f"frames: {first}:{last} is not a range within 0:{count - 1}")
    if last < performer.lead_in:
        raise InputError(f"frames: the motion starts at {performer.lead_in}, after a rest pose")
    frames = range(max(first, performer.lead_in), last + 1)
    if len(frames) > MAX_FRAMES:
        raise InputError(
            f"{len(frames)} frames are past the limit of {MAX_FRAMES}; choose some with --frames"
        )
    return frames


def _face_forward(targets: dict[str, JointMotion], frame: int) -> dict[str, JointMotion]:
    """Turn and shift everything so that in `frame` the head faces +x and the hips are at 0."""
    forward, left, _ = targets["head"].rotation[frame].T
    x, y, _ = forward + np.cross(left, UP)
    (turn,) = about(2, np.array([-math.atan2(y, x)]))
    origin = targets["pelvis"].position[frame] * (1 - UP)
    return {
        role: JointMotion((position - origin) @ turn.T, turn @ rotation)
        for role, (position, rotation) in targets.items()
    }


def _polish(rig: RetargetBody, qpos: Floats, frame_time: float) -> Floats:
    """Smooth the poses, then mend what that may break: limits, unit length and the floor."""
    qpos = denoise(qpos, frame_time, SMOOTHING)
    qpos[:, 3:ROOT_QPOS] = unit(qpos[:, 3:ROOT_QPOS])
    qpos[:, ROOT_QPOS:] = qpos[:, ROOT_QPOS:].clip(*rig.body.limits.T)
    qpos[:, 2] -= floor_under(rig.lowest(qpos), frame_time)
    return qpos


def _notes(performer: Performer, first: int | None) -> list[str]:
    up = performer.up.replace("minus_", "-")
    notes = [f"{up} is up, and a leg is {performer.leg:.3g} units long"]
    if performer.lead_in > (first or 0):
        notes.append(f"a rest pose before frame {performer.lead_in} was left out")
    if performer.mirrored:
        notes.append("the knees bend backwards, so the axes were taken to be left-handed")
    if "head" not in performer.skeleton.joints:
        notes.append("no head joint was found, so the head turns with the chest")
    if sum(joint.parent is None for joint in performer.clip.joints) > 1:
        pelvis = performer.clip.joints[performer.skeleton.joints["pelvis"]].name
        notes.append(f"there are several roots; the skeleton with {pelvis!r} was used")
    return notes
