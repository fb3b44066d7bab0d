"""What a body's MJCF may say, and within which limits. `docs/bodies.md` lists the same.

Attributes are checked in the text. Numbers are checked in the model, with defaults applied.
"""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from leitai_combat.body.body import MAX_JOINTS
from leitai_combat.errors import InputError
from leitai_combat.files.names import check_name
from leitai_combat.records.looks import MESH

MAX_MJCF_BYTES, MAX_ELEMENTS, MAX_DEPTH, MAX_TRIANGLES = 2**20, 1000, 48, 25_000
"""So that a scene of four keeps the limits of `replay_scene`, and its replay can be read."""
MAX_LINKS, MAX_GEOMS, MAX_SOLIDS = 128, 256, 64
MAX_CURVED_SOLIDS = 16
"""Ellipsoids and cylinders that collide, for which contacts are found by iteration."""
MIN_MASS, MAX_MASS = 1.0, 500.0

MASS_SETTINGS = {
    *("settotalmass", "boundmass", "boundinertia", "balanceinertia"),
    *("inertiafromgeom", "inertiagrouprange"),
}
"""The compiler's settings that decide masses."""
_PLACE = {"pos", "quat", "euler", "axisangle", "xyaxes", "zaxis"}
_SERVO = {
    *("name", "class", "group", "joint", "gear"),
    *("forcerange", "forcelimited", "ctrlrange", "ctrllimited"),
}
ATTRIBUTES = {
    "mujoco": {"model"},
    "compiler": {"angle", "eulerseq", "autolimits", *MASS_SETTINGS},
    "default": {"class"},
    "material": {
        *("name", "class", "rgba", "emission", "specular", "shininess", "reflectance"),
        *("metallic", "roughness"),
    },
    "mesh": {"name", "vertex", "face", "scale", "inertia"},
    "body": {"name", "childclass", "gravcomp", *_PLACE},
    "frame": {"name", "childclass", *_PLACE},
    "inertial": {"mass", "diaginertia", "fullinertia", *_PLACE},
    "freejoint": {"name", "group"},
    "joint": {
        *("name", "class", "group", "type", "pos", "axis", "range", "limited", "ref"),
        *("stiffness", "springref", "damping", "armature", "frictionloss"),
        *("solreflimit", "solimplimit", "actuatorfrcrange", "actuatorfrclimited"),
    },
    "geom": {
        *("name", "class", "group", "material", "rgba", "type", "size", "fromto", *_PLACE),
        *("mass", "density", "contype", "conaffinity", "condim", "friction", "margin"),
        *("solref", "solimp", "mesh"),
    },
    "exclude": {"name", "body1", "body2"},
    "position": {"kp", "kv", "dampratio", "inheritrange", *_SERVO},
    "general": {"gainprm", "biasprm", "biastype", "input", *_SERVO},
}
_TEXTS = {"name", "class", "childclass", "model", "material", "mesh", "joint", "body1", "body2"}

_SHAPE = mujoco.mjtGeom
_CURVED = [int(_SHAPE.mjGEOM_ELLIPSOID), int(_SHAPE.mjGEOM_CYLINDER)]
_SHAPES = [*map(int, (_SHAPE.mjGEOM_SPHERE, _SHAPE.mjGEOM_CAPSULE, _SHAPE.mjGEOM_BOX)), *_CURVED]


def text_faults(root: ElementTree.Element) -> Iterator[str]:
    for element in root.iter():
        for attribute in sorted(element.attrib.keys() - ATTRIBUTES.get(element.tag, set())):
            yield f"{attribute[:40]} in <{element.tag}> is not supported: remove it"
        for attribute in sorted(element.attrib.keys() - _TEXTS):
            if re.search(r"(?i)nan|inf", element.attrib[attribute]):
                yield f"{attribute[:40]} in <{element.tag}> must be finite"
        if element.get("input", "pos") != "pos":
            yield f'input in <{element.tag}> must be "pos"'
        for attribute in ("name", "class", "model"):
            name, what = element.get(attribute) or "unnamed", f"{attribute} in <{element.tag}>"
            try:
                check_name(re.sub(r"\s", "_", name), what)  # MuJoCo keeps the spaces around a name
            except InputError as error:
                yield str(error)
    yield from _counts(
        ("elements", sum(1 for _ in root.iter()), MAX_ELEMENTS),
        ("levels of elements", _depth(root), MAX_DEPTH),
        ("bytes, written out", len(ElementTree.tostring(root, "utf-8")), MAX_MJCF_BYTES),
    )


def number_faults(model: mujoco.MjModel) -> Iterator[str]:
    solid = solids(model)
    yield from _counts(
        ("hinges", model.njnt - 1, MAX_JOINTS),
        ("links", model.nbody - 1, MAX_LINKS),
        ("geoms", model.ngeom, MAX_GEOMS),
        ("geoms that collide", solid.sum(), MAX_SOLIDS),
        (
            "ellipsoids and cylinders that collide",
            np.isin(model.geom_type[solid], _CURVED).sum(),
            MAX_CURVED_SOLIDS,
        ),
        ("kg", model.body_mass.sum(), MAX_MASS),
    )
    if model.body_mass.sum() < MIN_MASS:
        yield f"it has {model.body_mass.sum():g} kg, less than the limit of {MIN_MASS:g}"
    if not np.isin(model.geom_type, [*_SHAPES, MESH]).all():
        yield "a geom must be a sphere, a capsule, a box, an ellipsoid, a cylinder or a mesh"
    if solid[model.geom_type == MESH].any() or model.mesh_graph.size:
        yield "a mesh is only for the eye: set its geom's contype and conaffinity to 0"
    if not np.isin(model.geom_condim[solid], (1, 3)).all():
        yield "condim must be 1 or 3"
    if model.jnt_stiffnesspoly.any() or model.dof_dampingpoly.any():
        yield "stiffness and damping must each be one number"
    yield from _ranges(
        "a geom or a material", ("rgba", [*model.geom_rgba, *model.mat_rgba], 0, 255)
    )
    yield from _link_faults(model)
    yield from _geom_faults(model)
    yield from _hinge_faults(model)


def solids(model: mujoco.MjModel) -> np.ndarray:
    """For each geom, whether it collides."""
    return np.asarray((model.geom_contype | model.geom_conaffinity) != 0)


def _link_faults(model: mujoco.MjModel) -> Iterator[str]:
    for link in map(model.body, range(1, model.nbody)):
        # An inertia beyond what its mass could have would keep a fighter from toppling.
        most = round(0.1 + float(link.mass[0]), 3)
        yield from _ranges(
            f"body {link.name or link.id!r}",
            ("pos", link.pos, -100, 100),
            ("inertia", link.inertia, 0, most),
        )


def _geom_faults(model: mujoco.MjModel) -> Iterator[str]:
    for geom, solid in zip(map(model.geom, range(model.ngeom)), solids(model), strict=True):
        where = f"geom {geom.name or geom.id!r}"
        yield from _ranges(where, ("size", geom.size, 0, 1 if geom.type[0] != MESH else 2))
        if solid:
            yield from _ranges(
                where,
                ("margin", geom.margin, 0, 0.005),
                ("friction", geom.friction, 0, 5),
                *_softness("solref", geom.solref, "solimp", geom.solimp),
            )


def _hinge_faults(model: mujoco.MjModel) -> Iterator[str]:
    for joint in map(model.joint, range(1, model.njnt)):
        yield from _ranges(
            f"joint {joint.name!r}",
            ("range and ref, in degrees,", np.degrees([*joint.range, *joint.qpos0]), -360, 360),
            ("springref, in degrees,", np.degrees(joint.qpos_spring), -360, 360),
            ("stiffness", joint.stiffness, 0, 2000),
            ("damping", joint.damping, 0, 500),
            ("armature", joint.armature, 0, 5),
            ("frictionloss", joint.frictionloss, 0, 100),
            ("actuatorfrcrange", model.jnt_actfrcrange[joint.id], -2000, 2000),
            *_softness(
                "solreflimit", model.jnt_solref[joint.id], "solimplimit", model.jnt_solimp[joint.id]
            ),
        )
    for servo in map(model.actuator, range(model.nu)):
        yield from _ranges(
            f"the actuator of {model.joint(servo.trnid[0]).name!r}",
            ("kp", servo.gainprm[0], 0, 10_000),
            ("kv", -servo.biasprm[2], 0, 200),
            ("forcerange", servo.forcerange, -2000, 2000),
            ("ctrlrange", servo.ctrlrange, -1000, 1000),
        )


_Range = tuple[str, ArrayLike, float, float]


def _softness(ref: str, solref: np.ndarray, imp: str, solimp: np.ndarray) -> list[_Range]:
    """A part that gives way too far would take the weight out of blows on it."""
    return [
        (f"{ref}'s time constant", solref[0], 0.001, 0.05),
        (f"{ref}'s damping ratio", solref[1], 0.5, 2),
        (f"{imp}'s first number and midpoint", solimp[[0, 3]], 0, 1),
        (f"{imp}'s second number", solimp[1], 0.8, 1),
        (f"{imp}'s width", solimp[2], 0, 0.03),
        (f"{imp}'s power", solimp[4], 1, 6),
    ]


def _ranges(where: str, *ranges: _Range) -> Iterator[str]:
    slack = 1e-3  # for radians that were written with few digits
    for what, values, low, high in ranges:
        for value in np.ravel(values).tolist():
            if not low - slack * abs(low) <= value <= high + slack * high:
                yield f"{where}: {what} must be from {low:g} to {high:g}, not {value:g}"
                break


def _counts(*counts: tuple[str, float, float]) -> Iterator[str]:
    for what, count, most in counts:
        if not count <= most:
            yield f"it has {count:g} {what}, more than the limit of {most:g}"


def _depth(element: ElementTree.Element) -> int:
    return 1 + max(map(_depth, element), default=0)
