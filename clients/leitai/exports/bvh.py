"""One fighter's motion as Biovision Hierarchy: centimetres, y up, and facing +z at rest."""

import io
import re
from collections.abc import Iterator

import mujoco
import numpy as np

from leitai.exports.job import RATES, Job, frame_times
from leitai.pictures.style import check_count
from leitai_combat.compiled import Floats
from leitai_combat.errors import InputError
from leitai_combat.scene import TICK

MAX_FRAMES = 200_000
MAX_JOINT_FRAMES = 4_000_000
CENTIMETRES = 100
AXES = [1, 2, 0]
"""BVH's x, y and z are MuJoCo's y (left), z (up) and x (forward)."""
ROTATIONS = "Xrotation Zrotation Yrotation"
"""The order of a shoulder's and a hip's own hinges, so that no limb passes through gimbal lock."""


def write(job: Job) -> bytes:
    footage, model = job.footage, job.footage.model
    bodies = _bodies(job)
    steps = np.diff(footage.times)
    own_rate = 1 / np.median(steps[steps > 0]) if steps.any() else 1 / TICK
    step = 1 / job.rate(float(np.clip(own_rate, *RATES)))
    most = min(MAX_FRAMES, MAX_JOINT_FRAMES // len(bodies))
    times = frame_times(*job.span(), step, most, "a BVH")

    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    hierarchy = list(_joint(model, data, bodies[0], _names(model, bodies)))
    rest = data.xmat[bodies].reshape(-1, 3, 3)
    places, turns = np.empty((len(times), 3)), np.empty((len(times), *rest.shape))
    for frame, time in enumerate(times):
        data.qpos[:] = footage.pose(time)
        mujoco.mj_kinematics(model, data)
        places[frame], turns[frame] = data.xpos[bodies[0]], data.xmat[bodies].reshape(-1, 3, 3)
    turns = turns @ rest.mT
    parents = [bodies.index(parent) for parent in model.body_parentid[bodies[1:]]]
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


def _bodies(job: Job) -> list[int]:
    """The chosen seat's bodies, depth first as both MuJoCo and BVH list them."""
    model, kinds = job.footage.model, mujoco.mjtJoint
    roots = model.jnt_bodyid[model.jnt_type == int(kinds.mjJNT_FREE)]
    if not len(roots):
        raise InputError(f"{job.source}: the scene has no fighter")
    seat = job.options.get("seat", 0)
    check_count("seat", seat, (0, len(roots) - 1))
    bodies: list[int] = np.flatnonzero(model.body_rootid == roots[seat]).tolist()
    shifting = (model.jnt_type == int(kinds.mjJNT_SLIDE)) | model.jnt_pos.any(axis=1)
    for joint in np.flatnonzero(shifting & np.isin(model.jnt_bodyid, bodies[1:])):
        raise InputError(
            f"{job.source}: a BVH cannot hold the joint {model.joint(joint).name[:80]!r}, which "
            "does not turn about its body's origin"
        )
    return bodies


def _names(model: mujoco.MjModel, bodies: list[int]) -> dict[int, str]:
    """Names without the seat's prefix, made plain and distinct: readers split them at spaces."""
    names: dict[int, str] = {}
    for body in bodies:
        name = re.sub(r"\W", "_", model.body(body).name.split("/")[-1][:60], flags=re.ASCII)
        while not name or name in names.values():
            name += f"_{body}"
        names[body] = name
    return names


def _joint(
    model: mujoco.MjModel, rest: mujoco.MjData, body: int, names: dict[int, str]
) -> Iterator[str]:
    parent, origin = model.body_parentid[body], rest.xpos[body]
    if parent in names:
        word, offset, channels = "JOINT", origin - rest.xpos[parent], f"3 {ROTATIONS}"
    else:
        word, offset, channels = "ROOT", np.zeros(3), f"6 Xposition Yposition Zposition {ROTATIONS}"
    lines = [_offset(offset), f"CHANNELS {channels}"]
    children = np.flatnonzero(model.body_parentid == body).tolist()
    for child in children:
        lines += _joint(model, rest, child, names)
    if not children:
        solid = (model.geom_bodyid == body) & (model.geom_contype | model.geom_conaffinity > 0)
        tip = max(rest.geom_xpos[solid] - origin, key=np.linalg.norm, default=np.zeros(3))
        lines += ["End Site", "{", f"\t{_offset(tip)}", "}"]
    yield from (f"{word} {names[body]}", "{", *(f"\t{line}" for line in lines), "}")


def _offset(metres: Floats) -> str:
    return "OFFSET " + " ".join(f"{length:z.4f}" for length in CENTIMETRES * metres[AXES])
