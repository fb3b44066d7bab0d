"""Perturbed starts: a fragment's first pose as a fighter arrives in it, never quite in place."""

import numpy as np

from leitai_agents.training.samcon.feedforward import velocities
from leitai_agents.training.samcon.simulation import Simulator
from leitai_combat.arrays import Floats, Record
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL
from leitai_combat.body.kinematics import QUAT, turned

FOOT_METRES = 0.02
"""This and the rest are standard deviations, along or about each axis."""
FOOT_RADIANS = 0.08
ROOT_METRES = 0.012
ROOT_RADIANS = 0.04
JOINT_RADIANS = 0.05
SPEED = 0.09
"""Of the whole body over its planted feet, in m/s."""

_MOMENT = 0.05  # seconds over which the legs' rates are differenced


def on_reference(simulator: Simulator, at: int) -> Record:
    """One sample in the reference's own state, about to play the fragment `at`."""
    fragment = simulator.fragments.all[at]
    return _about_to_play(simulator, at, fragment.reference[[fragment.start]], 0.0)


def perturbed_starts(
    simulator: Simulator, at: int, count: int, random: np.random.Generator
) -> Record:
    """`count` samples that are about to play the fragment `at`."""
    body, fragment = simulator.body, simulator.fragments.all[at]
    first, upper = fragment.reference[fragment.start], ROOT_QPOS + body.upper
    qpos, qvel = np.tile(first, (count, 1)), np.zeros((count, simulator.model.nv))
    qpos[:, :3] += random.normal(0, ROOT_METRES, (count, 3))
    turns = random.normal(0, ROOT_RADIANS, (count, 3))
    qpos[:, QUAT] = [turned(first[QUAT], *turn) for turn in turns]
    qpos[:, upper] += random.normal(0, JOINT_RADIANS, (count, len(upper)))
    qvel[:, :2] = random.normal(0, SPEED, (count, 2))
    shifts = random.normal(0, (FOOT_METRES, FOOT_METRES, FOOT_RADIANS), (count, 2, 3))
    later = qpos.copy()
    later[:, :2] += _MOMENT * qvel[:, :2]
    qpos, later = (simulator.planter.planted(poses, first, shifts) for poses in (qpos, later))
    qvel[:, ROOT_QVEL:] = (later - qpos)[:, ROOT_QPOS:] / _MOMENT
    return _about_to_play(simulator, at, qpos, qvel)


def _about_to_play(simulator: Simulator, at: int, qpos: Floats, error: Floats | float) -> Record:
    """`error` is added to the reference's velocities."""
    fragment = simulator.fragments.all[at]
    around = fragment.reference[max(fragment.start - 1, 0) : fragment.start + 2]
    samples = simulator.samples(qpos, velocities(simulator.model, around)[[-2]] + error)
    samples["anchor"] = fragment.reference[fragment.anchor, :ROOT_QPOS]
    simulator.cue(samples, at)
    return samples
