"""One body's state in 16 worlds. It can be loaded from MuJoCo, and read back in MuJoCo's layout."""

import numpy as np
from numpy.typing import ArrayLike

from leitai_agents.physics.model import BodyModel
from leitai_agents.physics.spatial import Spatial
from leitai_agents.physics.vectors import Quaternion, Vector
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL
from leitai_combat.jit.lanes import Lanes, Mask
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Row, Table


class Root(Row):
    position: Vector
    orientation: Quaternion
    velocity: Vector
    spin: Vector
    """In its own axes, as in MuJoCo."""
    site: Lanes
    """Which of the surface's grounds it is on."""
    diverged: Mask


class Joint(Row):
    angle: Lanes
    rate: Lanes
    target: Lanes
    """Of its servo."""


class LinkPose(Row):
    """In the world's axes, and about the root."""

    orientation: Quaternion
    position: Vector
    axis: Spatial
    """The velocity that a unit rate of its hinge gives."""
    velocity: Spatial


class CapsulePose(Row):
    centre: Vector
    """From the root."""
    half: Vector


class BodyState(Struct):
    """`links` and `capsules` follow from the rest, by `kinematics.place_links`."""

    model: BodyModel
    root: Table[Root]
    """One row."""
    joints: Table[Joint]
    links: Table[LinkPose]
    capsules: Table[CapsulePose]

    def write(self, qpos: ArrayLike, qvel: ArrayLike) -> None:
        """From MuJoCo's vectors: one for all lanes, or a row for each."""
        pose, rates = np.atleast_2d(qpos).T, np.atleast_2d(qvel).T
        self.root["position"], self.root["orientation"] = pose[:3], pose[3:ROOT_QPOS]
        self.root["velocity"], self.root["spin"] = rates[:3], rates[3:ROOT_QVEL]
        self.joints["angle"], self.joints["rate"] = pose[ROOT_QPOS:], rates[ROOT_QVEL:]
        self.root["diverged"] = False

    @property
    def qpos(self) -> Floats:
        """A copy, with a row for each lane; and likewise `qvel`."""
        parts = (self.root["position"][0], self.root["orientation"][0], self.joints["angle"])
        return np.concatenate(parts, dtype=np.float64).T

    @property
    def qvel(self) -> Floats:
        parts = (self.root["velocity"][0], self.root["spin"][0], self.joints["rate"])
        return np.concatenate(parts, dtype=np.float64).T


def new_state(model: BodyModel) -> BodyState:
    return BodyState(
        model=model,
        root=Root.table(1),
        joints=Joint.table(len(model.hinges)),
        links=LinkPose.table(len(model.links)),
        capsules=CapsulePose.table(len(model.capsules)),
    )
