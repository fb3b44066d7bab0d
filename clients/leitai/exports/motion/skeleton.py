"""A fighter's body as a tree of named bones, and their motion through a series of poses."""

import itertools
import re
from collections.abc import Collection
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from leitai_combat.arrays import Floats

Y_UP = Rotation.from_matrix([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
"""From a body's own axes (forward, left, up) to an animator's (left, up, forward)."""
MAX_BONE_FRAMES = 5_000_000


class Bone(NamedTuple):
    name: str
    parent: int
    """An index among the bones, or -1."""
    body: int
    joints: tuple[int, ...]
    """Those of MuJoCo's that turn about this point: none, in a body that is welded."""
    place: Floats
    """In its body's frame."""
    is_end: bool = False
    """Whether it only marks the centre of a hand, a foot or the head."""


class BoneMotion(NamedTuple):
    """In the world. Every bone has the world's axes in the rest pose."""

    positions: Floats
    """(frames, bones, 3)."""
    rotations: Rotation
    """(frames, bones)."""


class Skeleton:
    """A body has a bone for each point that its joints turn about, and a limb has one at its end.

    Bones come depth first. The rest pose is the model's own, with every hinge at its `ref`.
    """

    def __init__(self, model: mujoco.MjModel, root: int) -> None:
        self.model, self.rest = model, mujoco.MjData(model)
        mujoco.mj_kinematics(model, self.rest)
        self.bones: list[Bone] = []
        self.bone_of: dict[int, int] = {}
        """For each body, the last of its bones, with which its geoms move."""
        bodies = np.flatnonzero(model.body_rootid == root).tolist()
        for body in bodies:
            self._add_pivots(body)
            if body not in model.body_parentid:
                self._add_end(body)
        self.names = [bone.name for bone in self.bones]
        self.parents = np.array([bone.parent for bone in self.bones])
        self._bodies = np.array([bone.body for bone in self.bones])
        self._places = np.array([bone.place for bone in self.bones])
        self._split = [
            index
            for index, bone in enumerate(self.bones)
            if index and not bone.is_end and self.bones[bone.parent].body == bone.body
        ]
        self.rest_positions = self._pose(self.rest)[0]
        self.offsets = self.rest_positions - self.rest_positions[self.parents.clip(0)]
        """From each bone's parent, at rest."""

    def move(self, qpos: Floats) -> BoneMotion:
        """Through the scene's (frames, nq) poses."""
        data, shape = mujoco.MjData(self.model), (len(qpos), len(self.bones))
        positions, quats = np.empty((*shape, 3)), np.empty((*shape, 4))
        for frame, pose in enumerate(qpos):
            data.qpos[:] = pose
            mujoco.mj_kinematics(self.model, data)
            positions[frame], quats[frame] = self._pose(data)
        rest = Rotation.from_quat(self._pose(self.rest)[1], scalar_first=True)
        return BoneMotion(positions, Rotation.from_quat(quats, scalar_first=True) * rest.inv())

    def chain(self, first: int, last: int) -> list[int]:
        """The bones that lead from `first` out to `last`, without any that also lead to `first`."""
        return sorted(self._lineage(last) - self._lineage(first))

    def _lineage(self, bone: int) -> set[int]:
        found = set()
        while bone >= 0:
            found.add(bone)
            bone = self.bones[bone].parent
        return found

    def _pose(self, data: mujoco.MjData) -> tuple[Floats, Floats]:
        """A bone turns as its body does, less the hinges of that body's later bones."""
        turns, quats = data.xmat[self._bodies].reshape(-1, 3, 3), data.xquat[self._bodies]
        positions = data.xpos[self._bodies] + (turns @ self._places[..., None])[..., 0]
        undo = np.empty(4)
        for index in reversed(self._split):
            bone = self.bones[index]
            quats[bone.parent] = quats[index]
            positions[bone.parent] = data.xanchor[self.bones[bone.parent].joints[0]]
            for joint in reversed(bone.joints):
                at = self.model.jnt_qposadr[joint]
                angle = self.model.qpos0[at] - data.qpos[at]
                mujoco.mju_axisAngle2Quat(undo, data.xaxis[joint], angle)
                mujoco.mju_mulQuat(quats[bone.parent], undo, quats[bone.parent].copy())
        return positions, quats

    def _add_pivots(self, body: int) -> None:
        model, parent = self.model, self.bone_of.get(self.model.body_parentid[body], -1)
        own = np.flatnonzero(model.jnt_bodyid == body).tolist()
        pivots = itertools.groupby(own, key=lambda joint: model.jnt_pos[joint].tolist())
        for joints in [tuple(shared) for _, shared in pivots] or [()]:
            name = self._name(model.body(body).name, f"_{len(self.bones)}")
            place = model.jnt_pos[joints[0]] if joints else np.zeros(3)
            self.bones.append(Bone(name=name, parent=parent, body=body, joints=joints, place=place))
            parent = self.bone_of[body] = len(self.bones) - 1

    def _add_end(self, body: int) -> None:
        """At the farthest part that collides."""
        model, last = self.model, self.bones[-1]
        solid = (model.geom_bodyid == body) & (model.geom_contype | model.geom_conaffinity > 0)
        parts = [(model.geom(geom).name, model.geom_pos[geom]) for geom in np.flatnonzero(solid)]
        name, place = max(
            parts, key=lambda part: np.linalg.norm(part[1] - last.place), default=("", last.place)
        )
        name, parent = self._name(name or last.name, "_end"), self.bone_of[body]
        self.bones.append(
            Bone(name=name, parent=parent, body=body, joints=(), place=place, is_end=True)
        )

    def _name(self, given: str, suffix: str) -> str:
        """Without the seat's prefix, plain and distinct: readers split names at spaces."""
        name = re.sub(r"\W", "_", given.split("/")[-1][:60], flags=re.ASCII)
        while not name or any(bone.name == name for bone in self.bones):
            name += suffix
        return name


def local_rotations(rotations: Rotation, parents: Collection[int]) -> Rotation:
    """Each of (frames, bones) rotations in its parent's frame. The first is the root's own."""
    quats = rotations.as_quat()
    above = quats[:, list(parents)]
    above[:, 0] = Rotation.identity().as_quat()
    return Rotation.from_quat(above).inv() * rotations


def continuous(quats: Floats) -> Floats:
    """The same (frames, ..., 4) rotations, with no change of sign from one frame to the next."""
    flips = np.where((quats[1:] * quats[:-1]).sum(axis=-1, keepdims=True) < 0, -1.0, 1.0)
    return np.concatenate([quats[:1], quats[1:] * flips.cumprod(axis=0)])
