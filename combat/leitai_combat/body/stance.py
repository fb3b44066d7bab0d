"""Checking a body in its stance: that it stands on the floor, and can be hit."""

from collections.abc import Iterator

import mujoco
import numpy as np

from leitai_combat.body.body import Body, solo_model
from leitai_combat.body.limits import solids

GROUNDED = 0.02
"""Metres within which the stance must put each sole on the floor."""
MAX_EXTENT = 3.0
"""Metres from the root to any part."""
MAX_SELF_CONTACTS = 32
MIN_EXPOSURE = 0.25
"""The share of the lines from in front to a critical part's middle that must reach the part."""

_APPROACHES = [
    np.array([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)])
    for around in np.radians(range(-80, 81, 20))
    for up in np.radians([-20, 0, 20])
]


def stance_faults(body: Body) -> Iterator[str]:
    for joint, angle, limits in zip(body.joints, body.guard, body.limits, strict=True):
        low, high = np.degrees(limits).round(3)
        if not low <= round(np.degrees(angle), 3) <= high:
            yield f"stance.joints.{joint}: must be from {low:g} to {high:g} degrees"
    model = solo_model(body)
    data = mujoco.MjData(model)
    data.qpos = body.standing()
    mujoco.mj_kinematics(model, data)
    places = np.concatenate([data.geom_xpos, data.xpos[1:], data.xipos[1:], data.xanchor])
    if not (np.linalg.norm(places - data.qpos[:3], axis=1) <= MAX_EXTENT).all():
        yield f"every link, joint, geom and mass must be within {MAX_EXTENT:g} m of the root"
        return
    soles = sole_heights(body)
    if np.ptp(soles) > GROUNDED:
        yield f"stance.joints: one sole is {100 * np.ptp(soles):.0f} cm above the other"
    elif max(map(abs, soles)) > GROUNDED:
        height = body.roles.stance.height - np.mean(soles)
        yield f"stance.height: the feet are not on the floor; {height:.3f} would put them there"
    elif (data.xipos[model.body_mass > 0, 2] < -GROUNDED).any():
        yield "a link's centre of mass is under the floor, which would hold the body up"
    mujoco.mj_collision(model, data)
    if data.ncon > MAX_SELF_CONTACTS:
        yield (
            f"in its stance it touches itself at {data.ncon} points, more than the limit of "
            f"{MAX_SELF_CONTACTS}; part those links with <contact><exclude>"
        )
    yield from _hidden_parts(body, data)


def sole_heights(body: Body) -> list[float]:
    """Of the lowest point of each foot, in the stance."""
    model = solo_model(body)
    data = mujoco.MjData(model)
    data.qpos = body.standing()
    mujoco.mj_kinematics(model, data)
    return [_lowest(model, data, model.geom(leg.foot).id) for leg in body.roles.legs]


def _hidden_parts(body: Body, data: mujoco.MjData) -> Iterator[str]:
    """Arms may guard a part, and the other critical parts, which score too, may cover the neck."""
    model, critical = solo_model(body), body.roles.critical
    arms = {link for hand in body.hands for link in body.links(hand)}
    arms -= set(body.links(body.roles.chest))
    covers = set(np.flatnonzero(solids(model) & ~np.isin(model.geom_bodyid, list(arms))).tolist())
    ids = {part: model.geom(name).id for part, name in critical.items()}
    for part, geom in ids.items():
        scoring = set(ids.values()) if part == "neck" else {geom}
        reached = [
            _first_met(model, data, covers | {geom}, data.geom_xpos[geom], approach) in scoring
            for approach in _APPROACHES
        ]
        if np.mean(reached) < MIN_EXPOSURE:
            yield f"critical.{part}: {critical[part]!r} cannot be hit: other geoms cover its front"


def _first_met(
    model: mujoco.MjModel, data: mujoco.MjData, geoms: set[int], to: np.ndarray, side: np.ndarray
) -> int:
    """The first of `geoms` on the way to a point from one side. `mj_ray` would skip unseen ones."""
    start, way = to + 3 * MAX_EXTENT * side, -side

    def distance(geom: int) -> float:
        place = (data.geom_xpos[geom], data.geom_xmat[geom], model.geom_size[geom])
        found: float = mujoco.mju_rayGeom(*place, start, way, int(model.geom_type[geom]))
        return found if found >= 0 else np.inf

    return min(sorted(geoms), key=distance)


def _lowest(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> float:
    size, upward = model.geom_size[geom], np.abs(data.geom_xmat[geom, 6:])
    box = model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_BOX
    return float(
        data.geom_xpos[geom, 2] - (size @ upward if box else size[0] + size[1] * upward[2])
    )
