import os

import mujoco
import numpy as np
import pytest

if os.environ.get("CI") != "true":
    pytest.importorskip("torch", reason="needs the train extra")

import torch

from leitai_agents.footwork.weights import flat_ring_footwork
from leitai_agents.training.simulators import LaneSimulator
from leitai_agents.training.terrain.course import Course, cross
from leitai_agents.training.terrain.fitting import Losses, fit_generator, losses, total_loss
from leitai_agents.training.terrain.frames import (
    PLACES,
    PREVIOUS,
    ROOT_PLACE,
    cut_windows,
    origins_of,
)
from leitai_agents.training.terrain.generator import (
    BLEND,
    Generator,
    load_generator,
    save_generator,
)
from leitai_agents.training.terrain.motions import load_motions, recorded
from leitai_agents.training.terrain.proposals import find_flaws, propose
from leitai_agents.training.terrain.run import SHIPPED, RunFolder
from leitai_combat.body.body import ROOT_QPOS, solo_model
from leitai_combat.body.loading import boxer, load_body
from leitai_combat.errors import InputError

BODY = boxer()


@pytest.fixture(scope="module")
def motions():
    torch.set_num_threads(1)
    courses = [Course(seed, 0.0) for seed in range(2)]
    return recorded(cross(BODY, flat_ring_footwork(BODY), courses, 0.6, LaneSimulator, 1), courses)


@pytest.fixture
def generator():
    torch.manual_seed(0)
    return Generator(BODY, 16, 1)


@pytest.fixture
def windows(generator, motions):
    return cut_windows(generator.skeleton, motions, 8, np.random.default_rng(0))


def test_the_skeleton_puts_knees_and_ankles_where_mujoco_does(generator, motions):
    (_, qpos, contacts), skeleton = motions[0], generator.skeleton
    points = skeleton(skeleton.encode(qpos[None, 50:51], contacts[None, 50:51], np.zeros((1, 4))))
    data = mujoco.MjData(solo_model(BODY))
    data.qpos = qpos[50]
    mujoco.mj_kinematics(solo_model(BODY), data)
    for leg, own in zip(BODY.roles.legs, points.view(2, 4, 3).numpy(), strict=True):
        for joint in (leg.joints[3], leg.joints[-1]):
            assert np.linalg.norm(own - data.joint(joint).xanchor, axis=1).min() < 1e-4


def test_a_window_decodes_to_the_poses_that_it_encodes(generator, motions):
    qpos, contacts = motions[0].qpos[None, 20:36], motions[0].contacts[None, 20:36]
    origins, skeleton = origins_of(qpos[:, 1]), generator.skeleton
    poses, labels = skeleton.decode(skeleton.encode(qpos, contacts, origins), origins)
    kept = [0, 1, 2, *(ROOT_QPOS + BODY.legs)]
    assert np.allclose(poses[..., kept], qpos[..., kept], atol=1e-5)
    assert np.allclose(np.abs((poses[..., 3:7] * qpos[..., 3:7]).sum(2)), 1, atol=1e-5)
    assert (labels == contacts).all()


def test_each_loss_answers_to_its_own_fault(generator, windows):
    truth, given = windows

    def faults(frames):
        parts = losses(generator, generator.standardise(frames), truth, given)._asdict()
        return {name for name, loss in parts.items() if name != "heading" and loss.mean() > 0.005}

    sunken, split, jittery = truth.clone(), truth.clone(), truth.clone()
    sunken[..., ROOT_PLACE][..., 2] -= 0.05
    sunken[..., PLACES][..., 2::3] -= 0.05
    split[..., PLACES] += 0.05
    jittery[:, ::2, 6] += 1
    assert faults(truth) == set()
    assert faults(sunken) == {"reconstruction", "penetration"}
    assert faults(split) == {"consistency"}
    assert faults(jittery) == {"reconstruction", "velocity"}


def test_windows_on_random_terrain_are_not_charged_for_reconstruction():
    one, zero = torch.ones(1), torch.zeros(1)
    assert total_loss(Losses(one, one, one, zero, zero), known=zero) == 0
    assert total_loss(Losses(one, one, one, zero, zero), known=one) > 0
    assert total_loss(Losses(zero, zero, zero, one, zero), known=zero) > 0


def test_denoising_blends_predictions_with_and_without_the_previous_frames(generator, windows):
    generator.forward = lambda noisy, steps, given, seen: seen[:, :1, None].expand_as(noisy)
    sampled = generator.sample(windows[1], torch.Generator().manual_seed(0))
    assert torch.allclose(sampled[:, PREVIOUS:], torch.tensor(1 - BLEND))
    assert torch.allclose(sampled[:, :PREVIOUS], windows[1].previous)


def test_fitting_lowers_the_loss(generator, motions):
    curve = list(fit_generator(generator, motions, 80, np.random.default_rng(0)))
    assert np.mean(curve[-10:]) < 0.8 * np.mean(curve[:10])


def test_the_shipped_generator_walks_to_its_goal_over_steps():
    generator = load_generator(SHIPPED.generator(SHIPPED.iterations()[-1]), BODY)
    flaws = find_flaws(generator.skeleton, propose(generator, [Course(1), Course(4)], 0))
    assert flaws.distance_left < 1
    assert flaws.penetration < 0.02


def test_a_generator_survives_a_file_and_a_bad_one_is_refused(generator, tmp_path):
    save_generator(path := tmp_path / "generator.npz", generator)
    assert torch.allclose(load_generator(path, BODY).positions, generator.positions, atol=2e-3)
    with pytest.raises(InputError, match="for the body 'boxer', not for 'giant'"):
        load_generator(path, load_body("giant"))
    np.savez(path, **dict(np.load(path)) | {"width": 10**9})
    with pytest.raises(InputError, match="there can be no 1 layers of width 1000000000"):
        load_generator(path, BODY)


def test_a_run_of_format_1_opens(samples):
    run = RunFolder(samples / "terrain-1")
    assert run.iterations() == [1, 2]
    assert load_generator(run.generator(1), BODY).width == 16
    assert len(load_motions(run.proposals(1), BODY)) == 2
