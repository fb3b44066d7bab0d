"""A humanoid as a tree of rigid segments, all described in one frame and in its rest pose.

With no frame of its own for each segment, the tree is simple to weld, turn and hang from another.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from leitai.exports.gltf.shapes import tessellate
from leitai_combat.arrays import Floats, Ints

_POINTS_PER_GEOM = 1500


@dataclass(eq=False)
class SegmentJoint:
    """A hinge between a segment and its parent. Angles are in radians."""

    name: str
    anchor: Floats
    axis: Floats
    limits: Floats
    rest: float = 0.0
    torque: float | None = None
    """The most that the file lets its actuator give, if it says."""
    armature: float = 0.0
    friction: float = 0.0


class Mass(NamedTuple):
    kg: float
    centre: Floats
    inertia: Floats
    """(3, 3), about the centre."""


@dataclass(eq=False)
class SegmentGeom:
    shape: int
    size: Floats
    centre: Floats
    axes: Floats
    """(3, 3), as columns."""
    rgba: Floats
    is_seen: bool
    collides: bool
    mesh: tuple[Floats, Ints] | None = None
    """Its points, in its own frame, and its triangles."""

    @cached_property
    def _samples(self) -> tuple[Floats, float]:
        points, triangles = self.mesh or tessellate(self.shape, self.size)[::2]
        a, b, c = points[triangles].transpose(1, 0, 2)
        areas, random = np.linalg.norm(np.cross(b - a, c - a), axis=1), np.random.default_rng(0)
        chosen = random.choice(len(areas), _POINTS_PER_GEOM, p=areas / areas.sum())
        shares = random.dirichlet(np.ones(3), _POINTS_PER_GEOM)
        return np.einsum("pc,pci->pi", shares, points[triangles[chosen]]), float(areas.sum() / 2)

    @property
    def area(self) -> float:
        return self._samples[1]

    @property
    def points(self) -> Floats:
        """Spread evenly over its surface, and in no order."""
        return self.centre + self._samples[0] @ self.axes.T


@dataclass(eq=False)
class Segment:
    name: str
    joints: list[SegmentJoint] = field(default_factory=list)
    masses: list[Mass] = field(default_factory=list)
    geoms: list[SegmentGeom] = field(default_factory=list)
    parent: "Segment | None" = None
    children: list["Segment"] = field(default_factory=list)

    @property
    def mass(self) -> Mass:
        kg = sum(part.kg for part in self.masses)
        centre = np.average(
            [part.centre for part in self.masses], 0, [part.kg + 1e-12 for part in self.masses]
        )
        inertia = np.zeros((3, 3))
        for part in self.masses:
            arm = part.centre - centre
            inertia += part.inertia + part.kg * (arm @ arm * np.eye(3) - np.outer(arm, arm))
        return Mass(kg=kg, centre=centre, inertia=inertia)

    def tree(self) -> Iterator["Segment"]:
        """Itself and all that hangs from it, depth first."""
        yield self
        for child in self.children:
            yield from child.tree()

    def lineage(self) -> list["Segment"]:
        """From the root down to itself."""
        return [*(self.parent.lineage() if self.parent else ()), self]

    def adopt(self, child: "Segment") -> None:
        child.parent = self
        self.children.append(child)

    def weld(self, child: "Segment") -> None:
        """Take in a child and all that hangs from it."""
        self.children.remove(child)
        for part in child.tree():
            self.masses += part.masses
            self.geoms += part.geoms

    def make_root(self) -> None:
        """Hang the tree from this segment. Every hinge's angle means what it did."""
        lineage = self.lineage()
        for upper, lower in zip(lineage, lineage[1:], strict=False):  # noqa: RUF007
            upper.children.remove(lower)
            upper.joints, lower.joints, lower.parent = lower.joints[::-1], [], None
            for joint in upper.joints:
                joint.axis = -joint.axis
            lower.adopt(upper)

    def reframe(self, origin: Floats, axes: Floats) -> None:
        """Describe the whole tree from `origin`, along the columns of `axes`."""
        for part in self.tree():
            part.masses = [
                Mass(kg, (centre - origin) @ axes, axes.T @ inertia @ axes)
                for kg, centre, inertia in part.masses
            ]
            for joint in part.joints:
                joint.anchor, joint.axis = (joint.anchor - origin) @ axes, joint.axis @ axes
            for geom in part.geoms:
                geom.centre, geom.axes = (geom.centre - origin) @ axes, axes.T @ geom.axes


def surface_points(geoms: list[SegmentGeom]) -> Floats:
    """(n, 3), with as many on each geom as its area earns."""
    most = max((geom.area for geom in geoms), default=1.0)
    own = [geom.points[: max(round(_POINTS_PER_GEOM * geom.area / most), 100)] for geom in geoms]
    return np.concatenate([np.zeros((0, 3)), *own])


def unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-12)
