import mujoco
import numpy as np
import pytest

from leitai_agents.footwork.gait import GAIT_STATE, LIFT, PERIOD, SWING, fit_gait, reference_frame
from leitai_agents.footwork.tracker import decide, footwork_state, frame_type
from leitai_agents.footwork.weights import footwork_of, load_footwork
from leitai_agents.training.environment import WalkingEnvironment
from leitai_combat.body.body import ROOT_QPOS, solo_model
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.world.scene import STEP, TICK

BODY = boxer()


def run(drill, seconds):
    for _ in range(round(seconds / TICK)):
        drill.follow(footwork_of(BODY).network)


def new_drill(count, timestep=STEP):
    return WalkingEnvironment(BODY, footwork_of(BODY).gait, count, timestep, 1)


def test_the_reference_keeps_a_planted_foot_still_and_lifts_the_other():
    gait, state = fit_gait(BODY), np.zeros(1, GAIT_STATE)[0]
    state["stepping"], state["velocity"] = True, (0.5, 0.2)
    model, frame, places = solo_model(BODY), np.zeros(1, frame_type(BODY))[0], []
    data = mujoco.MjData(model)
    for ahead in np.linspace(0.5 - SWING, 0.5 + SWING, 5) * PERIOD / 2:
        reference_frame(gait, state, 0.0, 0.0, 0.0, ahead, frame)
        data.qpos = BODY.standing(*(ahead * state["velocity"]))
        data.qpos[ROOT_QPOS + BODY.legs] = frame["angles"]
        mujoco.mj_kinematics(model, data)
        places.append([data.body(name).xpos.copy() for name in ("left_foot", "right_foot")])
        assert frame["lifts"][1] == 0
    swinging, planted = np.moveaxis(places, 1, 0)
    assert np.ptp(planted, axis=0).max() < 0.01
    assert swinging[2, 2] - swinging[0, 2] == pytest.approx(LIFT, abs=0.01)
    assert swinging[-1, :2] - swinging[0, :2] == pytest.approx(PERIOD * state["velocity"], abs=0.02)


def test_the_compiled_network_matches_numpy():
    net, state = footwork_of(BODY).network, np.zeros(1, footwork_state(BODY))[0]
    seen = np.random.default_rng(0).normal(0, 2, len(net.mean)) / net.scale + net.mean
    state["observation"] = seen
    decide(net, state)
    values = np.clip((seen - net.mean) * net.scale, -5, 5)
    for weights, bias in ((net.weights0, net.bias0), (net.weights1, net.bias1)):
        values = values @ weights + bias
        values = np.where(values > 0, values, np.expm1(np.minimum(values, 0)))
    assert state["action"] == pytest.approx(values @ net.weights2 + net.bias2, abs=1e-3)


@pytest.mark.parametrize("timestep", [STEP, TICK])
def test_one_policy_advances_retreats_and_circles_at_both_steps(timestep):
    drill, wanted = new_drill(4, timestep), np.array([[0.5, 0], [-0.5, 0], [0, 0.5], [0, -0.5]])
    drill.commands["forward"], drill.commands["left"] = wanted.T
    run(drill, 1)
    start = drill.qpos[:, :2].copy()
    run(drill, 4 * PERIOD)
    assert (drill.qpos[:, :2] - start) / (4 * PERIOD) == pytest.approx(wanted, abs=0.15)


def test_it_turns_on_the_spot_and_then_plants_its_feet():
    drill = new_drill(2)
    drill.commands["facing"] = [1.5, -1.5]
    run(drill, 3)
    feet = drill.foot_position.copy()
    run(drill, 2)
    assert np.abs(drill.states["gait"]["bearing"]).max() < 0.3  # the gait's dead band
    assert np.abs(drill.qpos[:, :2]).max() < 0.4
    assert drill.touching.all()
    assert np.abs(drill.foot_position - feet).max() < 0.01


def test_it_steps_to_catch_a_push_that_fells_a_fighter_without_it():
    trained, rigid = new_drill(4), new_drill(4)
    for tick in range(150):
        trained.push[:, :2] = rigid.push[:, :2] = (
            (tick < 10) * 300 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
        )
        run(trained, TICK)
        rigid.look()
        rigid.move(np.zeros((4, 12), np.float32))
    assert not trained.fallen.any()
    assert rigid.fallen.all()


def test_weights_of_format_2_open_with_their_stepper(samples):
    assert load_footwork(samples / "footwork-2.npz", BODY).gait.stepper["hold_weights0"].any()


def test_weights_of_format_1_open(samples):
    assert load_footwork(samples / "footwork-1.npz", BODY).network.weights2.shape == (64, 12)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "needs a newer Leitai"),
        ({"body": "giant"}, "for the body 'giant'"),
        ({"bias0": np.zeros(3)}, "does not fit"),
    ],
)
def test_other_weights_are_refused(samples, tmp_path, change, message):
    np.savez(tmp_path / "other.npz", **dict(np.load(samples / "footwork-1.npz")) | change)
    with pytest.raises(InputError, match=message):
        load_footwork(tmp_path / "other.npz", BODY)
