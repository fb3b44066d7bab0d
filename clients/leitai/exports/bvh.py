"""One fighter's motion as Biovision Hierarchy: centimetres, y up, and facing +z at rest."""

import io
from collections.abc import Iterator

import numpy as np

from leitai.exports.job import ExportJob, frame_times
from leitai.exports.motion.skeleton import MAX_BONE_FRAMES, Y_UP, Skeleton, local_rotations
from leitai.render.style import check_count
from leitai_combat.arrays import Floats

MAX_FRAMES = 200_000
CENTIMETRES = 100
ROTATIONS = "Xrotation Zrotation Yrotation"
"""The order of a shoulder's and a hip's own hinges, so that no limb passes through gimbal lock."""


def write(job: ExportJob) -> bytes:
    roots, seat = job.roots(), job.options.get("seat", 0)
    check_count("seat", seat, (0, len(roots) - 1))
    skeleton = job.skeleton(roots[seat], "a BVH")
    step = 1 / job.rate(job.own_rate)
    most = min(MAX_FRAMES, MAX_BONE_FRAMES // len(skeleton.bones))
    times = frame_times(*job.span(), step, most, "a BVH")

    motion = skeleton.move(np.array([job.footage.pose(time) for time in times]))
    turns = Y_UP * local_rotations(motion.rotations, skeleton.parents) * Y_UP.inv()
    turning = [not bone.is_end for bone in skeleton.bones]
    angles = np.unwrap(euler_angles(turns.as_matrix()[:, turning]), axis=0)
    places = CENTIMETRES * Y_UP.apply(motion.positions[:, 0])

    text, hierarchy = io.StringIO(), _joint(skeleton, 0)
    head = ["HIERARCHY", *hierarchy, "MOTION", f"Frames: {len(times)}", f"Frame Time: {step:.7f}"]
    rows = np.hstack([places, np.degrees(angles).reshape(len(times), -1)])
    np.savetxt(text, rows.round(4) + 0.0, "%.4f", header="\n".join(head), comments="")
    return text.getvalue().encode()


def euler_angles(turns: Floats) -> Floats:
    """The angles (x, z, y) for which each (3, 3) rotation is Rx Rz Ry, also in gimbal lock."""
    x = np.arctan2(turns[..., 2, 1], turns[..., 1, 1])
    z = np.arctan2(-turns[..., 0, 1], np.hypot(turns[..., 1, 1], turns[..., 2, 1]))
    last_row = np.cos(x)[..., None] * turns[..., 2, :] - np.sin(x)[..., None] * turns[..., 1, :]
    return np.stack([x, z, np.arctan2(-last_row[..., 0], last_row[..., 2])], axis=-1)


def _joint(skeleton: Skeleton, index: int) -> Iterator[str]:
    bone, offset = skeleton.bones[index], CENTIMETRES * Y_UP.apply(skeleton.offsets[index])
    lines = ["OFFSET " + " ".join(f"{length:z.4f}" for length in offset)]
    if bone.is_end:
        title = "End Site"
    else:
        word, channels = ("JOINT", "3") if index else ("ROOT", "6 Xposition Yposition Zposition")
        title = f"{word} {bone.name}"
        lines.append(f"CHANNELS {channels} {ROTATIONS}")
    for child in np.flatnonzero(skeleton.parents == index).tolist():
        lines += _joint(skeleton, child)
    yield from (title, "{", *(f"\t{line}" for line in lines), "}")
