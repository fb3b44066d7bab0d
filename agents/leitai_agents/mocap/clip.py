"""A captured clip: a tree of joints, and the values of their channels in each frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leitai_combat.arrays import Floats

AXES = "xyz"


class ClipJoint(NamedTuple):
    name: str
    """Empty for an end site, which only marks where a bone ends."""
    parent: int | None
    offset: tuple[float, ...]
    channels: dict[str, int]
    """The column of each channel (`xposition`, `zrotation` ...), in the file's order."""


class JointMotion(NamedTuple):
    """Where something is in each frame: (frames, 3) positions and (frames, 3, 3) rotations."""

    position: Floats
    rotation: Floats


@dataclass(frozen=True, eq=False)
class Clip:
    """Lengths are in the file's own unit and axes, and angles in degrees."""

    joints: tuple[ClipJoint, ...]
    """Parents come before their children."""
    values: Floats
    """(frames, channels)."""
    frame_time: float
    notes: tuple[str, ...] = ()
    """What was odd about the file, and how it was taken."""

    def ancestors(self, joint: int) -> Iterator[int]:
        """From the parent up to the root."""
        while (parent := self.joints[joint].parent) is not None:
            yield (joint := parent)

    def children(self, joint: int) -> list[int]:
        return [index for index, child in enumerate(self.joints) if child.parent == joint]

    def fork(self, first: int, second: int) -> int | None:
        """The lowest joint that both of these hang from."""
        above = set(self.ancestors(second))
        return next((joint for joint in self.ancestors(first) if joint in above), None)

    def turns(self, joint: int) -> bool:
        """Whether the joint has a rotation in any frame."""
        columns = [at for name, at in self.joints[joint].channels.items() if "rotation" in name]
        return bool(self.values[:, columns].any())

    def rest_values(self) -> Floats:
        """One frame of the rest pose: the first frame with every rotation zero."""
        values = self.values[:1].copy()
        for joint in self.joints:
            values[:, [at for name, at in joint.channels.items() if "rotation" in name]] = 0
        return values

    def track(self, joint: int, values: Floats) -> JointMotion:
        """The joint's place in the world, for each row of channel `values`."""
        position = np.zeros((len(values), 3))
        rotation = np.tile(np.eye(3), (len(values), 1, 1))
        for index in reversed([joint, *self.ancestors(joint)]):
            link = self.joints[index]
            position += np.einsum("fij,fj->fi", rotation, self._translation(link, values))
            for name, column in link.channels.items():
                if "rotation" in name:
                    rotation = rotation @ about(AXES.index(name[0]), np.radians(values[:, column]))
        return JointMotion(position, rotation)

    def _translation(self, joint: ClipJoint, values: Floats) -> Floats:
        """Position channels replace the offset, unless they are too small to be meant to."""
        offset = np.array(joint.offset)
        axes = [axis for axis in range(3) if f"{AXES[axis]}position" in joint.channels]
        columns = [joint.channels[f"{AXES[axis]}position"] for axis in axes]
        translation = np.tile(offset, (len(values), 1))
        if axes:
            typical = np.linalg.norm(np.median(self.values[:100, columns], axis=0))
            added = joint.parent is not None and typical < np.linalg.norm(offset[axes]) / 2
            translation[:, axes] = values[:, columns] + (offset[axes] if added else 0)
        return translation


def about(axis: int, angles: Floats) -> Floats:
    """(n, 3, 3) rotations about one of the axes by `angles` in radians."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    rotations = np.tile(np.eye(3), (len(angles), 1, 1))
    rotations[:, first, first] = rotations[:, second, second] = np.cos(angles)
    rotations[:, second, first] = np.sin(angles)
    rotations[:, first, second] = -np.sin(angles)
    return rotations
