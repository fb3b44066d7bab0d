"""The fighters as skinned meshes, the arena, and a marker for each blow."""

import itertools
from collections import Counter, defaultdict

import msgspec
import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from leitai.exports.gltf.document import Document
from leitai.exports.gltf.shapes import PLANE, Surface, join, tessellate
from leitai.exports.job import ExportJob, frame_times
from leitai.exports.motion.skeleton import (
    MAX_BONE_FRAMES,
    Y_UP,
    BoneMotion,
    Skeleton,
    continuous,
    local_rotations,
)
from leitai.render.footage import SLACK, Footage
from leitai.render.raster.meshes import smoothed
from leitai.render.raster.shapes import SHAPES, SPHERE
from leitai.render.style import DARK
from leitai_combat.arrays import Floats, Ints
from leitai_combat.errors import InputError
from leitai_combat.records.events import Blow, Hit
from leitai_combat.records.looks import MESH, colours, mesh_of, visible
from leitai_combat.records.replay_scene import MAX_METRES

VERSION = 1
WORLD = Rotation.from_matrix([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
"""From MuJoCo's axes to glTF's. Blender undoes it, and so has the replay's own coordinates."""
MAX_MARKERS = 20_000
JUMP = 0.001
"""Seconds in which the fighters jump to their marks at a restart."""
FLASH = 0.2
"""Seconds for which a marker shows."""
MARKER_RADIUS = 0.04
APRON = 1.0
"""Metres by which an endless floor reaches past everything on it."""


def write(job: ExportJob) -> bytes:
    footage, (start, end) = job.footage, job.span()
    skeletons = [job.skeleton(root, "a GLB") for root in job.roots()]
    most = MAX_BONE_FRAMES // sum(len(skeleton.bones) for skeleton in skeletons)
    times = frame_times(start, end, 1 / job.rate(job.own_rate), most, "a GLB")
    cuts = np.array([cut for cut in footage.cuts if start + JUMP < cut <= end + SLACK][:most])
    times = np.sort(np.concatenate([times, cuts - JUMP, cuts])).round(6)
    blows = [blow for blow in footage.blows if start <= blow.time <= end]
    blows = sorted(blows, key=lambda blow: blow.time) if job.options.get("marks", True) else []
    if len(blows) > MAX_MARKERS:
        raise InputError(f"end: a GLB marks at most {MAX_MARKERS:,} blows, not {len(blows):,}")
    if not all(map(_is_finite, blows)):
        raise InputError(f"{job.source}: a blow has a number that is not finite, or is too far off")

    title = footage.lineup.title() or footage.names[0]
    document = Document(title, extras={"leitai_version": VERSION, "start": start})
    qpos, seconds = np.array([footage.pose(time) for time in times]), (times - start).clip(0)
    reach = 0.0
    names = itertools.chain(footage.names, itertools.repeat("fighter"))
    for seat, (name, skeleton) in enumerate(zip(names, skeletons, strict=False)):
        motion = skeleton.move(qpos)
        _add_fighter(document, f"{name}_{seat}", skeleton, motion, seconds)
        reach = max(reach, np.abs(motion.positions[..., :2]).max())
    _add_arena(document, footage, skeletons[0].rest, reach)
    _add_markers(document, blows, start, seconds[-1])
    return document.encode()


def _add_fighter(
    document: Document, name: str, skeleton: Skeleton, motion: BoneMotion, seconds: Floats
) -> None:
    """It is bound in its rest pose, over the origin and facing +z, and starts in its first."""
    turns = local_rotations(WORLD * motion.rotations * Y_UP.inv(), skeleton.parents)
    quats, path = continuous(turns.as_quat()), WORLD.apply(motion.positions[:, 0])
    armature, nodes = document.node(name), list[int]()
    for index, bone in enumerate(skeleton.bones):
        node = document.node(
            bone.name,
            nodes[bone.parent] if index else armature,
            translation=Y_UP.apply(skeleton.offsets[index]) if index else path[0],
            rotation=quats[0, index],
        )
        if bone.joints:
            document.animate(node, "rotation", seconds, quats[:, index])
        nodes.append(node)
    document.animate(nodes[0], "translation", seconds, path)

    model, rest, origin = skeleton.model, skeleton.rest, skeleton.rest_positions[0] * (1, 1, 0)
    parts = defaultdict(list)
    for geom in _visible(model, list(skeleton.bone_of), (*SHAPES, MESH)):
        turn = Y_UP * Rotation.from_matrix(rest.geom_xmat[geom].reshape(3, 3))
        surface = _surface(model, geom).placed(turn, Y_UP.apply(rest.geom_xpos[geom] - origin))
        bones = np.full(len(surface.points), skeleton.bone_of[model.geom_bodyid[geom]])
        parts[_material(document, model, geom, name)].append((surface, bones))
    primitives = []
    for material, own in parts.items():
        surfaces, joints = zip(*own, strict=True)
        primitives.append(document.primitive(join(surfaces), material, np.concatenate(joints)))
    if primitives:
        skin = document.skin(name, nodes, Y_UP.apply(skeleton.rest_positions - origin))
        document.node(f"{name}_mesh", mesh=document.mesh(name, primitives), skin=skin)


def _surface(model: mujoco.MjModel, geom: int) -> Surface:
    if model.geom_type[geom] == MESH:
        return Surface(*smoothed(*mesh_of(model, geom)))
    return tessellate(model.geom_type[geom], model.geom_size[geom])


def _add_arena(document: Document, footage: Footage, rest: mujoco.MjData, reach: float) -> None:
    """One node for each fixed geom, so that ropes can be hidden from a camera."""
    model, arena = footage.model, document.node("arena")
    geoms = _visible(model, np.flatnonzero(model.body_weldid == 0).tolist(), (*SHAPES, PLANE))
    reach = max(reach, footage.ground.reach, np.abs(rest.geom_xpos[geoms, :2]).max(initial=0))
    for geom in geoms:
        shape, size = model.geom_type[geom], model.geom_size[geom]
        surface = tessellate(
            shape, np.where(size > 0, size, reach + APRON) if shape == PLANE else size
        )
        primitive = document.primitive(
            surface.placed(WORLD, np.zeros(3)), _material(document, model, geom, "arena")
        )
        name = model.geom(geom).name or f"geom_{geom}"
        turn = Rotation.from_matrix(rest.geom_xmat[geom].reshape(3, 3))
        document.node(
            name,
            arena,
            mesh=document.mesh(name, [primitive]),
            translation=WORLD.apply(rest.geom_xpos[geom]),
            rotation=(WORLD * turn * WORLD.inv()).as_quat(),
        )


def _add_markers(document: Document, blows: list[Blow], start: float, last: float) -> None:
    """Each is a ball that has no size until its blow, whose fields are the node's extras."""
    if not blows:
        return
    group, ball = document.node("blows"), tessellate(SPHERE, np.array([MARKER_RADIUS]))
    meshes, counts = {}, Counter[str]()
    for blow in blows:
        kind, colour = ("hit", DARK.hit) if isinstance(blow, Hit) else ("block", DARK.block)
        if kind not in meshes:
            material = document.material(kind, [*np.divide(colour, 255), 1], glows=True)
            meshes[kind] = document.mesh(kind, [document.primitive(ball, material)])
        counts[kind] += 1
        extras, time = msgspec.structs.asdict(blow), blow.time - start
        node = document.node(
            f"{kind}_{counts[kind]:03}",
            group,
            mesh=meshes[kind],
            translation=WORLD.apply(extras.pop("position")),
            scale=np.zeros(3),
            extras=extras | {"kind": kind, "time": round(time, 6)},
        )
        keys = np.array([0, time, time + FLASH])
        shown = keys <= max(last, time)
        sizes = np.outer([0, 1, 0], np.ones(3))
        document.animate(node, "scale", keys[shown], sizes[shown], "STEP")


def _is_finite(blow: Blow) -> bool:
    is_near = (np.abs(blow.position) <= MAX_METRES).all()
    return bool(is_near and np.isfinite([blow.speed, blow.impulse, blow.peak_force]).all())


def _visible(model: mujoco.MjModel, bodies: list[int], shapes: tuple[int, ...]) -> Ints:
    own = np.isin(model.geom_bodyid, bodies) & np.isin(model.geom_type, shapes)
    return np.flatnonzero(visible(model) & own)


def _material(document: Document, model: mujoco.MjModel, geom: int, owner: str) -> int:
    given = model.material(model.geom_matid[geom]).name if model.geom_matid[geom] >= 0 else ""
    return document.material(
        f"{owner} {given.split('/')[-1]}".strip(), colours(model)[geom].tolist()
    )
