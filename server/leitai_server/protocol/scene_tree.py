"""A scene as a tree of links and shapes, which a client can pose and draw without MuJoCo."""

from typing import Literal, TypeAlias

import msgspec
import mujoco

from leitai_combat.arrays import Floats
from leitai_combat.records.looks import MESH, colours, mesh_of, visible

Vector: TypeAlias = tuple[float, ...]
JointKind: TypeAlias = Literal["free", "ball", "slide", "hinge"]
ShapeKind: TypeAlias = Literal["sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh"]

_JOINTS: dict[int, JointKind] = {
    int(mujoco.mjtJoint.mjJNT_FREE): "free",
    int(mujoco.mjtJoint.mjJNT_BALL): "ball",
    int(mujoco.mjtJoint.mjJNT_SLIDE): "slide",
    int(mujoco.mjtJoint.mjJNT_HINGE): "hinge",
}
_SHAPES: dict[int, ShapeKind] = {
    int(mujoco.mjtGeom.mjGEOM_SPHERE): "sphere",
    int(mujoco.mjtGeom.mjGEOM_CAPSULE): "capsule",
    int(mujoco.mjtGeom.mjGEOM_ELLIPSOID): "ellipsoid",
    int(mujoco.mjtGeom.mjGEOM_CYLINDER): "cylinder",
    int(mujoco.mjtGeom.mjGEOM_BOX): "box",
    MESH: "mesh",
}


class SceneJoint(msgspec.Struct, frozen=True):
    kind: JointKind
    address: int
    """Where the joint's values begin in `qpos`."""
    anchor: Vector
    axis: Vector
    rest: float
    """The value of a hinge or slide at which the link lies at its `pos` and `quat`."""


class Shape(msgspec.Struct, frozen=True, omit_defaults=True):
    """A visible geom, in its link's frame. Sizes are MuJoCo's: radii and half-lengths."""

    name: str
    kind: ShapeKind
    size: Vector
    pos: Vector
    quat: Vector
    rgba: Vector
    material: str
    points: bytes = b""
    """A mesh's: x, y and z of each, in the shape's frame, as little-endian 32-bit floats."""
    triangles: bytes = b""
    """Three points each, anticlockwise from outside, as little-endian 32-bit indices."""


class SceneLink(msgspec.Struct, frozen=True):
    """A MuJoCo body, in its parent's frame. Quaternions are (w, x, y, z)."""

    name: str
    parent: int
    pos: Vector
    quat: Vector
    joints: tuple[SceneJoint, ...]
    shapes: tuple[Shape, ...]


def describe_scene_tree(model: mujoco.MjModel) -> tuple[SceneLink, ...]:
    """One link per body. The first is the world, and parents come before their children."""
    drawn, rgba = visible(model), colours(model)
    shapes = {
        geom: _shape(model, geom, rgba[geom])
        for geom in range(model.ngeom)
        if drawn[geom] and model.geom_type[geom] in _SHAPES
    }
    return tuple(_link(model, body, shapes) for body in range(model.nbody))


def _link(model: mujoco.MjModel, index: int, shapes: dict[int, Shape]) -> SceneLink:
    body = model.body(index)
    joints = range(body.jntadr[0], body.jntadr[0] + body.jntnum[0])
    geoms = range(body.geomadr[0], body.geomadr[0] + body.geomnum[0])
    return SceneLink(
        name=body.name,
        parent=int(body.parentid[0]),
        pos=tuple(body.pos.tolist()),
        quat=tuple(body.quat.tolist()),
        joints=tuple(_joint(model, joint) for joint in joints),
        shapes=tuple(shapes[geom] for geom in geoms if geom in shapes),
    )


def _joint(model: mujoco.MjModel, index: int) -> SceneJoint:
    address = int(model.jnt_qposadr[index])
    return SceneJoint(
        kind=_JOINTS[model.jnt_type[index]],
        address=address,
        anchor=tuple(model.jnt_pos[index].tolist()),
        axis=tuple(model.jnt_axis[index].tolist()),
        rest=float(model.qpos0[address]),
    )


def _shape(model: mujoco.MjModel, index: int, rgba: Floats) -> Shape:
    geom = model.geom(index)
    material = model.material(geom.matid[0]) if geom.matid[0] >= 0 else None
    shape = Shape(
        name=geom.name,
        kind=_SHAPES[geom.type[0]],
        size=tuple(geom.size.tolist()),
        pos=tuple(geom.pos.tolist()),
        quat=tuple(geom.quat.tolist()),
        rgba=tuple(rgba.tolist()),
        material=material.name if material else "",
    )
    if shape.kind != "mesh":
        return shape
    points, triangles = mesh_of(model, index)
    return msgspec.structs.replace(
        shape, points=points.astype("<f4").tobytes(), triangles=triangles.astype("<u4").tobytes()
    )
