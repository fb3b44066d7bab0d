"""Reading a body's MJCF, which may come from anyone, into the plain form that bouts take.

What belongs to a scene (a floor, lights, options, sensors) is left out, and what could hold a
fighter up from outside is refused. The plain form gives the same body alone and in any scene.
"""

from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

import mujoco
import numpy as np

from leitai_combat.body.limits import MASS_SETTINGS, MAX_TRIANGLES, number_faults, text_faults
from leitai_combat.mujoco_log import log_mujoco_warnings
from leitai_combat.records.looks import check_meshes
from leitai_combat.records.replay_scene import parse_mjcf

_KEPT = {
    "mujoco": {"compiler", "default", "asset", "worldbody", "contact", "actuator"},
    "default": {"default", "geom", "joint", "material", "position", "general"},
    "asset": {"material", "mesh"},
    "worldbody": {"body"},
    "contact": {"exclude"},
    "actuator": {"position", "general"},
} | dict.fromkeys(
    ("body", "frame"), frozenset(("body", "frame", "inertial", "joint", "freejoint", "geom"))
)
"""The children that each element keeps."""
_LEFT_OUT = {
    *("option", "size", "statistic", "visual", "sensor", "keyframe", "custom"),
    *("texture", "layer", "light", "camera", "site"),
}
_LEFT_OUT_ATTRIBUTES = {
    *("user", "texture", "texrepeat", "texuniform", "castshadow", "align", "simple", "fuse"),
    *("alignfree", "coordinate", "discardvisual", "fusestatic", "fitaabb", "strippath"),
    *("saveinertial", "usethread"),
}
"""Looks, and hints to the compiler that would give a body other links in one model than another."""
_SERVO = 'give each hinge <position joint="..." kp="..." forcerange="-F F"/>'


def read_mjcf(mjcf: str) -> tuple[str, mujoco.MjModel]:
    """The plain MJCF and its model. A ValueError lists what is wrong, one thing to a line."""
    log_mujoco_warnings()
    try:
        root = parse_mjcf(mjcf)
    except ElementTree.ParseError as error:
        raise ValueError(f"not valid XML: {error}") from None
    _refuse([*_prune(root), *text_faults(root)])
    check_meshes(root, MAX_TRIANGLES)
    _sort_actuators(root)
    if any(compiler.attrib.keys() & MASS_SETTINGS for compiler in root.iter("compiler")):
        _spell_out_masses(root)
        _refuse(text_faults(root))
    model = _compile(root)
    _refuse(_faults(model))
    _refuse(number_faults(model))
    return ElementTree.tostring(root, encoding="unicode"), model


def _refuse(faults: Iterable[str]) -> None:
    if listed := "\n".join(dict.fromkeys(faults)):
        raise ValueError(listed)


def _compile(root: ElementTree.Element) -> mujoco.MjModel:
    try:
        return mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))
    except (ValueError, mujoco.FatalError) as error:
        raise ValueError(" ".join(str(error).split())[:300]) from None


def _spell_out_masses(root: ElementTree.Element) -> None:
    """Give each link the `<inertial>` that the compiler's settings come to, and drop those.

    A scene has one compiler for all its fighters, which would ignore them or apply them to all.
    """
    links = list(root.iter("body"))
    for number, link in enumerate(links):
        link.set("user", str(number))
    model = _compile(root)
    for element in list(root.iter()):
        element[:] = [child for child in element if child.tag != "inertial"]
        for attribute in element.attrib.keys() & {"user", *MASS_SETTINGS}:
            del element.attrib[attribute]
    for link in map(model.body, range(1, model.nbody)):
        values = {
            "pos": link.ipos,
            "quat": link.iquat,
            "mass": link.mass,
            "diaginertia": link.inertia,
        }
        written = {name: " ".join(map(repr, array.tolist())) for name, array in values.items()}
        links[int(link.user[0])].insert(0, ElementTree.Element("inertial", written))


def _prune(parent: ElementTree.Element) -> Iterator[str]:
    for attribute in list(parent.attrib):
        if attribute in _LEFT_OUT_ATTRIBUTES or attribute.startswith("{"):  # an editor's namespace
            del parent.attrib[attribute]
    for child in list(parent):
        if child.tag in _KEPT.get(parent.tag, ()):
            yield from _prune(child)
            continue
        parent.remove(child)
        if parent.tag == "actuator":
            yield f"<{child.tag[:40]}> actuators are not supported: {_SERVO}"
        elif child.tag not in _LEFT_OUT and parent.tag not in ("default", "worldbody"):
            yield f"<{child.tag[:40]}> in <{parent.tag}> is not supported"


def _sort_actuators(root: ElementTree.Element) -> None:
    """Put them in the order that MuJoCo gives the joints: each body's own before its children's."""

    def own(link: ElementTree.Element) -> Iterator[ElementTree.Element]:
        for child in link:
            yield from own(child) if child.tag == "frame" else [child]

    joints = [one for link in root.iter("body") for one in own(link) if one.tag == "joint"]
    places = {joint.get("name"): place for place, joint in enumerate(joints)}
    sections = root.findall("actuator")
    servos = [servo for section in sections for servo in section]
    for section in sections:
        root.remove(section)
    servos.sort(key=lambda servo: places.get(servo.get("joint"), -1))
    ElementTree.SubElement(root, "actuator").extend(servos)


def _faults(model: mujoco.MjModel) -> Iterator[str]:
    kinds, roots = mujoco.mjtJoint, int((model.body_parentid[1:] == 0).sum())
    if roots != 1 or not model.njnt or model.jnt_type[0] != kinds.mjJNT_FREE:
        yield "<worldbody> must hold one <body>, the hips, and that must have a <freejoint/>"
        return
    root = (model.dof_damping, model.dof_armature, model.dof_frictionloss)
    if model.body_gravcomp.any() or model.jnt_stiffness[0] or any(one[:6].any() for one in root):
        yield "nothing may hold it up: remove gravcomp, and make the root a plain <freejoint/>"
    if ((model.geom_contype | model.geom_conaffinity) & ~1).any():
        yield "contype and conaffinity must be 0 or 1; part two links with <contact><exclude>"
    on_joints = model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT
    if not on_joints.all() or (model.actuator_trnid[:, 0] == 0).any():
        yield f"actuators must drive hinges directly: {_SERVO}"
    for index in range(1, model.njnt):
        if fault := _joint_fault(model, index):
            yield f"joint {model.joint(index).name or index!r} {fault}"


def _joint_fault(model: mujoco.MjModel, index: int) -> str | None:
    servos = np.flatnonzero(model.actuator_trnid[:, 0] == index)
    if not model.joint(index).name:
        return "needs a name"
    if model.jnt_type[index] != mujoco.mjtJoint.mjJNT_HINGE:
        return "must be a hinge; three hinges make a ball joint"
    if not model.jnt_limited[index]:
        return "needs a range"
    if len(servos) != 1:
        return f"has {len(servos)} actuators: {_SERVO}"
    if not model.actuator_forcelimited[servos[0]] or model.actuator_gear[servos[0], 0] != 1:
        return f"needs an actuator with a forcerange and no gear: {_SERVO}"
    if not _is_servo(model, servos[0]):
        return f"has an actuator that is no position servo: {_SERVO}"
    return None


def _is_servo(model: mujoco.MjModel, index: int) -> bool:
    """Whether it acts as a `<position>` does, which MuJoCo itself saves as a `<general>`."""
    gain, bias = model.actuator_gainprm[index], model.actuator_biasprm[index]
    is_affine = model.actuator_biastype[index] == mujoco.mjtBias.mjBIAS_AFFINE
    return bool(is_affine and not bias[0] and bias[1] == -gain[0])
