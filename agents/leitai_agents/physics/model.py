"""A body as the lane engine sees it, read from its compiled MuJoCo model.

There is a link for the root and one for each hinge, so a ball joint of three hinges has two
massless links, and a body with no joint is part of its parent's link. A link's frame lies on its
hinge, and has the root's axes while every joint is at its reference angle.
"""

from collections.abc import Collection, Sequence
from itertools import pairwise, product
from typing import Any

import mujoco
import numpy as np

from leitai_agents.physics.softness import Softness, softness_of
from leitai_agents.physics.vectors import Symmetric, Vector
from leitai_combat.arrays import Bools, Floats, Ints
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Row, Shared, Table
from leitai_combat.world.scene import FLOOR_SOLREF, ROPE_SOLREF, STEP

GROUND, EDGE, ROPE_X, ROPE_Y = range(4)
"""What a probe feels for: the ground under a point, a slab's edge under a line, or ropes."""

_SHAPE = mujoco.mjtGeom
_DEFAULT_SOLIMP = np.array([0.9, 0.95, 0.001, 0.5, 2.0])
_ENDLESS = 1e9
_GRIP = 947.0  # the damping of MuJoCo's dry friction, for each unit of inertia, until it slips


class Link(Row):
    parent: int
    leads_on: bool
    """Whether the next link is its child."""
    branches: bool
    """Whether it has any other child."""
    offset: Shared[Vector]
    """From its parent's origin."""
    axis: Shared[Vector]
    reference: float
    mass: float
    centre: Shared[Vector]
    inertia: Shared[Symmetric]
    first_probe: int
    end_probe: int
    reach: float
    """No probe is further from its origin."""


class Hinge(Row):
    """Hinge i turns link i + 1, and has one position servo."""

    gain: float
    servo_damping: float
    min_target: float
    max_target: float
    min_torque: float
    max_torque: float
    stiffness: float
    rest: float
    damping: float
    friction: float
    creep: float
    """The rate up to which its dry friction is a damper."""
    armature: float
    low: float
    high: float
    limit: Shared[Softness]


class Capsule(Row):
    """A geom, as other geoms meet it. A sphere has no length, and other shapes are rounded."""

    link: int
    centre: Shared[Vector]
    half: Shared[Vector]
    """From its centre to that of an end."""
    radius: float
    reach: float
    mobility: float
    """Its link's mean acceleration for each newton."""


class Probe(Row):
    """A place on a link that can touch the arena: a ball at `start`, or a line to `end`."""

    kind: int
    start: Shared[Vector]
    end: Shared[Vector]
    radius: float
    friction: float
    softness: Shared[Softness]


class BodyModel(Struct):
    links: Table[Link]
    hinges: Table[Hinge]
    capsules: Table[Capsule]
    """One for each of `geoms`."""
    geoms: Ints
    contact_bits: Ints
    """(capsules, 2): MuJoCo's `contype` and `conaffinity`."""
    solref: Floats
    solimp: Floats
    parted: Bools
    """(capsules, capsules): the pairs that pass through each other."""
    probes: Table[Probe]
    mass: float


class Frames:
    """A model's links and geoms at its reference pose, with the root unturned at the origin."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        self.data.qpos[:7] = np.eye(7)[3]
        mujoco.mj_kinematics(model, self.data)
        last_joints = model.body_jntadr + model.body_jntnum - 1
        self.link_of: Ints = last_joints[model.body_weldid].astype(np.int64)
        """For each of the model's bodies."""

    def place(self, body: int, point: Floats) -> Floats:
        """A point of the reference pose, in the frame of a body's link."""
        local: Floats = point - self.data.xanchor[self.link_of[body]]
        return local

    def shape(self, geom: int) -> tuple[Floats, Floats]:
        """A geom's centre in its link's frame, and as rows its axes times its half sizes."""
        centre = self.place(self.model.geom_bodyid[geom], self.data.geom_xpos[geom])
        axes = self.data.geom_xmat[geom].reshape(3, 3).T
        return centre, axes * self.model.geom_aabb[geom, 3:, None]


def describe_body(
    model: mujoco.MjModel, traced: Sequence[int] = (), roped: Collection[int] = ()
) -> BodyModel:
    """`model` holds one body. The capsules begin with the geoms `traced`, colliding or not, and
    the ropes hold back those that are `roped`."""
    frames = Frames(model)
    solid = [geom for geom in range(model.ngeom) if _collides(model, geom)]
    geoms = [*traced, *(geom for geom in solid if geom not in traced)]
    probes = [
        (frames.link_of[model.geom_bodyid[geom]], probe)
        for geom in geoms
        for probe in _probes(frames, geom, geom in solid, geom in roped)
    ]
    probes.sort(key=lambda pair: pair[0])
    links = _links(frames, np.array([link for link, _ in probes]))
    for link, probe in probes:
        reach = np.linalg.norm(probe["start"]) + probe["radius"]
        links["reach"][link] = max(links["reach"][link], reach)
    return BodyModel(
        links=links,
        hinges=Hinge.rows([_hinge(model, joint) for joint in range(1, model.njnt)]),
        capsules=Capsule.rows([_capsule(frames, geom) for geom in geoms]),
        geoms=np.array(geoms, np.int64),
        contact_bits=np.c_[model.geom_contype[geoms], model.geom_conaffinity[geoms]].astype(int),
        solref=model.geom_solref[geoms],
        solimp=model.geom_solimp[geoms],
        parted=np.array([[_are_parted(model, a, b) for b in geoms] for a in geoms]),
        probes=Probe.rows([probe for _, probe in probes]),
        mass=float(model.body_mass.sum()),
    )


def _collides(model: mujoco.MjModel, geom: int) -> bool:
    return bool(model.geom_bodyid[geom] and model.geom_contype[geom] | model.geom_conaffinity[geom])


def _are_parted(model: mujoco.MjModel, *geoms: int) -> bool:
    """MuJoCo lets a link pass through itself, its parent, and those that the model excludes."""
    a, b = sorted(model.geom_bodyid[list(geoms)].tolist())
    one, other = sorted(model.body_weldid[[a, b]])
    kin = one == other or model.body_weldid[model.body_parentid[other]] == one
    return bool(kin or (a << 16) + b in model.exclude_signature)


def _links(frames: Frames, probed: Ints) -> Table[Link]:
    model, data, links = frames.model, frames.data, Link.table(frames.model.njnt)
    every, bodies = np.arange(model.njnt), model.jnt_bodyid
    leading = every == model.body_jntadr[bodies]
    parents = np.where(leading, frames.link_of[model.body_parentid[bodies]], every - 1)
    parents[0] = -1
    links["parent"], links["axis"] = parents, data.xaxis
    links["offset"][1:] = data.xanchor[1:] - data.xanchor[parents[1:]]
    links["reference"][1:] = model.qpos0[model.jnt_qposadr[1:]]
    links["leads_on"][:-1] = parents[1:] == every[:-1]
    links["branches"][parents[parents != every - 1]] = True
    links["first_probe"] = np.searchsorted(probed, every)
    links["end_probe"] = np.searchsorted(probed, every, side="right")
    for link in np.unique(frames.link_of[1:]):
        own = 1 + np.flatnonzero(frames.link_of[1:] == link)
        masses, centres = model.body_mass[own], data.xipos[own] - data.xanchor[link]
        centre = masses @ centres / max(masses.sum(), 1e-12)
        axes, arms = data.ximat[own].reshape(-1, 3, 3), centres - centre
        spread = (masses * arms.T) @ arms
        inertia = np.einsum("bij,bj,bkj->ik", axes, model.body_inertia[own], axes)
        inertia += np.trace(spread) * np.eye(3) - spread
        links["mass"][link], links["centre"][link] = masses.sum(), centre
        links["inertia"][link] = inertia[np.triu_indices(3)]
    return links


def _hinge(model: mujoco.MjModel, index: int) -> dict[str, Any]:
    joint, dof = model.joint(index), model.jnt_dofadr[index]
    servo = model.actuator(model.actuator_trnid[:, 0].tolist().index(index))
    endless = np.array([-_ENDLESS, _ENDLESS])
    targets = servo.ctrlrange if servo.ctrllimited[0] else endless
    torques = servo.forcerange if servo.forcelimited[0] else endless
    if model.jnt_actfrclimited[index]:
        torques = np.clip(torques, *model.jnt_actfrcrange[index])
    low, high = joint.range if joint.limited[0] else endless
    damping, stiffness = joint.damping[0] - servo.biasprm[2], joint.stiffness[0] + servo.gainprm[0]
    # MuJoCo hardens a joint's constraints by as much as an implicit step makes it heavier.
    heavier = 1 + STEP * (damping + STEP * stiffness) / model.dof_M0[dof]
    mass = heavier / model.dof_invweight0[dof]
    return {
        "gain": servo.gainprm[0],
        "servo_damping": -servo.biasprm[2],
        "min_target": targets[0],
        "max_target": targets[1],
        "min_torque": torques[0],
        "max_torque": torques[1],
        "stiffness": joint.stiffness[0],
        "rest": joint.qpos_spring[0],
        "damping": joint.damping[0],
        "friction": joint.frictionloss[0],
        "creep": joint.frictionloss[0] / (_GRIP * mass),
        "armature": joint.armature[0],
        "low": low,
        "high": high,
        "limit": softness_of(model.jnt_solref[index], model.jnt_solimp[index], mass),
    }


def _capsule(frames: Frames, geom: int) -> dict[str, Any]:
    centre, edges = frames.shape(geom)
    sizes = np.linalg.norm(edges, axis=1)
    longest = 2 - int(sizes[::-1].argmax())
    radius = float(np.delete(sizes, longest).mean())
    half = edges[longest] * (1 - radius / sizes[longest])
    body, margin = frames.model.geom_bodyid[geom], frames.model.geom_margin[geom]
    return {
        "link": frames.link_of[body],
        "centre": centre,
        "half": half,
        "radius": radius + margin,
        "reach": sizes[longest] + margin,
        "mobility": frames.model.body_invweight0[body, 0],
    }


def _probes(frames: Frames, geom: int, solid: bool, roped: bool) -> list[dict[str, Any]]:
    """A contact's softness is the mean of the two geoms', and its friction the greater. The ropes
    impose their own."""
    model, (balls, radius) = frames.model, _balls(frames, geom)
    radius += model.geom_margin[geom]
    mass = 1 / model.body_invweight0[model.geom_bodyid[geom], 0]
    friction = max(float(model.geom_friction[geom, 0]), 1.0)
    solref = (model.geom_solref[geom] + FLOOR_SOLREF) / 2
    solimp = (model.geom_solimp[geom] + _DEFAULT_SOLIMP) / 2
    # The mass is shared among the four edges of MuJoCo's friction pyramid.
    soft = softness_of(solref, solimp, mass / (2 * friction**2 * (1 + friction**2)))
    ground = {"radius": radius, "friction": friction, "softness": soft}
    ropes = {"radius": radius, "softness": softness_of(ROPE_SOLREF, _DEFAULT_SOLIMP, mass / 4)}
    probes = [{"kind": GROUND, "start": ball, **ground} for ball in balls if solid]
    if solid and model.geom_type[geom] == _SHAPE.mjGEOM_BOX:
        sides = _sole(*frames.shape(geom))
        probes += [{"kind": EDGE, "start": a, "end": b, **ground} for a, b in sides]
    pairs = product((ROPE_X, ROPE_Y), balls) if roped else ()
    return probes + [{"kind": kind, "start": ball, **ropes} for kind, ball in pairs]


def _balls(frames: Frames, geom: int) -> tuple[Floats, float]:
    """The centres and the radius of balls that touch a plane where the geom would."""
    kind, (centre, edges) = frames.model.geom_type[geom], frames.shape(geom)
    if kind == _SHAPE.mjGEOM_BOX:
        return centre + np.array(list(product((-1, 1), repeat=3))) @ edges, 0.0
    if kind == _SHAPE.mjGEOM_CYLINDER:
        rim = [(x, y, z) for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1)) for z in (-1, 1)]
        return centre + np.array(rim) @ edges, 0.0
    sizes = np.linalg.norm(edges, axis=1)
    radius = float(sizes.min())
    tips = (edges * (1 - radius / sizes[:, None]))[sizes > 1.01 * radius]
    return centre + (np.concatenate([tips, -tips]) if len(tips) else np.zeros((1, 3))), radius


def _sole(centre: Floats, edges: Floats) -> list[tuple[Floats, Floats]]:
    """The four sides of the face of a box that looks most nearly down."""
    flat, level, upright = edges[np.argsort(np.abs(edges[:, 2]) / np.linalg.norm(edges, axis=1))]
    middle = centre - np.sign(upright[2]) * upright
    corners = [middle + x * flat + y * level for x, y in ((1, 1), (1, -1), (-1, -1), (-1, 1))]
    return list(pairwise([*corners, corners[0]]))
