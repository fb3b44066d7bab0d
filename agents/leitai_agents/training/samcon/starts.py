"""Perturbed starts: a fragment's first pose as a fighter arrives in it, never quite in place."""

import numpy as np

from leitai_agents.graphs.posing import Poser
from leitai_agents.training.samcon.feedforward import velocities
from leitai_agents.training.samcon.simulation import Simulator
from leitai_combat.arrays import Floats, Record
from leitai_combat.body.body import ROOT_QPOS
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
    poser, first = Poser(body), fragment.reference[fragment.start]
    qpos, qvel = np.tile(first, (count, 1)), np.zeros((count, simulator.model.nv))
    for pose, rates in zip(qpos, qvel, strict=True):
        pose[:3] += random.normal(0, ROOT_METRES, 3)
        pose[QUAT] = turned(pose[QUAT], *random.normal(0, ROOT_RADIANS, 3))
        pose[ROOT_QPOS + body.upper] += random.normal(0, JOINT_RADIANS, len(body.upper))
        rates[:2] = random.normal(0, SPEED, 2)
        later = pose.copy()
        later[:2] += _MOMENT * rates[:2]
        for leg, foot in enumerate(poser.feet(first)):
            foot[:2] += random.normal(0, FOOT_METRES, 2)
            foot[3:] = turned(foot[3:], 0, 0, random.normal(0, FOOT_RADIANS))
            poser.plant(pose, leg, foot)
            poser.plant(later, leg, foot)
        rates[-len(body.joints) :] = (later - pose)[ROOT_QPOS:] / _MOMENT
    return _about_to_play(simulator, at, qpos, qvel)


def _about_to_play(simulator: Simulator, at: int, qpos: Floats, error: Floats | float) -> Record:
    """`error` is added to the reference's velocities."""
    fragment = simulator.fragments.all[at]
    around = fragment.reference[max(fragment.start - 1, 0) : fragment.start + 2]
    samples = simulator.samples(qpos, velocities(simulator.model, around)[[-2]] + error)
    samples["anchor"] = fragment.reference[fragment.anchor, :ROOT_QPOS]
    simulator.cue(samples, at)
    return samples
