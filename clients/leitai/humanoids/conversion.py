"""From a humanoid as it is published to a body's MJCF and role map."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import mujoco
import numpy as np
import tomli_w

from leitai.humanoids.anatomy import SIDES, Anatomy, find_anatomy
from leitai.humanoids.guard import GuardSolver
from leitai.humanoids.meshes import thin_meshes
from leitai.humanoids.published import read_published
from leitai.humanoids.segments import Segment, SegmentJoint
from leitai.humanoids.servos import design_servos
from leitai.humanoids.solids import Solid, fit_solids, scale_of
from leitai.humanoids.writing import write_mjcf
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.body.body import CRITICAL, MAX_JOINTS, Body, Leg, Roles, Stance
from leitai_combat.body.holding import holding_faults, holding_shares
from leitai_combat.body.limits import MAX_GEOMS
from leitai_combat.body.loading import find_body
from leitai_combat.errors import InputError
from leitai_combat.files.names import check_name, default_name
from leitai_combat.files.settings import fold
from leitai_combat.files.sources import Source

ROLE_MAP, MJCF = "body.toml", "body.xml"
UNTRAINED, TRAINED = "fighter.toml", "trained.toml"
"""Strategies: one for whole-body sampling, and one for the boxing repertoire."""

_KNEES = np.radians([40, 32, 24, 16])
_EASY = 0.35  # the share of a leg's torques that standing may take, with the rest left for moving
_NEARER = 0.15  # metres, for sampling alone: a weaker body lunges less far than the boxer
_SAMPLING = {
    "weights": {"impact": 2.5, "guard": 0.1},  # a weak arm's punch is slow, and is seldom found
    "attack": {"bonus": 4.0, "half_life": 0.35},
    "planner": {"rollouts_per_second": 3200},  # with the boxer's, weak ankles often trip
}
_INSIDE = 0.29  # metres, once trained: it shifts its weight less far too
_BOXING = {
    "weights": {"impact": 7.0, "stamina": 0.4, "balance": 10.0},
    "attack": {"bonus": 0.4, "min_speed": 3.2},  # or no punch of a weak arm seems worth throwing
    "planner": {"horizon": 0.6},
}
_BOXER_ARM = 0.62


class Conversion(NamedTuple):
    body: Body
    files: dict[str, str]
    """The text of each, by its name."""
    notes: list[str]
    """What was changed and guessed."""


def convert_humanoid(path: Path, name: str | None = None) -> Conversion:
    """Read an MJCF or URDF file. The body is called `name`, or else as the file is."""
    name = default_name(path.stem) if name is None else check_name(name, "name")
    try:
        return _convert(path, name)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _convert(path: Path, name: str) -> Conversion:
    notes: list[str] = []
    anatomy = find_anatomy(read_published(path, notes), notes)
    root, solids = anatomy.spine[0], fit_solids(anatomy, notes)
    _part_names(root)
    _thin_looks(root, len(solids), notes)
    roles = _roles(name, anatomy, solids, notes)
    body = _stand(anatomy, roles, solids)
    notes += _account(anatomy, body)
    comments = "".join(f"# {' '.join(note.split())}\n" for note in notes)
    table = msgspec.to_builtins(body.roles)
    del table["footwork"]
    shorter = _BOXER_ARM - anatomy.arms[0].length
    files = {
        ROLE_MAP: f"{comments}\n{tomli_w.dumps(table)}",
        MJCF: body.mjcf,
        UNTRAINED: _strategy(name, "whole_body", shorter + _NEARER, **_SAMPLING),
        TRAINED: _strategy(name, "balanced", shorter + _INSIDE, **_BOXING),
    }
    stored = Source(Path(), {file: text.encode() for file, text in files.items()})
    body = find_body(ROLE_MAP, stored)
    if faults := list(holding_faults(body)):
        raise InputError(f"it is too weak for any guard: {faults[0]}")
    return Conversion(body=body, files=files, notes=notes)


def _strategy(name: str, parent: str, nearer: float, **more: object) -> str:
    distance = round(max(load_strategy(parent).style.distance - nearer, 0.5), 2)
    table = {"name": name, "extends": parent, "body": ROLE_MAP, "style": {"distance": distance}}
    return tomli_w.dumps(table | more)


def _part_names(root: Segment) -> None:
    """Short enough, and unlike one another in more than letter case."""
    joints = [joint for segment in root.tree() for joint in segment.joints]
    if len(joints) > MAX_JOINTS:
        raise InputError(f"it has {len(joints)} hinges, more than the limit of {MAX_JOINTS}")
    kinds: list[Sequence[Segment | SegmentJoint]] = [list(root.tree()), joints]
    for parts in kinds:
        taken = {"world"}
        for number, part in enumerate(parts):
            part.name = default_name(part.name.replace("/", "_"))[-56:]
            part.name += f"_{number}" * (fold(part.name) in taken)
            taken.add(fold(part.name))


def _thin_looks(root: Segment, solids: int, notes: list[str]) -> None:
    looks = [geom for segment in root.tree() for geom in segment.geoms if geom.is_seen]
    looks.sort(key=lambda geom: -geom.area)
    most = MAX_GEOMS - solids
    for geom in looks[most:]:
        geom.is_seen = False
    if looks[most:]:
        notes.append(f"Left out the {len(looks) - most} smallest geoms, past the limit.")
    thin_meshes(looks[:most], notes)


def _roles(name: str, anatomy: Anatomy, solids: list[Solid], notes: list[str]) -> Roles:
    left, right = (
        Leg(f"{side}_foot", f"{side}_shin", tuple(joint.name for joint in leg.joints))
        for side, leg in zip(SIDES, anatomy.legs, strict=True)
    )
    arm = ("_hand", "_wrist", "_forearm", "_upper_arm")
    return Roles(
        name=name,
        mjcf=MJCF,
        strikers=tuple(f"{side}_hand" for side in SIDES),
        blockers=tuple(solid.name for solid in solids if solid.name.endswith(arm)),
        chest="thorax",
        head="head",
        neck=_gaze_joints(anatomy, notes),
        critical={part: part for part in CRITICAL},
        legs=(left, right),
        stance=Stance(height=0),
    )


def _gaze_joints(anatomy: Anatomy, notes: list[str]) -> tuple[str, ...]:
    """The hinges nearest the head that turn it left and nod it down, reversed if need be."""
    joints = [joint for segment in anatomy.neck for joint in segment.joints]
    found = [[one for one in joints if abs(one.axis[axis]) > 0.9] for axis in (2, 1)]
    if not all(found):
        notes.append("Its neck cannot both turn and nod, so it has no gaze.")
        return ()
    for axis, (*_, joint) in zip((2, 1), found, strict=True):
        if joint.axis[axis] < 0:
            joint.axis, joint.limits, joint.rest = -joint.axis, -joint.limits[::-1], -joint.rest
            notes.append(f"Reversed the angle of {joint.name}, for the gaze.")
    return tuple(own[-1].name for own in found)


def _stand(anatomy: Anatomy, roles: Roles, solids: list[Solid]) -> Body:
    """In the lowest guard that its legs hold with ease, or else the highest."""
    root = anatomy.spine[0]
    model = mujoco.MjModel.from_xml_string(mjcf := write_mjcf(roles.name, root, solids))
    bare = Body(
        roles=roles,
        mjcf=mjcf,
        joints=tuple(model.joint(index).name for index in range(1, model.njnt)),
        limits=model.jnt_range[1:],
        mass=float(model.body_mass.sum()),
    )
    solver = GuardSolver(anatomy, bare, scale_of(anatomy))
    for knees in _KNEES:
        body = replace(bare, roles=msgspec.structs.replace(roles, stance=solver.solve(knees)))
        servos = design_servos(anatomy, body)
        body = replace(body, mjcf=write_mjcf(roles.name, root, solids, servos))
        if holding_shares(body)[body.legs].max() < _EASY:
            break
    return body


def _account(anatomy: Anatomy, body: Body) -> list[str]:
    joints = [joint for segment in anatomy.spine[0].tree() for joint in segment.joints]
    guessed = [joint.name for joint in joints if joint.torque is None]
    torques = "within the file's own torque limits" if not guessed else "and guessed all torques"
    if 0 < len(guessed) < len(joints):
        torques = f"within the file's torque limits, which are guessed for {', '.join(guessed)}"
    links = {
        "hips": anatomy.spine[:1],
        "chest": anatomy.spine[-1:],
        "head": [*anatomy.spine, *anatomy.neck][-1:],
        "hands": [arm.segments[-1] for arm in anatomy.arms],
        "feet": [leg.segments[-1] for leg in anatomy.legs],
    }
    found = {part: [link.name for link in own] for part, own in links.items()}
    found["elbows"] = [arm.middle.name for arm in anatomy.arms]
    found["knees"] = [leg.middle.name for leg in anatomy.legs]
    shares = holding_shares(body)
    return [
        f"Made {len(joints)} servos, with gains and damping from the inertias, {torques}.",
        *(f"Guessed the {part}: {', '.join(names)}." for part, names in found.items()),
        f"Found a guard. It is hardest on {body.joints[shares.argmax()]}, which holds it with "
        f"{shares.max():.0%} of its torque.",
    ]
