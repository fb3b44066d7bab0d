"""SAMCON's cost: how far the end of a fragment is from its reference.

A sample is described by numbers that do not depend on where its move began or which way it faced.
The cost is the sum of their squared errors, each over its tolerance. There are pose, root,
end-effector and balance terms, as in Liu et al. (2010). End effectors are measured from the
fragment's anchor, so that a blow keeps its aim, and one more term keeps the feet from creeping.
"""

import numpy as np

from leitai_agents.graphs.feedback import FEATURES
from leitai_agents.training.samcon.feedforward import velocities
from leitai_agents.training.samcon.simulation import Simulator
from leitai_combat.arrays import Bools, Floats, Ints, Record
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL
from leitai_combat.body.kinematics import QUAT, wrap, yaw

_FEATURE_TOLERANCES = np.concatenate(
    [
        (0.1, 0.1, 0.04),  # root: tilt, and height in metres
        (0.1, 0.1, 0.1),  # balance: the centre of mass from the root,
        (0.15, 0.15, 0.4),  # its velocity,
        (0.04, 0.04, 0.1) * 2,  # each foot from it,
        (0.1, 0.1, 0.1),  # and the angular momentum
    ]
)
_ANGLE, _RATE, _SPIN = 0.2, 5.0, 2.0  # radians and rad/s of a joint, and rad/s of the root
_FOOT, _HAND = (0.04, 0.04, 0.025), (0.08, 0.08, 0.08)  # end effectors: metres along each axis
_CREEP, _TURN = 0.025, 0.1  # metres that a foot moves in the fragment, and radians of heading
ACTION = 0.25
"""The tolerance for a correction to a target, in radians."""

_TILT, _HEIGHT = slice(0, 2), 2
_FALLEN_TILT, _FALLEN_HEIGHT = 0.7, 0.25


class Cost:
    def __init__(self, simulator: Simulator) -> None:
        joints, hands = len(simulator.body.joints), len(simulator.body.hands)
        motion = np.repeat([_ANGLE, _RATE, _SPIN, _CREEP, _TURN], [joints, joints, 3, 4, 1])
        self.tolerances = np.concatenate([_FEATURE_TOLERANCES, motion, 2 * _FOOT + hands * _HAND])
        goals, rates = [], {}
        for move, start, end, anchor, _, reference in simulator.fragments.all:
            if move not in rates:
                rates[move] = velocities(simulator.model, reference)
            ends = simulator.samples(reference[[start, end]], rates[move][[start, end]])
            ends["anchor"] = reference[anchor, :ROOT_QPOS]
            goals.append(describe(ends[:1], ends[1:])[0])
        self.goals = np.array(goals)
        """(fragments, numbers): the description of each reference's end."""

    def __call__(self, fragment: int | Ints, descriptions: Floats) -> Floats:
        costs: Floats = np.square((descriptions - self.goals[fragment]) / self.tolerances).sum(1)
        return costs

    def quadratic(self, fragment: int) -> Floats:
        """The cost as a quadratic form of a description with a 1 appended."""
        errors = np.c_[np.diag(1 / self.tolerances), -self.goals[fragment] / self.tolerances]
        form: Floats = errors.T @ errors
        return form

    def fallen(self, fragment: int | Ints, samples: Record) -> Bools:
        error = samples["features"] - self.goals[fragment, :FEATURES]
        upright = np.linalg.norm(error[:, _TILT], axis=1) < _FALLEN_TILT
        fallen: Bools = samples["diverged"] | ~upright | (abs(error[:, _HEIGHT]) > _FALLEN_HEIGHT)
        return fallen


def describe(before: Record, after: Record) -> Floats:
    """(samples, numbers) for a fragment that took `before` to `after`. The features come first."""
    qpos, qvel, anchor = after["qpos"], after["qvel"], after["anchor"]
    steps = (after["effectors"] - before["effectors"])[:, :2, :2]
    began, ended, anchored = yaw(
        np.array([pose[:, QUAT] for pose in (before["qpos"], qpos, anchor)])
    )
    parts = [
        after["features"],
        qpos[:, ROOT_QPOS:],
        qvel[:, ROOT_QVEL:],
        qvel[:, 3:ROOT_QVEL],
        _seen(steps, began),
        wrap(ended - anchored),
        _seen(after["effectors"] - anchor[:, None, :3] * (1, 1, 0), anchored),
    ]
    return np.hstack([part.reshape(len(after), -1) for part in parts])


def _seen(vectors: Floats, headings: Floats) -> Floats:
    """Turn (samples, vectors, 2 or 3) in place, into the axes of each sample's heading."""
    along_floor = vectors[..., :2].view(np.complex128)
    along_floor *= np.exp(-1j * headings)[:, None, None]
    return vectors
