"""The simple shapes that collide, fitted to what the file draws: one for each part of a boxer."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import ConvexHull

from leitai.humanoids.anatomy import SIDES, Anatomy, Limb
from leitai.humanoids.segments import Mass, Segment, SegmentJoint, surface_points, unit
from leitai_combat.arrays import Floats
from leitai_combat.body.roles import MIN_CRITICAL_SIZE

BOXER_LEG = 0.93
"""Metres from the boxer's hip to its sole. Lengths here are the boxer's, and are scaled."""

_X, _Y, _Z = np.eye(3)
_ENOUGH = 40  # points, to fit a shape to
_TRUNK = {"pelvis": (-0.15, 0.27), "abdomen": (0.27, 0.62), "thorax": (0.62, 1.1)}
"""The heights of each part, with the hip joints at 0 and the shoulders at 1."""
_TRUNK_DEPTH, _TRUNK_WIDTH = 0.1, 0.15
_HEAD, _GLOVE, _ARM, _THIGH, _SHIN = 0.095, 0.062, 0.042, 0.064, 0.048  # radii
_SOLE = np.array([0.125, 0.05, 0.025])  # half sizes
_FOOT_SHARE = 0.012  # of the body's mass


@dataclass(frozen=True)
class Solid:
    """A box, if it has three half sizes. Else a capsule along its z axis, or a sphere."""

    name: str
    segment: Segment
    centre: Floats
    size: tuple[float, ...]
    axes: Floats = field(default_factory=lambda: np.eye(3))
    is_seen: bool = False
    """Whether the file draws nothing in its place."""


def scale_of(anatomy: Anatomy) -> float:
    """The humanoid's size, with the boxer's as 1."""
    return anatomy.legs[0].length / BOXER_LEG


def fit_solids(anatomy: Anatomy, notes: list[str]) -> list[Solid]:
    """A leg with no ankle gains one, and a foot."""
    scale = scale_of(anatomy)
    solids = [*_trunk(anatomy, scale)]
    solids += _head(anatomy, solids[-1], scale, notes)
    stumps = [leg for leg in anatomy.legs if not leg.end_joints]
    kg = sum(segment.mass.kg for segment in anatomy.spine[0].tree())
    for side, arm, leg in zip(SIDES, anatomy.arms, anatomy.legs, strict=True):
        foot = _add_foot(side, leg, scale, kg) if leg in stumps else _foot(side, leg, scale)
        solids += [*_arm(side, arm, scale), *_leg(side, leg, scale), foot]
    if stumps:
        notes.append(
            f"Its legs end in no foot to stand on, so each has gained one of "
            f"{_FOOT_SHARE * kg:.1f} kg, on an ankle of two hinges."
        )
    notes.append(f"Fitted {len(solids)} simple shapes for collisions, with gloves for hands.")
    return solids


def _points(*segments: Segment) -> Floats:
    """Of what is drawn, or else of what collides."""
    geoms = [[one for one in part.geoms if one.is_seen] or part.geoms for part in segments]
    return surface_points([geom for own in geoms for geom in own])


def _extent(segment: Segment) -> Floats:
    """Its points. One that has none reaches twice as far as its centre of mass."""
    points = _points(segment)
    return points if len(points) else 2 * segment.mass.centre[None] - segment.joints[-1].anchor


def _is_bare(*segments: Segment) -> bool:
    return not any(geom.is_seen for segment in segments for geom in segment.geoms)


def _bounds(points: Floats) -> tuple[Floats, Floats]:
    """The centre and the half sizes of a box around all but the outliers."""
    low, high = np.percentile(points, [1, 99], axis=0)
    return (low + high) / 2, (high - low) / 2


def _rounded(name: str, segment: Segment, centre: Floats, half: Floats, is_seen: bool) -> Solid:
    """The capsule that fills an upright box, and lies across it or stands in it."""
    along = 1 if half[1] > half[2] else 2
    radius = max(float(np.delete(half, along).mean()), 1.05 * MIN_CRITICAL_SIZE)
    size = (radius, half[along] - radius) if half[along] > 1.1 * radius else (radius,)
    return Solid(name, segment, centre, size, _frame(np.eye(3)[along]), is_seen)


def _frame(z: Floats, towards: Floats = _X) -> Floats:
    """Axes with that z, and x as near `towards` as it can be."""
    y = unit(np.cross(z, towards if abs(unit(towards) @ z) < 0.99 else _Y))
    return np.column_stack([np.cross(y, z), y, z])


def _trunk(anatomy: Anatomy, scale: float) -> Iterator[Solid]:
    spine, hips, shoulders = anatomy.spine, anatomy.legs[0].top[2], anatomy.arms[0].top
    points = _points(*spine)
    for name, shares in _TRUNK.items():
        low, high = hips + np.array(shares) * (shoulders[2] - hips)
        own = points[(points[:, 2] > low) & (points[:, 2] < high)]
        is_drawn, height = len(own) >= _ENOUGH, (low + high) / 2
        usual = np.array([_TRUNK_DEPTH, _TRUNK_WIDTH, 0]) * scale
        centre, half = _bounds(own) if is_drawn else (np.zeros(3), usual)
        width = min(max(half[1], 0.5 * usual[1]), 0.9 * shoulders[1])
        half = np.array([max(half[0], 0.5 * usual[0]), width, (high - low) / 2])
        below = [one for one in spine[1:] if one.joints[0].anchor[2] < height]
        segment = {"pelvis": spine[0], "thorax": spine[-1]}.get(name, [spine[0], *below][-1])
        centre = np.array([centre[0], 0, height])
        yield _rounded(name, segment, centre, half, not is_drawn or _is_bare(*spine))


def _head(anatomy: Anatomy, thorax: Solid, scale: float, notes: list[str]) -> list[Solid]:
    """And the neck. The head is the top of whatever rises between the shoulders."""
    segment, shoulders = [thorax.segment, *anatomy.neck][-1], anatomy.arms[0].top
    points, collar = _points(segment), shoulders[2] + 0.06 * scale
    points = points[(points[:, 2] > collar) & (np.abs(points[:, 1]) < shoulders[1])]
    if is_drawn := len(points) >= _ENOUGH and points[:, 2].max() > collar + 0.07 * scale:
        top, bottom = points[:, 2].max(), points[:, 2].min()
        centre, half = _bounds(points[points[:, 2] > bottom + 0.35 * (top - bottom)])
        half[:2] = half[:2].mean().clip(0.6 * _HEAD * scale, 2 * _HEAD * scale)
        half[2] = np.clip((top - bottom) / 2, half[0], 1.3 * half[0])
        centre = np.array([centre[0], 0, top - half[2]])
    else:
        half = np.full(3, _HEAD * scale)
        centre = np.array([thorax.centre[0], 0, collar + 1.5 * half[2]])
        notes.append("It has no head to hit, so it has gained one, of no weight.")
    head = _rounded("head", segment, centre, half, not is_drawn or _is_bare(segment))
    throat = np.array([(centre[0] + thorax.centre[0]) / 2, 0, (collar + centre[2] - half[2]) / 2])
    carrier = [thorax.segment, *anatomy.neck[:1]][-1]
    return [_rounded("neck", carrier, throat, 0.55 * half[[0, 0, 0]], head.is_seen), head]


def _bone(
    name: str, drawn: list[Segment], segment: Segment, ends: tuple[Floats, Floats], usual: float
) -> Solid:
    """A capsule between two points, as thick as what is drawn around their middle."""
    centre, half = (ends[0] + ends[1]) / 2, float(np.linalg.norm(ends[1] - ends[0])) / 2
    axes = _frame(unit(ends[1] - ends[0]))
    local = (_points(*drawn) - centre) @ axes
    around = np.linalg.norm(local[np.abs(local[:, 2]) < 0.7 * half, :2], axis=1)
    is_drawn = len(around) >= _ENOUGH
    radius = np.clip(np.percentile(around, 65), 0.6 * usual, 1.4 * usual) if is_drawn else usual
    size = (float(radius), max(half - 0.5 * radius, 0.1 * half))
    return Solid(name, segment, centre, size, axes, not is_drawn or _is_bare(*drawn))


def _arm(side: str, arm: Limb, scale: float) -> list[Solid]:
    """The glove covers the far end of the hand."""
    hand, elbow, radius = arm.segments[-1], arm.middle.anchor, _GLOVE * scale
    points = _extent(hand)
    reach = np.linalg.norm(points - elbow, axis=1)
    tip = points[reach > reach.max() - radius].mean(axis=0)
    fist = elbow + unit(tip - elbow) * (reach.max() - 0.7 * radius)
    bending = [one for one in arm.end_joints if abs(one.axis @ unit(fist - elbow)) < 0.75]
    cuff = fist - unit(fist - elbow) * radius
    wrist = bending[0].anchor if bending else cuff
    solids = [
        _bone(f"{side}_upper_arm", arm.upper, arm.upper[-1], (arm.top, elbow), _ARM * scale),
        _bone(f"{side}_forearm", arm.lower, arm.lower[0], (elbow, wrist), _ARM * scale),
        Solid(f"{side}_hand", hand, fist, (radius,), is_seen=True),
    ]
    if np.linalg.norm(cuff - wrist) > radius:
        solids.append(_bone(f"{side}_wrist", arm.lower, hand, (wrist, cuff), 0.8 * _ARM * scale))
    return solids


def _leg(side: str, leg: Limb, scale: float) -> list[Solid]:
    """The shin stops short of the ankle, since a shin on the floor is a fall."""
    knee, ankle = leg.middle.anchor, leg.end_joints[0].anchor
    low = ankle + unit(knee - ankle) * _SHIN * scale
    return [
        _bone(f"{side}_thigh", leg.upper, leg.upper[-1], (leg.top, knee), _THIGH * scale),
        _bone(f"{side}_shin", leg.lower[:-1], leg.lower[0], (knee, low), _SHIN * scale),
    ]


def _foot(side: str, leg: Limb, scale: float) -> Solid:
    """A box on the sole, which is the largest flat that the foot can rest on."""
    foot, ankle = leg.segments[-1], leg.end_joints[0].anchor
    up, usual = unit(leg.middle.anchor - ankle), _SOLE * scale
    points = surface_points([geom for geom in foot.geoms if geom.collides] or foot.geoms)
    if not len(points):
        centre = ankle + _frame(up) @ (usual * [0.4, 0, -2])
        return Solid(f"{side}_foot", foot, centre, tuple(usual), _frame(up), is_seen=True)
    up = _resting_side(points, up)
    heights = points @ up
    tread = points[heights < heights.min() + usual[2]] @ _frame(up)
    lengthwise = np.linalg.eigh(np.cov(tread[:, :2].T))[1][:, 1]
    axes = _frame(up, _frame(up)[:, :2] @ lengthwise if abs(lengthwise[0]) > 0.7 else _X)
    axes *= np.sign([axes[0, 0], axes[0, 0], 1])
    tread = tread @ _frame(up).T @ axes
    centre, half = _bounds(tread)
    half = np.r_[np.maximum(half[:2], 0.7 * usual[:2]), usual[2]]
    centre[2] = heights.min() + usual[2]
    return Solid(f"{side}_foot", foot, axes @ centre, tuple(half), axes, _is_bare(foot))


def _resting_side(points: Floats, up: Floats) -> Floats:
    """Upwards from the face of their hull that has most area, of those that look down."""
    hull = ConvexHull(points, qhull_options="QJ")
    a, b, c = points[hull.simplices].transpose(1, 0, 2)
    areas, inward = np.linalg.norm(np.cross(b - a, c - a), axis=1), -hull.equations[:, :3]
    areas, inward = areas[inward @ up > 0.7], inward[inward @ up > 0.7]
    alike = inward @ inward.T > np.cos(np.radians(4))
    if not len(areas) or (alike @ areas).max() < 0.2 * areas.sum():
        return up
    face = alike[(alike @ areas).argmax()]
    normal = unit(areas[face] @ inward[face])
    return _Z if normal[2] > np.cos(np.radians(2)) else normal


def _add_foot(side: str, leg: Limb, scale: float, body_kg: float) -> Solid:
    """Its sole lies just under the end of the shin."""
    shin, knee, half = leg.segments[-1], leg.middle.anchor, _SOLE * scale
    points = _extent(shin)
    reach = np.linalg.norm(points - knee, axis=1)
    down = unit(points[reach > reach.max() - 2 * half[2]].mean(axis=0) - knee)
    down = -_Z if down[2] < -np.cos(np.radians(8)) else down
    axes, ankle = _frame(-down), knee + down * (reach.max() - 3 * half[2])
    centre, kg = ankle + axes @ (half * [0.35, 0, -2.2]), _FOOT_SHARE * body_kg
    inertia = axes * (kg / 3 * (half @ half - half**2)) @ axes.T
    inwards = 1 if side == SIDES[0] else -1
    joints = [
        SegmentJoint(f"{side}_ankle_flex", ankle, -axes[:, 1], np.radians([-50, 45])),
        SegmentJoint(f"{side}_ankle_roll", ankle, inwards * axes[:, 0], np.radians([-35, 35])),
    ]
    foot = Segment(f"{side}_sole", joints, [Mass(kg, centre, inertia)])
    shin.adopt(foot)
    leg.segments.append(foot)
    return Solid(f"{side}_foot", foot, centre, tuple(half), axes, is_seen=True)
