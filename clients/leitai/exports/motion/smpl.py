"""Any humanoid's motion on the 22 body joints of SMPL (Loper et al. 2015), in its order.

The role map says only where the hands, feet, chest and head are. The rest is found from the bones
between them, and a joint that the body lacks is a fixed point on the bone nearest to it.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from leitai.exports.motion.skeleton import Y_UP, BoneMotion, Skeleton
from leitai_combat.arrays import Floats
from leitai_combat.records.replay import Entrant

JOINTS = {
    "pelvis": None,
    "left_hip": "pelvis",
    "right_hip": "pelvis",
    "spine1": "pelvis",
    "left_knee": "left_hip",
    "right_knee": "right_hip",
    "spine2": "spine1",
    "left_ankle": "left_knee",
    "right_ankle": "right_knee",
    "spine3": "spine2",
    "left_foot": "left_ankle",
    "right_foot": "right_ankle",
    "neck": "spine3",
    "left_collar": "spine3",
    "right_collar": "spine3",
    "head": "neck",
    "left_shoulder": "left_collar",
    "right_shoulder": "right_collar",
    "left_elbow": "left_shoulder",
    "right_elbow": "right_shoulder",
    "left_wrist": "left_elbow",
    "right_wrist": "right_elbow",
}
"""Each one's parent."""
NAMES = list(JOINTS)
PARENTS = [NAMES.index(parent) if parent else -1 for parent in JOINTS.values()]
SIDES = ("left", "right")

TWIST = 0.8
"""A hinge twists its limb, and does not bend it, if the cosine between them is past this."""
BENT = 0.3
"""The sine past which a limb's bend at rest shows which way it folds."""

_FORWARD, _LEFT, _UP = np.eye(3)


class _Point(NamedTuple):
    bone: int
    """That it moves with."""
    place: Floats
    """In the rest pose."""


class _Joint(NamedTuple):
    point: _Point
    bone: int
    """That it turns with."""
    from_t_pose: Rotation = Rotation.identity()
    """To the body's rest pose."""


def smpl_motion(skeleton: Skeleton, motion: BoneMotion, seat: int, entrant: Entrant) -> BoneMotion:
    """Rotations take SMPL's T-pose, with y up and facing +z, into the world."""
    found = _Fitter(skeleton, seat).fit(entrant)
    joints = [found[name] for name in NAMES]
    carriers = [joint.point.bone for joint in joints]
    offsets = [joint.point.place for joint in joints] - skeleton.rest_positions[carriers]
    quats = motion.rotations.as_quat()
    moved = Rotation.from_quat(quats[:, carriers]).apply(offsets)
    turns = Rotation.from_quat(quats[:, [joint.bone for joint in joints]])
    turns *= Rotation.concatenate([joint.from_t_pose for joint in joints]) * Y_UP.inv()
    return BoneMotion(motion.positions[:, carriers] + moved, turns)


class _Fitter:
    def __init__(self, skeleton: Skeleton, seat: int) -> None:
        self._skeleton, self._seat = skeleton, seat

    def fit(self, entrant: Entrant) -> dict[str, _Joint]:
        hands = [name for name in entrant.strikers if name not in entrant.feet]
        if len(hands) != 2 or len(entrant.feet) != 2:
            raise ValueError(f"seat {self._seat} does not have two hands and two feet")
        feet = sorted(entrant.feet, key=lambda foot: -self._part(foot)[0].place @ _LEFT)
        chest, joints = self._part(entrant.chest)[0].bone, dict[str, _Joint]()
        for side, hand, foot, outward in zip(SIDES, hands, feet, (_LEFT, -_LEFT), strict=True):
            arm, leg = self._limb(chest, hand, outward, _FORWARD), self._leg(foot)
            parts = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")
            joints |= {f"{side}_{p}": joint for p, joint in zip(parts, arm + leg, strict=True)}
        shoulders = [joints[f"{side}_shoulder"].point.place for side in SIDES]
        middle = np.mean(shoulders, axis=0)
        for side, shoulder in zip(SIDES, shoulders, strict=True):
            joints[f"{side}_collar"] = _Joint(_Point(chest, (middle + shoulder) / 2), chest)
        joints |= self._neck(chest, middle, self._part(entrant.head)[0])
        return joints | self._spine(chest, joints["neck"].point.place)

    def _spine(self, chest: int, neck: Floats) -> dict[str, _Joint]:
        """Up to three of the trunk's pivots, and then steps of a quarter of the way to the neck."""
        pivots = self._pivots(0, chest)
        chosen = np.unique(np.linspace(0, len(pivots) - 1, min(len(pivots), 3)).round())
        points = [self._pivot(0), *(pivots[int(index)] for index in chosen)]
        bones = [*(self._parent(point) for point in points[1:]), chest]
        while len(points) < 4:
            points.append(_Point(chest, points[-1].place + (neck - points[-1].place) / 4))
            bones.append(chest)
        bones[0] = 0
        names = ("pelvis", "spine1", "spine2", "spine3")
        return dict(zip(names, map(_Joint, points, bones), strict=True))

    def _neck(self, chest: int, shoulders: Floats, centre: _Point) -> dict[str, _Joint]:
        pivots = self._pivots(chest, centre.bone)
        neck = pivots[0] if pivots else _Point(chest, shoulders + (centre.place - shoulders) / 3)
        if len(pivots) > 1:
            head, neck_bone = pivots[-1], self._parent(pivots[-1])
        else:
            head, neck_bone = _Point(centre.bone, (neck.place + centre.place) / 2), centre.bone
        return {"neck": _Joint(neck, neck_bone), "head": _Joint(head, centre.bone)}

    def _leg(self, foot: str) -> list[_Joint]:
        """The last is the ball of the foot: as far before its centre as the ankle is behind."""
        hip, knee, ankle = self._limb(0, foot, -_UP, -_FORWARD)
        centre = self._part(foot)[0]
        ball = centre.place + (centre.place - ankle.point.place) * (_FORWARD + _LEFT)
        bone = centre.bone
        return [hip, knee, _Joint(ankle.point, bone), _Joint(_Point(bone, ball), bone)]

    def _limb(self, base: int, part: str, along: Floats, folds: Floats) -> list[_Joint]:
        """The three joints about its two longest bones. `along` and `folds` are the T-pose's."""
        tip, radius = self._part(part)
        points = self._bends(base, tip)
        if not points:
            raise ValueError(f"seat {self._seat} has no joint that bends the limb of {part!r:.80}")
        if len(points) == 1:
            points.append(_Point(tip.bone, (points[0].place + tip.place) / 2))
        points.append(_Point(tip.bone, tip.place - radius * _unit(tip.place - points[-1].place)))
        gaps = np.linalg.norm(np.diff([point.place for point in points], axis=0), axis=1)
        first = int(np.argmax(gaps[:-1] * gaps[1:]))
        upper, middle, lower = points[first : first + 3]
        spans = _unit(middle.place - upper.place), _unit(lower.place - middle.place)
        axis, t_pose = self._fold_axis(middle.bone, *spans), _axes(along, np.cross(along, folds))
        above, below = (_axes(span, axis) * t_pose.inv() for span in spans)
        return [
            _Joint(upper, self._carrier(middle), above),
            _Joint(middle, self._carrier(lower), below),
            _Joint(lower, tip.bone, below),
        ]

    def _bends(self, base: int, tip: _Point) -> list[_Point]:
        """The pivots on the way to `tip`, but for those that only twist the limb."""
        bends: list[_Point] = []
        pivots = self._pivots(base, tip.bone)
        for pivot, onward in zip(pivots, [*pivots[1:], tip], strict=False):
            axes = self._skeleton.rest.xaxis[list(self._skeleton.bones[pivot.bone].joints)]
            if (np.abs(axes @ _unit(onward.place - pivot.place)) < TWIST).any():
                bends.append(pivot)
        return bends

    def _fold_axis(self, bone: int, upper: Floats, lower: Floats) -> Floats:
        """About which an elbow or a knee folds. If straight, the way that it goes farthest."""
        model, joints = self._skeleton.model, list(self._skeleton.bones[bone].joints)
        bend: Floats = np.cross(upper, lower)
        if np.linalg.norm(bend) > BENT or not joints:
            return bend
        ranges = model.jnt_range[joints] - model.qpos0[model.jnt_qposadr[joints], None]
        axes = self._skeleton.rest.xaxis[joints]
        leans = ranges.sum(axis=1) * np.linalg.norm(np.cross(axes, lower), axis=1)
        widest = np.abs(leans).argmax()
        return np.array(axes[widest] if leans[widest] >= 0 else -axes[widest])

    def _pivots(self, base: int, last: int) -> list[_Point]:
        bones = self._skeleton.bones
        return [self._pivot(at) for at in self._skeleton.chain(base, last) if bones[at].joints]

    def _pivot(self, bone: int) -> _Point:
        return _Point(bone, self._skeleton.rest_positions[bone])

    def _parent(self, point: _Point) -> int:
        return self._skeleton.bones[point.bone].parent

    def _carrier(self, point: _Point) -> int:
        """The bone that leads up to a point: a pivot's parent, or else the point's own."""
        is_pivot = np.array_equal(point.place, self._skeleton.rest_positions[point.bone])
        return self._parent(point) if is_pivot else point.bone

    def _part(self, name: str) -> tuple[_Point, float]:
        """A geom's centre, and its least radius."""
        skeleton = self._skeleton
        try:
            geom = skeleton.model.geom(f"{self._seat}/{name}")
            centre = _Point(skeleton.bone_of[geom.bodyid[0]], skeleton.rest.geom_xpos[geom.id])
        except KeyError:
            raise ValueError(f"seat {self._seat} has no part {name!r:.80}") from None
        return centre, float(geom.size[geom.size > 0].min())


def _unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)


def _axes(first: Floats, second: Floats) -> Rotation:
    """Takes x to `first`, and y as near to `second` as can be."""
    nudged = [first + 1e-9 * _FORWARD, second + 1e-9 * _LEFT]
    return Rotation.align_vectors(nudged, [_FORWARD, _LEFT], weights=[np.inf, 1])[0]
