import mujoco
import numpy as np
import pytest

from leitai_agents.footwork.gait import LIFT, PERIOD, SWING
from leitai_agents.footwork.observation import input_names
from leitai_agents.footwork.weights import footwork_of, load_footwork, save_footwork
from leitai_agents.training.environment import WalkingEnvironment, boxing_guard
from leitai_agents.training.simulators import CHEST, LaneSimulator, MujocoSimulator
from leitai_combat.body.body import ROOT_QPOS, solo_model
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.world.scene import TICK

BODY = boxer()
FOOTWORK = footwork_of(BODY)


def run(env, seconds):
    for _ in range(round(seconds / TICK)):
        env.follow()


def new_env(count, engine=MujocoSimulator, footwork=FOOTWORK):
    return WalkingEnvironment(BODY, footwork, count, engine, 1)


def test_the_reference_keeps_a_planted_foot_still_and_lifts_the_other():
    env = new_env(5)
    velocity, phases = np.array([0.8, 0.4]), np.linspace(0.5 - SWING, 0.5 + SWING, 5) / 2
    gait, model, places = env.crowd.gait, solo_model(BODY), []
    env.commands.velocity[:] = gait["velocity"][:] = gait["drift"][:] = velocity
    env.qvel[:, :2] = velocity
    gait["fresh"][:] = False
    for _ in range(3):
        gait["stepping"][:], gait["phase"][:] = True, (phases - 2 * TICK / PERIOD) % 1
        env.walk()
    data = mujoco.MjData(model)
    for phase, angles in zip(phases, env.tracked.angles, strict=True):
        data.qpos = BODY.standing(*(phase * PERIOD * velocity))
        data.qpos[ROOT_QPOS + BODY.legs] = angles
        mujoco.mj_kinematics(model, data)
        places.append([data.body(name).xpos.copy() for name in ("left_foot", "right_foot")])
    assert not env.tracked.lifts[:, 1].any()
    swinging, planted = np.moveaxis(places, 1, 0)
    assert np.ptp(planted, axis=0).max() < 0.01
    assert swinging[2, 2] - swinging[0, 2] == pytest.approx(LIFT, abs=0.01)
    assert swinging[-1, :2] - swinging[0, :2] == pytest.approx(PERIOD * velocity, abs=0.02)


def test_the_compiled_network_matches_numpy():
    net, env = FOOTWORK.network, new_env(20)
    env.qvel[:] = np.random.default_rng(0).normal(0, 3, env.qvel.shape)
    values, layers = env.look(), net.layers
    assert np.abs(values).max() == 5
    for weights, bias in (layers[:2], layers[2:4]):
        values = values @ weights + bias
        values = np.where(values > 0, values, np.expm1(np.minimum(values, 0)))
    assert env.crowd.decide() == pytest.approx(values @ layers[4] + layers[5], abs=1e-3)


@pytest.mark.parametrize("engine", [MujocoSimulator, LaneSimulator])
def test_one_policy_advances_retreats_and_circles_in_both_engines(engine):
    env, wanted = new_env(4, engine), np.array([[0.5, 0], [-0.5, 0], [0, 0.5], [0, -0.5]])
    env.commands.velocity[:] = wanted
    run(env, 1)
    start = env.qpos[:, :2].copy()
    run(env, 4 * PERIOD)
    assert (env.qpos[:, :2] - start) / (4 * PERIOD) == pytest.approx(wanted, abs=0.15)


def test_it_turns_on_the_spot_and_then_plants_its_feet():
    env = new_env(2)
    env.commands.facing[:] = [1.5, -1.5]
    run(env, 3)
    feet = env.physics.foot_position.copy()
    run(env, 2)
    assert np.abs(env.crowd.gait["bearing"]).max() < 0.3  # the gait's dead band
    assert np.abs(env.qpos[:, :2]).max() < 0.4
    assert env.touching.all()
    assert np.abs(env.physics.foot_position - feet).max() < 0.01


@pytest.mark.parametrize("engine", [MujocoSimulator, LaneSimulator])
def test_it_steps_to_catch_a_push_that_fells_a_fighter_without_it(engine):
    trained, rigid = new_env(4, engine), new_env(4, engine)
    push = 300 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
    for tick in range(150):
        for env in (trained, rigid):
            env.physics.pushes[:, CHEST, :2] = push * (tick < 10)
        trained.follow()
        rigid.look()
        rigid.move(np.zeros((4, 25), np.float32))
    assert not trained.fallen.any()
    assert rigid.fallen.all()


def test_quicker_steps_catch_a_push_across_the_bladed_stance():
    guard = boxing_guard(BODY, FOOTWORK)
    env = WalkingEnvironment(BODY, FOOTWORK, 16, LaneSimulator, 1, moves=guard)
    run(env, 1.5)
    ways, slowings = np.radians(np.linspace(-60, -30, 16)), []
    for tick in range(150):
        env.physics.pushes[:, CHEST, :2] = 300 * np.c_[np.cos(ways), np.sin(ways)] * (tick < 10)
        env.follow()
        slowings.append(env.crowd.gait["slowing"].copy())
    assert (np.min(slowings, axis=0) < -0.1).all()
    assert env.fallen.sum() <= 1
    assert np.median(slowings[-1]) == 0


def test_weights_of_format_2_open_with_their_stepper(samples):
    assert load_footwork(samples / "footwork-2.npz", BODY).stepper["hold_weights0"].any()


@pytest.mark.parametrize("version", [1, 2, 3])
def test_weights_of_every_format_walk(samples, version):
    footwork = load_footwork(samples / f"footwork-{version}.npz", BODY)
    env, wanted = new_env(2, LaneSimulator, footwork), np.array([[0.5, 0], [0, -0.5]])
    env.commands.velocity[:] = wanted
    run(env, 1)
    start = env.qpos[:, :2].copy()
    run(env, 4 * PERIOD)
    assert len(footwork.network.joints) == (25 if version == 3 else 12)
    assert (env.qpos[:, :2] - start) / (4 * PERIOD) == pytest.approx(wanted, abs=0.15)


def test_a_saved_file_reads_back_whole(tmp_path):
    save_footwork(tmp_path / "copy.npz", BODY, FOOTWORK)
    np.testing.assert_equal(load_footwork(tmp_path / "copy.npz", BODY), FOOTWORK)


def test_the_observation_has_a_name_for_each_number_and_no_more():
    env = new_env(1, LaneSimulator)
    table, names = env.crowd.packs[0].controls.observation["value"], input_names(BODY)
    table[:], env.qvel[0, 6 + BODY.index("left_knee")] = np.nan, 3
    env.look()
    seen = dict(zip(names, table[:, 0].tolist(), strict=True))
    assert np.isfinite(table).all()
    assert (seen["rate/left_knee"], seen["strength/"], seen["planted/tracked/right"]) == (3, 1, 1)
    assert seen["ground/4"] == pytest.approx(BODY.roles.stance.height)
    assert seen[names[-1]] == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "needs a newer Leitai"),
        ({"body": "giant"}, "for the body 'giant'"),
        ({"bias0": np.zeros(3)}, "does not fit"),
        ({"bias1": np.full(96, np.nan)}, "'bias1' is not finite"),
        ({"driven": ["tail"] * 25}, "a joint that is unknown"),
        ({"bias0": np.zeros(999)}, "wider than the limit of 256"),
        ({"rising_frames": np.zeros((3, 3))}, "frames of its rise do not fit"),
    ],
)
def test_other_weights_are_refused(samples, tmp_path, change, message):
    np.savez(tmp_path / "other.npz", **dict(np.load(samples / "footwork-3.npz")) | change)
    with pytest.raises(InputError, match=message):
        load_footwork(tmp_path / "other.npz", BODY)
