"""SAMCON's cost: how far the end of a fragment is from its reference.

A sample is described by numbers that do not depend on where it stands or which way it faces. The
cost is the sum of their squared errors, each over its tolerance. Pose, root, end-effector and
balance terms are those of Liu et al. (2010); two more keep the feet from creeping, and the body
from drifting off its line.
"""

import numpy as np

from leitai_agents.graphs.feedback import FEATURES
from leitai_agents.graphs.learning.feedforward import velocities
from leitai_agents.graphs.learning.simulation import Simulator
from leitai_agents.graphs.posing import seen_from, yaw
from leitai_combat.body import ROOT_QPOS, ROOT_QVEL
from leitai_combat.compiled import Bools, Floats, Ints, Record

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
_FOOT_HEIGHT, _HAND, _CREEP, _DRIFT = 0.025, 0.06, 0.025, 0.05  # metres
_TURN = 0.06  # radians
ACTION = 0.25
"""The tolerance for a correction to a target, in radians."""

_TILT, _HEIGHT = slice(0, 2), 2
_FALLEN_TILT, _FALLEN_HEIGHT = 0.7, 0.25


class Cost:
    def __init__(self, simulator: Simulator) -> None:
        joints, hands = len(simulator.body.joints), len(simulator.body.hands)
        tolerances = [_ANGLE, _RATE, _SPIN, _FOOT_HEIGHT, _HAND, _CREEP, _DRIFT, _TURN]
        sizes = [joints, joints, 3, 2, 3 * hands, 4, 2, 1]
        self.tolerances = np.r_[_FEATURE_TOLERANCES, np.repeat(tolerances, sizes)]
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

    def fallen(self, fragment: int | Ints, samples: Record) -> Bools:
        error = samples["features"] - self.goals[fragment, :FEATURES]
        upright = np.linalg.norm(error[:, _TILT], axis=1) < _FALLEN_TILT
        fallen: Bools = samples["diverged"] | ~upright | (abs(error[:, _HEIGHT]) > _FALLEN_HEIGHT)
        return fallen


def describe(before: Record, after: Record) -> Floats:
    """(samples, numbers) for a fragment that took `before` to `after`. The features come first."""
    qpos, qvel, anchor = after["qpos"], after["qvel"], after["anchor"]
    feet, hands = np.split(after["effectors"], [2], axis=1)
    between_feet = feet.mean(axis=1, keepdims=True) * (1, 1, 0)
    parts = [
        after["features"],
        qpos[:, ROOT_QPOS:],
        qvel[:, ROOT_QVEL:],
        qvel[:, 3:ROOT_QVEL],
        feet[..., 2],
        seen_from(qpos, hands - between_feet),
        seen_from(before["qpos"], feet - before["effectors"][:, :2])[..., :2],
        seen_from(anchor, (qpos[:, :3] - anchor[:, :3])[:, None])[..., :2],
        (yaw(qpos) - yaw(anchor) + np.pi) % (2 * np.pi) - np.pi,
    ]
    return np.hstack([part.reshape(len(after), -1) for part in parts])
