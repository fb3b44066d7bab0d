"""Keys that place the hips, hands and feet, and their mirror images."""

import mujoco
import numpy as np
import pytest

from leitai_agents.graphs.authoring import load_graph, make_graph
from leitai_agents.graphs.carriage import carriage_of, motion_of
from leitai_agents.graphs.fitting import fit_graph
from leitai_agents.graphs.store import graph_bytes, read_graph
from leitai_combat.body.body import solo_model
from leitai_combat.body.kinematics import yaw
from leitai_combat.body.loading import boxer, load_body
from leitai_combat.errors import InputError

BODY = boxer()


def move_to(key, **graph):
    return make_graph("g", moves={"go": {"times": [0.2], "keys": [key]}}, **graph).moves[0]


def posed(qpos, body=BODY):
    data = mujoco.MjData(solo_model(body))
    data.qpos = qpos
    mujoco.mj_kinematics(solo_model(body), data)
    return data


def test_a_hand_reaches_its_point_with_the_elbow_as_high_as_its_flare():
    key = {"root_turn": 40, "root_up": -0.05, "right_hand": [0.55, -0.1, 1.4]}
    low, high = (posed(move_to(key | {"right_hand_flare": f}).pose_at(BODY, 10)) for f in (0, 60))
    for data in (low, high):
        assert data.geom("right_hand").xpos == pytest.approx(key["right_hand"], abs=0.01)
    assert high.body("right_forearm").xpos[2] > low.body("right_forearm").xpos[2] + 0.05


def test_a_foot_pivots_on_its_toes_while_the_other_stays_put():
    move = move_to({"root_turn": 50, "right_foot_turn": 45, "right_foot_heel": 30})
    feet = [posed(qpos) for qpos in motion_of(BODY, move.poses, move.carriage)]
    soles = [
        (one.geom("right_foot").xpos, one.geom("right_foot").xmat.reshape(3, 3)) for one in feet
    ]
    toes, heels = (
        np.array([at + axes @ [x, 0, -0.025] for at, axes in soles]) for x in (0.125, -0.125)
    )
    assert np.ptp(toes, axis=0).max() < 0.005
    assert heels[-1, 2] == pytest.approx(0.25 * np.sin(np.radians(30)), abs=0.005)
    assert np.ptp([one.geom("left_foot").xpos for one in feet], axis=0).max() < 0.005


def test_keys_start_from_the_graphs_stance():
    stance = {"root_up": -0.05, "left_foot": [0.35, 0.1, 0], "left_elbow": 90}
    move = move_to({"root_up": -0.05}, stance=stance)
    assert move.carriage[[0, -1], 2, 2] == pytest.approx(
        BODY.roles.stance.height - np.r_[0.05, 0.1]
    )
    assert move.carriage[-1, 0, :3] == pytest.approx([0.35, 0.1, 0])
    assert move.poses[:, BODY.index("left_elbow")] == pytest.approx(np.pi / 2)


def test_a_carriage_survives_the_way_to_joint_angles_and_back_and_a_file():
    graph = load_graph("boxing")
    for move in graph.moves[1:10]:
        again = carriage_of(BODY, motion_of(BODY, move.poses, move.carriage))
        assert again[..., :3] == pytest.approx(move.carriage[..., :3], abs=0.01), move.name
    read = read_graph(graph_bytes(graph), "copy")
    np.testing.assert_array_equal(read.moves[2].carriage, graph.moves[2].carriage)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ({"left_elbow": [1, 2, 3]}, "left_elbow: must be a number"),
        ({"left_hand": [1, 2]}, "length 3"),
        ({"left_hand": [9, 0, 0]}, "3"),
        ({"left_hand_flare": 20}, "needs a point for left_hand"),
        ({"left_foot_heel": -5}, "left_foot_heel: must be from 0 to 70"),
        ({"left_fot": [0, 0, 0]}, "did you mean 'left_foot'"),
    ],
    ids=range(6),
)
def test_a_wrong_key_is_refused_by_its_fault(key, message):
    with pytest.raises(InputError, match=message):
        move_to(key)


def test_a_southpaw_is_the_boxers_mirror_image_with_names_that_stay_true():
    boxing, southpaw = load_graph("boxing"), load_graph("southpaw")
    left, right = (
        boxing.moves[boxing.index("left_hook")],
        southpaw.moves[southpaw.index("right_hook")],
    )
    one, other = posed(left.pose_at(BODY, 15)), posed(right.pose_at(BODY, 15))
    for part, twin in (("left_hand", "right_hand"), ("right_foot", "left_foot"), ("head", "head")):
        assert other.geom(twin).xpos == pytest.approx(one.geom(part).xpos * [1, -1, 1], abs=0.005)
    assert right.striker == "right_hand"
    assert southpaw.rules[1].when["incoming_left"].above == 0
    assert southpaw.rules[1].then == ("slip_left", "cross")
    with pytest.raises(InputError, match=r"moves\.stand: keeps its own balance"):
        make_graph("g", extends="kickboxing", mirrored=True)


def test_a_fitted_cross_keeps_its_line_with_longer_legs_or_with_none_that_help():
    graph, giant = load_graph("boxing"), load_body("giant")
    at, tick = graph.index("cross"), graph.moves[graph.index("cross")].action[1]
    for body, carried, turn in ((giant, True, 36), (BODY, False, -35)):
        qpos = fit_graph(graph, body, carried).moves[at].pose_at(body, tick)
        hand = posed(qpos, body).geom("right_hand").xpos
        assert np.degrees(yaw(qpos[3:7])) == pytest.approx(turn, abs=3)
        assert hand[0] > 0.65
        assert abs(hand[1]) < 0.15
