"""The two engines behind the simulator, and the starts that they play from."""

import mujoco
import numpy as np
import pytest

from leitai_agents.control.live import LiveControl
from leitai_agents.control.move_plans import MovePlans
from leitai_agents.graphs.authoring import load_graph
from leitai_agents.graphs.posing import Poser
from leitai_agents.physics.fighters import arena_surface
from leitai_agents.training.samcon.fragments import Fragments
from leitai_agents.training.samcon.packs import CHEST, STRIKER, LanePack, MujocoPack
from leitai_agents.training.samcon.planting import Planter
from leitai_agents.training.samcon.simulation import Simulator
from leitai_agents.training.samcon.starts import on_reference, perturbed_starts
from leitai_combat.body.kinematics import QUAT, wrap, yaw
from leitai_combat.body.loading import boxer
from leitai_combat.world.scene import RING, STEPS_PER_TICK

FRAGMENTS = Fragments(load_graph("balancing"))
KICK = FRAGMENTS.of_move["front_kick"]
ENGINES = pytest.mark.parametrize("engine", [LanePack, MujocoPack])


def disturbed(simulator, fragments):
    """A sample for each of `fragments`, with noise and pushes."""
    random = np.random.default_rng(0)
    samples = np.concatenate([perturbed_starts(simulator, at, 1, random) for at in fragments])
    samples["noise"] = random.normal(0, 0.04, samples["noise"].shape)
    samples["push"], samples["pushed"] = random.normal(0, 35, samples["push"].shape), (1, 4)
    return samples


def test_a_sample_moves_as_in_plain_mujoco_under_a_bouts_control():
    with Simulator(FRAGMENTS, 1) as simulator:
        samples = on_reference(simulator, KICK[1])
        control = LiveControl(MovePlans(boxer(), FRAGMENTS.graph), arena_surface(RING, None))
        control.controls.player.cursor["frame"] = samples["frame"]
        control.controls.orders["handover"] = 1.0
        data = mujoco.MjData(simulator.model)
        data.qpos, data.qvel = samples["qpos"][0], samples["qvel"][0]
        for fragment in KICK[1:]:
            for _ in range(STEPS_PER_TICK * simulator.play(samples, fragment).shape[1]):
                data.ctrl = control.act(data.qpos, data.qvel)
                mujoco.mj_step(simulator.model, data)
    np.testing.assert_allclose(samples["qpos"][0], data.qpos, atol=1e-4)


def test_every_fragment_ends_in_lanes_where_it_does_in_mujoco():
    every, ends = range(len(FRAGMENTS)), []
    for engine in (LanePack, MujocoPack):
        with Simulator(FRAGMENTS, 1, engine) as simulator:
            simulator.play(samples := disturbed(simulator, every), every)
            ends.append(samples["effectors"])
    assert np.linalg.norm(ends[0] - ends[1], axis=-1).mean() < 0.002


@ENGINES
def test_a_sample_depends_on_neither_its_neighbours_nor_its_thread(engine):
    every = range(len(FRAGMENTS))
    with Simulator(FRAGMENTS, 2, engine) as simulator:
        together = disturbed(simulator, every)
        alone = together.copy()
        traces = simulator.play(together, every)
        for at in every:
            (trace,) = simulator.play(alone[at : at + 1], at)
            np.testing.assert_array_equal(trace, traces[at, : len(trace)])
            np.testing.assert_array_equal(trace[-1], alone["qpos"][at])
    np.testing.assert_array_equal(together, alone)


@ENGINES
@pytest.mark.parametrize("part", [CHEST, STRIKER])
def test_a_push_gives_its_impulse_for_as_long_as_it_lasts(engine, part):
    with Simulator(FRAGMENTS, 1, engine) as simulator:
        samples = on_reference(simulator, KICK[1]).repeat(2)
        samples["qpos"][:, 2] += 1.0
        samples["push"][1, part], samples["pushed"] = (60.0, 80.0), (1, 3)
        simulator.play(samples, KICK[1])
        velocities = samples["features"][:, 6:8]
        gained = np.linalg.norm(velocities[1] - velocities[0]) * simulator.model.body_mass.sum()
    assert gained == pytest.approx(100 * 0.04, rel=0.1)


@ENGINES
def test_a_sample_that_diverges_is_marked_and_harms_no_other(engine):
    with Simulator(FRAGMENTS, 1, engine) as simulator:
        sound = disturbed(simulator, [KICK[0]] * 2)
        wild = sound.copy()
        wild["qvel"][0] = 1e12
        simulator.play(wild, KICK[0])
        simulator.play(sound, KICK[0])
    assert wild["diverged"].tolist() == [True, False]
    assert not sound["diverged"].any()
    assert np.isfinite(wild["qpos"]).all()
    assert wild[1] == sound[1]


def test_feet_are_planted_where_they_are_wanted():
    random, poser, stance = np.random.default_rng(0), Poser(boxer()), boxer().standing(1, 2, 3)
    poses, shifts = np.tile(stance, (20, 1)), random.uniform(-0.03, 0.03, (20, 2, 3))
    poses[:, :3] -= random.uniform(0, 0.03, (20, 3))
    feet = np.array([*map(poser.feet, Planter(boxer()).planted(poses, stance, shifts))])
    before = poser.feet(stance)
    np.testing.assert_allclose(feet[..., :3] - before[:, :3], shifts * (1, 1, 0), atol=1e-3)
    turns = wrap(yaw(feet[..., QUAT]) - yaw(before[:, QUAT]))
    np.testing.assert_allclose(turns, shifts[..., 2], atol=1e-3)
