"""One fighter's motion as Biovision Hierarchy: centimetres, y up, and facing +z at rest."""

import io
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import mujoco
import numpy as np

from leitai.exports.job import RATES, ExportJob, frame_times
from leitai.render.footage import root_bodies
from leitai.render.style import check_count
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError
from leitai_combat.world.scene import TICK

MAX_FRAMES = 200_000
MAX_JOINT_FRAMES = 4_000_000
CENTIMETRES = 100
AXES = [1, 2, 0]
"""BVH's x, y and z are MuJoCo's y (left), z (up) and x (forward)."""
ROTATIONS = "Xrotation Zrotation Yrotation"
"""The order of a shoulder's and a hip's own hinges, so that no limb passes through gimbal lock."""


class _Bone(NamedTuple):
    """A joint of the file. A body has one for each point that its own joints turn about."""

    body: int
    joints: list[int]
    """Those of MuJoCo's that turn about this point: none, in a body that is welded."""
    parent: int
    """An index among the bones, or -1."""


def write(job: ExportJob) -> bytes:
    footage, model = job.footage, job.footage.model
    bones = _bones(model, _bodies(job))
    steps = np.diff(footage.times)
    own_rate = 1 / np.median(steps[steps > 0]) if steps.any() else 1 / TICK
    step = 1 / job.rate(float(np.clip(own_rate, *RATES)))
    most = min(MAX_FRAMES, MAX_JOINT_FRAMES // len(bones))
    times = frame_times(*job.span(), step, most, "a BVH")

    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    hierarchy = list(_joint(model, data, bones, _names(model, bones), 0))
    rest = _turns(model, data, bones)
    places, turns = np.empty((len(times), 3)), np.empty((len(times), *rest.shape))
    for frame, time in enumerate(times):
        data.qpos[:] = footage.pose(time)
        mujoco.mj_kinematics(model, data)
        places[frame], turns[frame] = data.xpos[bones[0].body], _turns(model, data, bones)
    turns = turns @ rest.mT
    parents = [bone.parent for bone in bones[1:]]
    turns[:, 1:] = turns[:, parents].mT @ turns[:, 1:]
    angles = np.unwrap(euler_angles(turns[..., AXES, :][..., AXES]), axis=0)

    text = io.StringIO()
    head = ["HIERARCHY", *hierarchy, "MOTION", f"Frames: {len(times)}", f"Frame Time: {step:.7f}"]
    rows = np.hstack([CENTIMETRES * places[:, AXES], np.degrees(angles).reshape(len(times), -1)])
    np.savetxt(text, rows.round(4) + 0.0, "%.4f", header="\n".join(head), comments="")
    return text.getvalue().encode()


def euler_angles(turns: Floats) -> Floats:
    """The angles (x, z, y) for which each (3, 3) rotation is Rx Rz Ry, also in gimbal lock."""
    x = np.arctan2(turns[..., 2, 1], turns[..., 1, 1])
    z = np.arctan2(-turns[..., 0, 1], np.hypot(turns[..., 1, 1], turns[..., 2, 1]))
    last_row = np.cos(x)[..., None] * turns[..., 2, :] - np.sin(x)[..., None] * turns[..., 1, :]
    return np.stack([x, z, np.arctan2(-last_row[..., 0], last_row[..., 2])], axis=-1)


def _bodies(job: ExportJob) -> list[int]:
    """The chosen seat's bodies, depth first as both MuJoCo and BVH list them."""
    model, kinds = job.footage.model, mujoco.mjtJoint
    if not (roots := root_bodies(model)):
        raise InputError(f"{job.source}: the scene has no fighter")
    seat = job.options.get("seat", 0)
    check_count("seat", seat, (0, len(roots) - 1))
    bodies: list[int] = np.flatnonzero(model.body_rootid == roots[seat]).tolist()
    hinged = model.jnt_type == int(kinds.mjJNT_HINGE)
    lone = model.body_jntnum[model.jnt_bodyid] == 1
    turning = hinged | (lone & (model.jnt_type == int(kinds.mjJNT_BALL)))
    for joint in np.flatnonzero(~turning & np.isin(model.jnt_bodyid, bodies[1:])):
        raise InputError(
            f"{job.source}: a BVH cannot hold the joint {model.joint(joint).name[:80]!r}, which "
            "is neither a hinge nor its body's only ball"
        )
    return bodies


def _bones(model: mujoco.MjModel, bodies: list[int]) -> list[_Bone]:
    bones: list[_Bone] = []
    last: dict[int, int] = {}
    for body in bodies:
        parent = last.get(model.body_parentid[body], -1)
        own = np.flatnonzero(model.jnt_bodyid == body).tolist()
        pivots = itertools.groupby(own, key=lambda joint: model.jnt_pos[joint].tolist())
        for joints in [list(shared) for _, shared in pivots] or [[]]:
            bones.append(_Bone(body, joints, parent))
            parent = last[body] = len(bones) - 1
    return bones


def _turns(model: mujoco.MjModel, data: mujoco.MjData, bones: list[_Bone]) -> Floats:
    """(bones, 3, 3) in the world: each one's body's, less the hinges of that body's later bones."""
    turns: Floats = data.xmat[[bone.body for bone in bones]].reshape(-1, 3, 3)
    quat, undo = np.empty(4), np.empty(9)
    for index, bone in reversed(list(enumerate(bones[1:], 1))):
        if bones[bone.parent].body == bone.body:
            turns[bone.parent] = turns[index]
            for joint in reversed(bone.joints):
                at = model.jnt_qposadr[joint]
                mujoco.mju_axisAngle2Quat(quat, data.xaxis[joint], model.qpos0[at] - data.qpos[at])
                mujoco.mju_quat2Mat(undo, quat)
                turns[bone.parent] = undo.reshape(3, 3) @ turns[bone.parent]
    return turns


def _names(model: mujoco.MjModel, bones: list[_Bone]) -> list[str]:
    """Names without the seat's prefix, made plain and distinct: readers split them at spaces."""
    names: list[str] = []
    for index, bone in enumerate(bones):
        name = re.sub(r"\W", "_", model.body(bone.body).name.split("/")[-1][:60], flags=re.ASCII)
        while not name or name in names:
            name += f"_{index}"
        names.append(name)
    return names


def _joint(
    model: mujoco.MjModel, rest: mujoco.MjData, bones: list[_Bone], names: list[str], index: int
) -> Iterator[str]:
    bone, origin = bones[index], _pivot(rest, bones[index])
    offset = origin - _pivot(rest, bones[bone.parent]) if index else np.zeros(3)
    word, channels = ("JOINT", "3") if index else ("ROOT", "6 Xposition Yposition Zposition")
    lines = [_offset(offset), f"CHANNELS {channels} {ROTATIONS}"]
    children = [child for child, other in enumerate(bones) if other.parent == index]
    for child in children:
        lines += _joint(model, rest, bones, names, child)
    if not children:
        solid = (model.geom_bodyid == bone.body) & (model.geom_contype | model.geom_conaffinity > 0)
        tip = max(rest.geom_xpos[solid] - origin, key=np.linalg.norm, default=np.zeros(3))
        lines += ["End Site", "{", f"\t{_offset(tip)}", "}"]
    yield from (f"{word} {names[index]}", "{", *(f"\t{line}" for line in lines), "}")


def _pivot(data: mujoco.MjData, bone: _Bone) -> Floats:
    pivot: Floats = data.xanchor[bone.joints[0]] if bone.joints else data.xpos[bone.body]
    return pivot


def _offset(metres: Floats) -> str:
    return "OFFSET " + " ".join(f"{length:z.4f}" for length in CENTIMETRES * metres[AXES])
