"""Finding a humanoid's hips, chest, head and limbs, and standing it upright.

The tree and its lengths decide. Names only settle which limbs are legs, and which side is left.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from leitai.humanoids.segments import Segment, SegmentJoint, surface_points, unit
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError

SIDES = ("left", "right")

_LEG = re.compile(r"(?i)leg|hip|thigh|femur|knee|shin|tibia|calf|ankle|foot")
_ARM = re.compile(r"(?i)arm|shoulder|clavicle|humerus|elbow|radius|wrist|hand")
_FINGER = re.compile(r"(?i)finger|thumb|index|middle|pinky|gripper")
_BEND = 0.54  # the share of a limb's length that lies beyond its elbow or knee
_TWIST = 0.75  # the cosine between a hinge and a bone, above which it twists the bone
_END_JOINTS = 3  # of a wrist or an ankle
_TOES = 0.08  # of a leg's length: a hinge so far ahead of the ankle bends the toes
_SQUARE = np.cos(np.radians(20))  # nearer than this to one of the file's axes is along it
_PELVIS = 0.055  # of a leg's length: how far the root lies above the hip joints


@dataclass(eq=False)
class Limb:
    """An arm or a leg, without fingers or toes."""

    segments: list[Segment]
    """From the trunk outwards."""
    middle: SegmentJoint
    """The elbow or the knee."""
    top: Floats
    """The shoulder or the hip."""
    length: float
    """From there to the tip."""

    @property
    def joints(self) -> list[SegmentJoint]:
        return [joint for segment in self.segments for joint in segment.joints]

    @property
    def upper(self) -> list[Segment]:
        """Those above the elbow or knee."""
        return self.segments[: [self.middle in own.joints for own in self.segments].index(True)]

    @property
    def lower(self) -> list[Segment]:
        return self.segments[len(self.upper) :]

    @property
    def end_joints(self) -> list[SegmentJoint]:
        """Those of the wrist or the ankle."""
        near = 0.1 * self.length
        joints = (joint for segment in self.lower for joint in segment.joints)
        return [one for one in joints if np.linalg.norm(one.anchor - self.middle.anchor) > near]


@dataclass(frozen=True)
class Anatomy:
    """With x forward and z up, from the root. Pairs are left then right."""

    spine: list[Segment]
    """From the hips, which are the root, to the chest."""
    neck: list[Segment]
    """Out to the head, or none if that is part of the chest."""
    arms: list[Limb]
    legs: list[Limb]


def find_anatomy(root: Segment, notes: list[str]) -> Anatomy:
    """The tree is hung from its hips, turned upright, and welded wherever no boxer moves."""
    hips, leg_tips, chest, arm_tips = _sort_limbs(root)
    if hips is not root:
        hips.make_root()
        notes.append(f"Made {hips.name} the root, in place of {root.name}.")
    before = [joint for segment in hips.tree() for joint in segment.joints]
    legs = [_limb(tip.lineage()[1:], "leg") for tip in leg_tips]
    arms = [_limb(tip.lineage()[len(chest.lineage()) :], "arm") for tip in arm_tips]
    _stand_upright(hips, legs, arms, notes)
    for pair in (legs, arms):
        pair.sort(key=lambda limb: -limb.middle.anchor[1])
    anatomy = Anatomy(spine=chest.lineage(), neck=_neck(chest, arms), arms=arms, legs=legs)
    _weld_the_rest(anatomy)
    kept = {joint for segment in hips.tree() for joint in segment.joints}
    if welded := [joint.name for joint in before if joint not in kept]:
        notes.append(f"Welded fingers, toes and other small parts: {', '.join(welded)}.")
    return anatomy


def _sort_limbs(root: Segment) -> tuple[Segment, list[Segment], Segment, list[Segment]]:
    """The hips with the tips of the legs, and the chest with those of the arms."""
    tips = _four_tips(root)

    def limb(tip: Segment) -> list[Segment]:
        """Up to where it meets another."""
        first, *others = (_path(tip, other) for other in tips if other is not tip)
        return [own for own in first if all(own in path for path in others)][:-1]

    def kg(tip: Segment) -> float:
        return sum(segment.mass.kg for segment in limb(tip))

    def unlike(pairs: tuple[list[Segment], ...]) -> tuple[int, float]:
        shared = set(_path(*pairs[0])) & set(_path(*pairs[1]))
        return len(shared), sum(abs(kg(a) - kg(b)) / (kg(a) + kg(b) + 1e-9) for a, b in pairs)

    def legginess(pair: list[Segment]) -> tuple[int, float]:
        names = " ".join(name for tip in pair for name in _names(limb(tip)))
        return int(np.sign(len(_LEG.findall(names)) - len(_ARM.findall(names)))), kg(pair[0])

    a, b, c, d = tips
    pairs = min((([a, b], [c, d]), ([a, c], [b, d]), ([a, d], [b, c])), key=unlike)
    arms, legs = sorted(pairs, key=legginess)
    if unlike(pairs)[1] > 0.5 or legginess(arms)[0] > 0 or legginess(legs)[0] < 0:
        found = ", ".join(tip.name for tip in tips)
        raise InputError(f"its longest limbs, which end in {found}, are not two arms and two legs")
    hips, chest = (_path(pair[0], pair[1])[len(limb(pair[0]))] for pair in (legs, arms))
    return hips, legs, chest, arms


def _four_tips(root: Segment) -> list[Segment]:
    """The four ends that span the most of the tree, so not the head, or a second finger."""
    ends = [one for one in root.tree() if len(one.children) + bool(one.parent) == 1]
    if len(ends) < 4:
        raise InputError(f"a body needs two arms and two legs, and this has {len(ends)} limbs")
    centres = {segment: segment.mass.centre for segment in root.tree()}
    beyond = {end: np.linalg.norm(_farthest(end, centres[end]) - centres[end]) for end in ends}

    def reach(end: Segment, start: Segment, spanned: set[Segment]) -> float:
        steps = [step for step in pairwise(_path(start, end)) if step[1] not in spanned]
        length = sum(np.linalg.norm(centres[a] - centres[b]) for a, b in steps) + beyond[end]
        return float(length) if steps else 0.0

    tips = [max(ends, key=lambda end: reach(end, root, set()))]
    for _ in range(3):
        spanned = {segment for tip in tips for segment in _path(tips[0], tip)}
        tips.append(max(ends, key=lambda end: reach(end, tips[0], spanned)))
    return tips


def _path(start: Segment, end: Segment) -> list[Segment]:
    up, down = start.lineage(), end.lineage()
    shared = sum(a is b for a, b in zip(up, down, strict=False))
    return [*up[shared - 1 :][::-1], *down[shared:]]


def _names(segments: list[Segment]) -> list[str]:
    return [name for own in segments for name in (own.name, *(joint.name for joint in own.joints))]


def _farthest(segment: Segment, start: Floats) -> Floats:
    """The point of a segment that is furthest from `start`, going by its mass if it is bare."""
    anchor = segment.joints[-1].anchor if segment.joints else segment.mass.centre
    points = np.vstack([surface_points(segment.geoms), 2 * segment.mass.centre - anchor])
    farthest: Floats = points[np.linalg.norm(points - start, axis=1).argmax()]
    return farthest


def _limb(segments: list[Segment], kind: str) -> Limb:
    """The elbow or knee is the hinge nearest the middle that twists neither of its bones."""
    joints = [joint for segment in segments for joint in segment.joints]
    tip = _farthest(segments[-1], joints[max(len(joints) // 2 - 1, 0)].anchor)
    places = np.array([*(joint.anchor for joint in joints), tip])
    beyond = np.linalg.norm(np.diff(places, axis=0), axis=1)[::-1].cumsum()[::-1]

    def bends(at: int, towards: Floats) -> bool:
        bone = towards - places[at]
        is_far = np.linalg.norm(bone) > 0.15 * beyond[0]
        return bool(is_far and abs(unit(bone) @ joints[at].axis) < _TWIST)

    later = range(len(segments[0].joints), len(joints))
    if not (middles := [at for at in later if bends(at, tip) and bends(at, places[0])]):
        what = "knee" if kind == "leg" else "elbow"
        raise InputError(f"the {kind} that ends in {segments[-1].name} has no {what}")
    middle = min(
        middles,
        key=lambda at: (round(abs(beyond[at] / beyond[0] - _BEND), 3), -np.ptp(joints[at].limits)),
    )
    top = max((at for at in range(middle) if bends(at, places[middle])), default=0)
    limb = Limb(segments=segments, middle=joints[middle], top=places[top], length=beyond[top])
    limb.segments = segments[: len(limb.upper) + _before_digits(limb, kind)]
    return limb


def _before_digits(limb: Limb, kind: str) -> int:
    """How many of the lower segments come before the fingers or the toes."""
    ends, count = limb.end_joints, 0
    for at, segment in enumerate(limb.lower):
        own = [joint for joint in segment.joints if joint in ends]
        is_digit = bool(_FINGER.search(segment.name))
        if kind == "leg" and own:
            knee = limb.middle
            ahead = unit(np.cross(ends[0].anchor - knee.anchor, knee.axis))
            is_digit = any(
                abs(joint.axis @ knee.axis) > _TWIST
                and abs((joint.anchor - ends[0].anchor) @ ahead) > _TOES * limb.length
                for joint in own
            )
        if own and (is_digit or (count := count + len(own)) > _END_JOINTS):
            return max(at, 1)
        if kind == "arm" and own and len(segment.children) > 1:
            return at + 1
    return len(limb.lower)


def _stand_upright(hips: Segment, legs: list[Limb], arms: list[Limb], notes: list[str]) -> None:
    middle, shoulders = (np.mean([limb.top for limb in pair], axis=0) for pair in (legs, arms))
    up = _squared(shoulders - middle)
    across = legs[0].middle.anchor - legs[1].middle.anchor
    if np.linalg.norm(across := across - up * (across @ up)) < 0.01 * legs[0].length:
        raise InputError("its legs are not side by side")
    left = _squared(across)
    left = unit(left - up * (left @ up))
    left *= (
        _named_side(legs) or _named_side(arms) * _matching(arms, left) or _facing(legs, left, up)
    )
    axes = np.column_stack([np.cross(left, up), left, up])
    if not np.allclose(axes, np.eye(3), atol=1e-3):
        notes.append("Turned it upright, with x forward.")
    origin = middle + up * _PELVIS * legs[0].length
    hips.reframe(origin, axes)
    for limb in (*legs, *arms):
        limb.top = (limb.top - origin) @ axes


def _squared(direction: Floats) -> Floats:
    """A unit vector: along one of the file's axes, if it nearly is."""
    direction = unit(direction)
    nearest: Floats = np.where(np.abs(direction) > _SQUARE, np.sign(direction), 0.0)
    return nearest if nearest.any() else direction


def _named_side(pair: list[Limb]) -> int:
    """1 if the first is the left one, by the letter at which their names part; -1, or else 0."""
    for names in zip(*(_names(limb.segments) for limb in pair), strict=False):
        letters = zip(*map(str.lower, names), strict=False)
        if side := {"lr": 1, "rl": -1}.get(next((a + b for a, b in letters if a != b), "")):
            return side
    return 0


def _matching(arms: list[Limb], side: Floats) -> int:
    """1 if the first arm is on that side, or else -1."""
    return 1 if (arms[0].middle.anchor - arms[1].middle.anchor) @ side > 0 else -1


def _facing(legs: list[Limb], side: Floats, up: Floats) -> int:
    """1 if `side` is the left, or else -1: a knee bends backwards, a foot points forwards, and
    most files face along x."""
    leg, ahead = legs[0], np.cross(side, up)
    evidence = (leg.middle.limits.mean() - leg.middle.rest) * (leg.middle.axis @ side)
    if ankles := leg.end_joints:
        evidence += 10 * (leg.segments[-1].mass.centre - ankles[0].anchor) @ ahead / leg.length
    return 1 if evidence + 0.2 * ahead[0] >= 0 else -1


def _neck(chest: Segment, arms: list[Limb]) -> list[Segment]:
    """The chain to the heaviest part above the shoulders that ends one, if eyes and jaw do not."""
    shoulders, others = arms[0].top[2], [arm.segments[0] for arm in arms]
    neck = [chest]
    while parts := [
        child
        for child in neck[-1].children
        if child not in others
        and max(part.mass.centre[2] for part in child.tree()) > shoulders
        and (len(neck) == 1 or _kg(child) > 0.2 * neck[-1].mass.kg)
    ]:
        neck.append(max(parts, key=_kg))
    return neck[1:]


def _kg(root: Segment) -> float:
    return sum(segment.mass.kg for segment in root.tree())


def _weld_the_rest(anatomy: Anatomy) -> None:
    """Fingers are not drawn, since gloves cover them."""
    limbs = (segment for limb in (*anatomy.arms, *anatomy.legs) for segment in limb.segments)
    kept = [*anatomy.spine, *anatomy.neck, *limbs]
    for arm in anatomy.arms:
        for finger in (part for child in arm.segments[-1].children for part in child.tree()):
            finger.geoms = []
    for segment in kept:
        for child in [child for child in segment.children if child not in kept]:
            segment.weld(child)
