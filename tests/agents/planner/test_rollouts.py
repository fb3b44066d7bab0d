import mujoco
import numpy as np
import pytest

from leitai_agents.control.move_plans import hermite
from leitai_agents.control.step import new_control_state
from leitai_agents.graphs.authoring import load_graph
from leitai_agents.graphs.player import compile_graph
from leitai_agents.planner.move_profiles import profile_moves
from leitai_agents.planner.rollouts import Rollouts, Start, part_names
from leitai_combat.body.loading import boxer
from leitai_combat.world.ground import make_ground
from leitai_combat.world.scene import RING

BODY = boxer()


@pytest.fixture(scope="module")
def rollouts():
    return Rollouts([BODY], [compile_graph(load_graph("boxing"))], 4.8, 20, 4)


def start(x=0.0):
    motor = new_control_state(BODY)
    motor["focus"] = (10, 0)
    return Start(BODY.standing(x), np.zeros(31), motor)


def plans(*moves):
    graph = load_graph("boxing")
    return profile_moves(BODY, graph).plans[[graph.index(move) for move in moves]]


def test_a_rollout_is_plain_mujoco_under_the_controls_that_it_reports(rollouts):
    (paths,) = rollouts.run([start()], [plans("cross")])
    data = mujoco.MjData(rollouts.model)
    data.qpos = BODY.standing()
    for ctrl in paths.ctrl[0, :-1]:
        data.ctrl = ctrl
        mujoco.mj_step(rollouts.model, data)
    mujoco.mj_kinematics(rollouts.model, data)
    assert (data.qpos == paths.qpos[0, -1]).all()
    assert (data.geom("0/head").xpos == paths.centres[0, -1, part_names(BODY).index("head")]).all()


def test_a_rollout_does_not_depend_on_the_one_before(rollouts):
    (paths,) = rollouts.run([start()], [plans("jab", "duck", "jab")])
    assert (paths.qpos[0] == paths.qpos[2]).all()
    assert (paths.qpos[0] != paths.qpos[1]).any()


def test_a_diverged_rollout_is_marked_and_spoils_no_other(rollouts):
    tried = plans("jab", "jab", "jab")
    tried[1, -20:] = np.nan
    (paths,) = rollouts.run([start()], [tried])
    assert paths.valid.tolist() == [True, False, True]
    assert (paths.qpos[0] == paths.qpos[2]).all()


@pytest.mark.parametrize("move", ["jab", "cross"])
def test_a_coarse_rollout_foretells_the_bout(rollouts, new_bout, play, move):
    bout = new_bout(kicks=False)
    bout.arena.qpos[1][0] = 1.2
    bout.corners()[0].request(move)
    hand = load_graph("boxing").moves[load_graph("boxing").index(move)].striker
    play(bout, 0.2)
    (paths,) = rollouts.run([start(-0.75)], [plans(move)])
    foretold = paths.centres[0, 10, part_names(BODY).index(hand)]
    assert np.linalg.norm(bout.observations[0].me.place(hand) - foretold) < 0.1


@pytest.fixture(scope="module")
def gliding():
    return Rollouts([BODY], [compile_graph(load_graph("boxing"))], 4.8, 20, 4, near=5)


def test_a_gliding_rollout_begins_as_a_full_one_and_keeps_its_hands_near_it(rollouts, gliding):
    tried = plans("jab", "cross", "step_in", "jab")
    (full,), (fast,) = rollouts.run([start()], [tried]), gliding.run([start()], [tried])
    hands = [part_names(BODY).index(hand) for hand in BODY.hands]
    errors = np.linalg.norm(full.centres - fast.centres, axis=3)[..., hands]
    assert errors[:, :5].max() == 0
    assert 0 < np.median(errors[:, 5:]) < 0.06
    assert (fast.qpos[0] == fast.qpos[3]).all()


def test_a_kick_and_uneven_ground_keep_their_legs():
    graph = load_graph("kickboxing")
    kick = profile_moves(BODY, graph).plans[[graph.index("front_kick")]]
    for tried, ground in ((kick, RING), (plans("jab"), make_ground("slope", 0, 4.8, 0.0))):
        full, fast = (
            Rollouts([BODY], [compile_graph(graph)], 4.8, 20, 1, ground, near).run(
                [start()], [tried]
            )[0]
            for near in (None, 5)
        )
        assert (full.qpos == fast.qpos).all()


def test_the_spline_is_the_same_at_any_step_and_comes_to_rest_at_its_knot():
    ends = []
    for steps in (3, 12):
        value, slope, dt = 0.2, -3.0, 0.06 / steps
        path = []
        for step in range(steps):
            value, slope = hermite(value, slope, 1.0, 0.0, 0.06 - step * dt, dt)
            path.append((value, slope))
        ends.append(np.array(path[steps // 3 - 1 :: steps // 3]))
    assert ends[0] == pytest.approx(ends[1])
    assert ends[0][-1] == pytest.approx([1, 0])
