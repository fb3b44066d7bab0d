"""Segments, solids and servos as a body's MJCF. Every link has the root's axes at rest."""

from collections.abc import Iterable, Mapping
from itertools import combinations

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from leitai.humanoids.anatomy import SIDES
from leitai.humanoids.meshes import DIGITS
from leitai.humanoids.segments import Segment, SegmentGeom
from leitai.humanoids.servos import Servo
from leitai.humanoids.solids import Solid
from leitai_combat.arrays import Floats
from leitai_combat.records.looks import VISIBLE_GROUPS

_SHAPE = mujoco.mjtGeom
_BY_SIZES = {1: _SHAPE.mjGEOM_SPHERE, 2: _SHAPE.mjGEOM_CAPSULE, 3: _SHAPE.mjGEOM_BOX}
_LIGHTEST, _LEAST_INERTIA = 1e-3, 1e-7
_BLANK = """
<mujoco>
  <default>
    <default class="solid"><geom condim="1" solref=".01 1" material="bare"/></default>
    <default class="look"><geom contype="0" conaffinity="0"/></default>
  </default>
  <asset>
    <material name="kit" rgba=".8 .1 .1 1" specular=".6"/>
    <material name="bare" rgba=".6 .62 .66 1" specular=".3"/>
  </asset>
</mujoco>
"""
_TRUNK = ("pelvis", "abdomen", "thorax", "neck", "head")
_NEIGHBOURS = [
    *(
        [f"{side}_{part}" for part in limb]
        for side in SIDES
        for limb in (("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot"))
    ),
    *([*_TRUNK, f"{side}_{part}"] for side in SIDES for part in ("upper_arm", "thigh")),
]
"""Groups of parts that pass through one another."""


def write_mjcf(
    name: str, root: Segment, solids: list[Solid], servos: Mapping[str, Servo] | None = None
) -> str:
    """Without `servos` it is only for kinematics, and draws nothing of the file's."""
    spec = mujoco.MjSpec.from_string(_BLANK)
    spec.modelname, spec.compiler.degree = name, False
    links: dict[Segment | None, tuple[mujoco.MjsBody, Floats]] = {
        None: (spec.worldbody, np.zeros(3))
    }
    for segment in root.tree():
        parent, start = links[segment.parent]
        origin = segment.joints[0].anchor if segment.joints else np.zeros(3)
        link = parent.add_body(name=segment.name, pos=_tidy(origin - start))
        links[segment] = link, origin
        _add_mass(link, segment, origin)
        _add_joints(spec, link, segment, origin, servos)
        for solid in (solid for solid in solids if solid.segment is segment):
            _add_solid(spec, link, solid, origin)
        for geom in (geom for geom in segment.geoms if geom.is_seen and servos):
            _add_look(spec, link, geom, origin)
    carriers = {solid.name: solid.segment.name for solid in solids}
    for pair in _pairs([carriers[part] for part in group] for group in _NEIGHBOURS):
        spec.add_exclude(bodyname1=pair[0], bodyname2=pair[1])
    return str(spec.to_xml())


def _pairs(groups: Iterable[list[str]]) -> list[tuple[str, str]]:
    return sorted({pair for group in groups for pair in combinations(sorted(set(group)), 2)})


def _tidy(values: Floats) -> Floats:
    return values.round(6) + 0.0


def _quaternion(axes: Floats) -> Floats:
    return _tidy(Rotation.from_matrix(axes).as_quat(canonical=True, scalar_first=True))


def _add_mass(link: mujoco.MjsBody, segment: Segment, origin: Floats) -> None:
    kg, centre, inertia = segment.mass
    moments, axes = np.linalg.eigh(inertia)
    link.mass, link.ipos = max(kg, _LIGHTEST), _tidy(centre - origin)
    # The least bit more, or rounding could leave a flat link with moments that nothing can have.
    link.inertia = moments.clip(0) + max(1e-4 * moments[-1], _LEAST_INERTIA)
    link.iquat, link.explicitinertial = _quaternion(axes * np.linalg.det(axes)), True


def _add_joints(
    spec: mujoco.MjSpec,
    link: mujoco.MjsBody,
    segment: Segment,
    origin: Floats,
    servos: Mapping[str, Servo] | None,
) -> None:
    if segment.parent is None:
        link.add_freejoint()
    for joint in segment.joints:
        hinge = link.add_joint(
            name=joint.name,
            pos=_tidy(joint.anchor - origin),
            axis=_tidy(joint.axis),
            range=joint.limits,
            ref=joint.rest,
            armature=joint.armature,
            frictionloss=joint.friction,
        )
        if servos:
            gain, damping, torque, armature = (float(f"{one:.4g}") for one in servos[joint.name])
            hinge.damping[0], hinge.armature = damping, armature
            servo = spec.add_actuator(name=joint.name, target=joint.name)
            servo.trntype, servo.forcerange = mujoco.mjtTrn.mjTRN_JOINT, (-torque, torque)
            servo.set_to_position(kp=gain)


def _add_solid(spec: mujoco.MjSpec, link: mujoco.MjsBody, solid: Solid, origin: Floats) -> None:
    geom = link.add_geom(
        spec.find_default("solid"),
        name=solid.name,
        type=_BY_SIZES[len(solid.size)],
        size=np.r_[solid.size, 0, 0][:3].round(4),
        pos=_tidy(solid.centre - origin),
        quat=_quaternion(solid.axes),
        group=0 if solid.is_seen else VISIBLE_GROUPS,
    )
    if solid.name.endswith(("_hand", "_foot")):
        geom.material = "kit"


def _add_look(spec: mujoco.MjSpec, link: mujoco.MjsBody, geom: SegmentGeom, origin: Floats) -> None:
    if geom.mesh and len(geom.mesh[0]) < 4:
        return
    look = link.add_geom(spec.find_default("look"), type=geom.shape, rgba=geom.rgba.round(3))
    if geom.mesh is None:
        look.size, look.pos = _tidy(geom.size), _tidy(geom.centre - origin)
        look.quat = _quaternion(geom.axes)
        return
    points, triangles = geom.mesh
    look.meshname = f"mesh_{len(spec.meshes)}"
    spec.add_mesh(
        name=look.meshname,
        uservert=(points @ geom.axes.T + geom.centre - origin).round(DIGITS).ravel(),
        userface=triangles.ravel(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
