"""A rough pose for a frame's targets, found without iterating, so that no limit can trap it."""

import numpy as np

from leitai_agents.mocap.clip import JointMotion
from leitai_agents.mocap.rig import RetargetBody
from leitai_agents.mocap.skeleton import SIDES
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS

SAMPLES = 1000
"""Enough to come within about 15° of any turn of a shoulder."""
PARENTS = {"chest": "pelvis", "head": "chest"} | {
    child: parent
    for side in SIDES
    for child, parent in (
        (f"{side}_shoulder", "chest"),
        (f"{side}_elbow", f"{side}_shoulder"),
        (f"{side}_hip", "pelvis"),
        (f"{side}_knee", f"{side}_hip"),
        (f"{side}_ankle", f"{side}_knee"),
    )
}


class PoseGuesser:
    """A table of random poses. Each part takes its angles from the one that turns it most alike."""

    def __init__(self, rig: RetargetBody) -> None:
        self._guard = np.concatenate([rig.model.qpos0[:ROOT_QPOS], rig.body.guard])
        self._poses = np.tile(self._guard, (SAMPLES, 1))
        low, high = rig.body.limits.T
        self._poses[:, ROOT_QPOS:] = np.random.default_rng(0).uniform(
            low, high, (SAMPLES, len(low))
        )
        tracks = rig.tracks(self._poses)
        self._turns = {part: _turn(tracks, part, slice(None)) for part in PARENTS}
        self._hinges = {part: rig.hinges_between(PARENTS[part], part) for part in PARENTS}

    def guess(self, targets: dict[str, JointMotion], frame: int) -> Floats:
        """(joints,) angles, all within their ranges."""
        pose = self._guard.copy()
        for part, hinges in self._hinges.items():
            likeness = np.einsum("sij,ij->s", self._turns[part], _turn(targets, part, frame))
            pose[hinges] = self._poses[likeness.argmax(), hinges]
        return pose[ROOT_QPOS:]


def _turn(tracks: dict[str, JointMotion], part: str, frames: int | slice) -> Floats:
    """The part's rotation against its parent."""
    turn: Floats = tracks[PARENTS[part]].rotation[frames].mT @ tracks[part].rotation[frames]
    return turn
