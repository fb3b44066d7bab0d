"""Checking a role map against its body, and explaining what is missing."""

from collections.abc import Callable, Iterator, Sequence

import mujoco
import numpy as np
from msgspec.structs import replace

from leitai_combat.body.body import CRITICAL, Body, Leg, Roles, solo_model
from leitai_combat.body.stance import stance_faults
from leitai_combat.errors import unknown
from leitai_combat.files.settings import fold

MIN_CRITICAL_SIZE = 0.02
"""The least radius, or half of a box's side, that a critical part may have, in metres."""

_SHAPES = [int(getattr(mujoco.mjtGeom, f"mjGEOM_{name}")) for name in ("SPHERE", "CAPSULE", "BOX")]


def match_names(roles: Roles, model: mujoco.MjModel) -> tuple[Roles, list[str]]:
    """`roles` with every name spelled as the MJCF spells it, and the names that it lacks."""
    faults: list[str] = []

    def finder(kind: str, names: Sequence[str]) -> Callable[[str, str], str]:
        known = {fold(name): name for name in names if name}
        if len(known) < sum(map(bool, names)):
            faults.append(f"two {kind}s' names differ only in letter case or hyphens")

        def find(field: str, name: str) -> str:
            if fold(name) not in known:
                faults.append(f"{field}: {unknown(kind, name, known.values())}")
            return known.get(fold(name), name)

        return find

    geom = finder("geom", [model.geom(index).name for index in range(model.ngeom)])
    joint = finder("joint", [model.joint(index).name for index in range(1, model.njnt)])
    faults += [
        f"critical: {unknown('part', p, CRITICAL)}" for p in roles.critical if p not in CRITICAL
    ]
    faults += [f"critical: no geom is given for {p}" for p in CRITICAL if p not in roles.critical]
    left, right = (
        Leg(
            geom("legs.foot", leg.foot),
            geom("legs.shin", leg.shin),
            tuple(joint("legs.joints", name) for name in leg.joints),
        )
        for leg in roles.legs
    )
    angles = {joint("stance.joints", name): angle for name, angle in roles.stance.joints.items()}
    matched = replace(
        roles,
        strikers=tuple(geom("strikers", name) for name in roles.strikers),
        blockers=tuple(geom("blockers", name) for name in roles.blockers),
        chest=geom("chest", roles.chest),
        head=geom("head", roles.head),
        neck=tuple(joint("neck", name) for name in roles.neck),
        critical={
            p: geom(f"critical.{p}", roles.critical[p]) for p in CRITICAL if p in roles.critical
        },
        legs=(left, right),
        stance=replace(roles.stance, joints=angles),
    )
    return matched, faults


def role_faults(body: Body) -> Iterator[str]:
    """What is wrong with a role map whose names all exist."""
    roles, model = body.roles, solo_model(body)
    feet, shins = [leg.foot for leg in roles.legs], [leg.shin for leg in roles.legs]
    if len(roles.strikers) != 2 or len(set(body.hands)) != 2:
        yield "strikers: must be the two hands, left then right; the rules add the feet"
    if len(roles.neck) not in (0, 2):
        yield "neck: must be two joints, the turn then the nod, or be left out"
    solid = [*roles.critical.values(), *roles.blockers, *feet, *shins]
    for name in dict.fromkeys([*solid, *roles.strikers]):
        geom = model.geom(name)
        if solid.count(name) > 1:
            yield f"geom {name!r} may be only one of: a critical part, a blocker, a foot, a shin"
        if name in roles.strikers and name not in roles.blockers:
            yield f"blockers: must include the hand {name!r}"
        if geom.type[0] not in _SHAPES:
            yield f"geom {name!r} has a role, so it must be a sphere, a capsule or a box"
        if not (geom.contype[0] and geom.conaffinity[0]):
            yield f"geom {name!r} has a role, so it must collide: set contype and conaffinity to 1"
    for part, name in roles.critical.items():
        geom = model.geom(name)
        sizes = geom.size if geom.type[0] == mujoco.mjtGeom.mjGEOM_BOX else geom.size[:1]
        if sizes.min() < MIN_CRITICAL_SIZE:
            yield f"critical.{part}: {name!r} needs a size of {MIN_CRITICAL_SIZE:g} m or more"
    if len(np.intersect1d(body.moving(feet[0]), body.moving(feet[1]))):
        yield "legs: a joint moves both feet; the root must be the hips, from which each leg hangs"
    for leg in roles.legs:
        own = [body.joints[index] for index in body.moving(leg.foot)]
        if sorted(leg.joints) != sorted(own) or not own:
            yield f"legs.joints: those that move {leg.foot!r} are {', '.join(own) or 'missing'}"
    if len(roles.legs[0].joints) != len(roles.legs[1].joints):
        yield "legs: both must have the same number of joints"
    for hand in body.hands:
        if len(set(body.links(hand)) - set(body.links(roles.chest))) < 2:
            yield f"strikers: {hand!r} needs an arm of two or more links from the chest"
    yield from stance_faults(body)
