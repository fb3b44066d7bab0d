"""Reading a humanoid as it is published, with its includes, defaults and meshes, into segments."""

from collections.abc import Iterator
from pathlib import Path

import mujoco
import numpy as np

from leitai.humanoids.segments import Mass, Segment, SegmentGeom, SegmentJoint
from leitai.render.raster.shapes import SHAPES
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError
from leitai_combat.files.sources import Source
from leitai_combat.mujoco_log import log_mujoco_warnings
from leitai_combat.records.looks import MESH, colours, mesh_of, visible

MAX_FILE_BYTES = 32 * 2**20
MAX_BODIES, MAX_GEOMS = 500, 2000
OPEN_RANGE = np.radians(120)
"""Either way, for a joint that the file does not limit."""

_JOINT = mujoco.mjtJoint


def read_published(path: Path, notes: list[str]) -> Segment:
    """The root of the file's largest tree of bodies. `notes` gains what was left out of it."""
    model = _compile(path, notes)
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    if not model.njnt:
        raise InputError("it has no joints")
    root = int(np.bincount(model.body_rootid[model.jnt_bodyid]).argmax())
    bodies, segments = np.flatnonzero(model.body_rootid == root).tolist(), dict[int, Segment]()
    for body in bodies:
        joints = [] if body == root else list(_hinges(model, data, body))
        if joints or body == root:
            segments[body] = Segment(model.body(body).name or f"link_{body}", joints)
            if joints:
                segments[model.body_parentid[body]].adopt(segments[body])
        else:
            segments[body] = segments[model.body_parentid[body]]
        axes = data.ximat[body].reshape(3, 3)
        inertia = axes * model.body_inertia[body] @ axes.T
        segments[body].masses.append(Mass(model.body_mass[body], data.xipos[body], inertia))
    for body, geom in _geoms(model, data):
        if body in segments:
            segments[body].geoms.append(geom)
    notes += _left_out(model, root)
    return segments[root]


def _compile(path: Path, notes: list[str]) -> mujoco.MjModel:
    log_mujoco_warnings()
    try:
        file = Source(path)
        if len(file.read(MAX_FILE_BYTES)) > MAX_FILE_BYTES:
            raise ValueError(f"larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
        spec = mujoco.MjSpec.from_file(str(file.on_disk()))
        if len(spec.bodies) > MAX_BODIES or len(spec.geoms) > MAX_GEOMS:
            raise ValueError(f"more than the limit of {MAX_BODIES} bodies or {MAX_GEOMS} geoms")
        spec.compiler.fusestatic = spec.compiler.discardvisual = False
        for unused in (*spec.sensors, *spec.pairs):
            spec.delete(unused)
        notes += _drop_missing_files(spec, file.on_disk().parent)
        return spec.compile()
    except (ValueError, mujoco.FatalError) as error:
        problem = " ".join(str(error).removeprefix(f"{path}: ").split())
        raise InputError(problem[:300]) from None


def _drop_missing_files(spec: mujoco.MjSpec, folder: Path) -> Iterator[str]:
    """A robot can box without its meshes, unless they give it its masses."""
    lost = {}
    for mesh in spec.meshes:
        if mesh.file:
            file = Source(folder / mesh.compiler.meshdir) / mesh.file
            if file.exists():
                mesh.file = str(file.on_disk().absolute())
            else:
                lost[mesh.name or Path(mesh.file).stem] = mesh
    for geom in spec.geoms:
        if geom.meshname in lost:
            weight = geom.density if np.isnan(geom.mass) else geom.mass
            if weight and not geom.parent.explicitinertial and geom.parent != spec.worldbody:
                raise ValueError(
                    f"{lost[geom.meshname].file} is missing, and gives a link its mass"
                )
            spec.delete(geom)
    if lost:
        yield f"Left out {len(lost)} meshes whose files are missing, such as {next(iter(lost))}."
    for mesh in lost.values():
        spec.delete(mesh)
    for texture in spec.textures:
        if (
            texture.file
            and not (Source(folder / texture.compiler.texturedir) / texture.file).exists()
        ):
            name = texture.name or Path(texture.file).stem
            for material in spec.materials:
                material.textures = ["" if own == name else own for own in material.textures]
            spec.delete(texture)


def _hinges(model: mujoco.MjModel, data: mujoco.MjData, body: int) -> Iterator[SegmentJoint]:
    """A ball joint becomes three. A slide is none."""
    for joint in map(model.joint, np.flatnonzero(model.jnt_bodyid == body)):
        name, limits = joint.name or f"joint_{joint.id}", joint.range
        if joint.type[0] == _JOINT.mjJNT_HINGE:
            rest, axes = float(joint.qpos0[0]), {name: data.xaxis[joint.id]}
        elif joint.type[0] == _JOINT.mjJNT_BALL:
            frame, limits = data.xmat[body].reshape(3, 3).T, limits[1] * np.array([-1, 1])
            rest, axes = 0.0, {f"{name}_{'xyz'[axis]}": frame[axis] for axis in (1, 0, 2)}
        else:
            continue
        limits = limits if joint.limited[0] else rest + OPEN_RANGE * np.array([-1, 1])
        for own, axis in axes.items():
            yield SegmentJoint(
                name=own,
                anchor=data.xanchor[joint.id],
                axis=axis,
                limits=limits.clip(-2 * np.pi, 2 * np.pi),
                rest=rest,
                torque=_torque(model, joint.id),
                armature=float(joint.armature[0]),
                friction=float(joint.frictionloss[0]),
            )


def _torque(model: mujoco.MjModel, joint: int) -> float | None:
    """The least of what its strongest actuator can be asked for, can give, and may pass on."""
    kinds = (mujoco.mjtTrn.mjTRN_JOINT, mujoco.mjtTrn.mjTRN_JOINTINPARENT)
    own = np.isin(model.actuator_trntype, [*map(int, kinds)]) & (
        model.actuator_trnid[:, 0] == joint
    )
    torques = []
    for index in np.flatnonzero(own):
        force, control = np.inf, model.actuator_ctrladr[index]
        is_motor = not (model.actuator_biastype[index] or model.actuator_gaintype[index])
        if is_motor and model.actuator_ctrllimited[control]:
            force = np.abs(
                model.actuator_gainprm[index, 0] * model.actuator_ctrlrange[control]
            ).max()
        if model.actuator_forcelimited[index]:
            force = min(force, np.abs(model.actuator_forcerange[index]).max())
        if gear := np.abs(model.actuator_gear[model.actuator_outadr[index], :3]).max():
            torques.append(force * gear)
    torque = max(torques, default=np.inf)
    if model.jnt_actfrclimited[joint]:
        torque = min(torque, np.abs(model.jnt_actfrcrange[joint]).max())
    return float(torque) if 0 < torque < np.inf else None


def _geoms(model: mujoco.MjModel, data: mujoco.MjData) -> Iterator[tuple[int, SegmentGeom]]:
    seen, rgba = visible(model), colours(model)
    for geom in map(model.geom, np.flatnonzero(np.isin(model.geom_type, [*SHAPES, MESH]))):
        own = SegmentGeom(
            shape=int(geom.type[0]),
            size=geom.size.copy(),
            centre=data.geom_xpos[geom.id],
            axes=data.geom_xmat[geom.id].reshape(3, 3),
            rgba=_textured(model, geom.matid[0], rgba[geom.id]),
            is_seen=bool(seen[geom.id]),
            collides=bool(geom.contype[0] or geom.conaffinity[0]),
            mesh=mesh_of(model, geom.id) if geom.type[0] == MESH else None,
        )
        yield int(geom.bodyid[0]), own


def _textured(model: mujoco.MjModel, material: int, rgba: Floats) -> Floats:
    """A white that only carries a texture becomes that texture's mean colour."""
    role = int(mujoco.mjtTextureRole.mjTEXROLE_RGB)
    if material < 0 or (texture := model.mat_texid[material, role]) < 0 or (rgba < 1).any():
        return rgba
    pixels, channels = model.tex_width[texture] * model.tex_height[texture], model.tex_nchannel
    own = model.tex_data[model.tex_adr[texture] :][: pixels * channels[texture]]
    return np.append(np.resize(own.reshape(pixels, -1)[:, :3].mean(axis=0), 3) / 255, 1.0)


def _left_out(model: mujoco.MjModel, root: int) -> Iterator[str]:
    own = (model.body_rootid[model.jnt_bodyid] == root) & (model.jnt_bodyid != root)
    counts = {
        "tendons": model.ntendon,
        "equalities": model.neq,
        "joint springs": np.count_nonzero(model.jnt_stiffness[own]),
        "sliding joints": (model.jnt_type[own] == int(_JOINT.mjJNT_SLIDE)).sum(),
        "links' gravcomp": np.count_nonzero(model.body_gravcomp),
        "other trees of bodies": (model.body_parentid[1:] == 0).sum() - 1,
    }
    if found := [f"{what} ({count})" for what, count in counts.items() if count]:
        yield f"Left out: {', '.join(found)}."
    if balls := (model.jnt_type[own] == int(_JOINT.mjJNT_BALL)).sum():
        yield f"Made three hinges of each ball joint ({balls})."
    if endless := np.count_nonzero(own & ~model.jnt_limited):
        yield f"Limited joints that had no range ({endless}) to ±{np.degrees(OPEN_RANGE):.0f}°."
    if model.jnt_type[model.jnt_bodyid == root].tolist() != [int(_JOINT.mjJNT_FREE)]:
        yield "Put the root on a free joint."
