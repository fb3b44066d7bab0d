from dataclasses import replace
from itertools import groupby

import mujoco
import numpy as np
import pytest

from leitai_agents.graphs.authoring import load_graph, make_graph
from leitai_agents.graphs.feedback import FEATURES, Scratch, measure
from leitai_agents.graphs.graph import Feedback
from leitai_agents.graphs.player import NONE, compile_graph, next_frame, player_state, pose
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.body.body import solo_model
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.records.events import Hit
from leitai_combat.records.replay import Command

BODY = boxer()


def moves_played(bout, play, seconds):
    seen = []
    play(bout, seconds, each=lambda bout: seen.append(bout.agents[0].move.name))
    return [(name, len(list(ticks))) for name, ticks in groupby(seen)]


def fighter(rules=(), planner=False, **moves):
    moves = {name: {"times": [0.2], "keys": [{}]} | move for name, move in moves.items()}
    graph = {"source": make_graph("test", moves=moves, rules=list(rules)), "rules": True}
    return load_strategy("balanced" if planner else "guard").changed(graph=graph)


def test_a_request_waits_for_a_fragments_end_and_takes_the_quickest_path(new_bout, play):
    red = fighter(
        rest={"next": ["rest", "slow", "quick"], "leave_from": 0.1},
        slow={"next": ["goal"], "times": [0.6]},
        quick={"next": ["rest", "goal"]},
        goal={},
    )
    bout = new_bout(red)
    bout.corners()[0].request("Goal")
    assert moves_played(bout, play, 0.6)[:3] == [("rest", 5), ("quick", 10), ("goal", 10)]


def test_a_punch_cannot_be_taken_back_but_a_combination_flows_from_it(new_bout, play):
    bout = new_bout()
    bout.corners()[0].request("jab", "cross")
    played = moves_played(bout, play, 1)
    assert [name for name, _ in played] == ["guard", "jab", "cross", "guard"]
    assert played[1] == ("jab", load_graph("boxing").moves[1].leave_from)


def test_a_request_overrules_a_rule_and_a_rule_the_planner(new_bout, play):
    free = {"next": ["rest", "*"], "leave_from": 0, "fragment": 0.02}
    rule = {"when": {"time": {"above": 0.29, "below": 0.31}}, "then": ["ruled"], "during": ["rest"]}
    for request, expected in (((), "ruled"), (("asked",), "asked")):
        play(
            bout := new_bout(fighter([rule], planner=True, rest=free, ruled=free, asked=free)), 0.3
        )
        bout.corners()[0].request(*request)
        entries = bout.tick()
        assert bout.agents[0].move.name == expected
        assert Command(0.3, 0, "request", request) in entries


def test_a_rule_answers_an_incoming_hand(new_bout, play):
    rule = {
        "when": {"incoming_speed": {"above": 2}, "incoming_height": {"above": 1.3}},
        "then": ["cover"],
    }
    red = fighter([rule], rest={"next": ["rest", "*"], "leave_from": 0, "fragment": 0.02}, cover={})
    bout = new_bout(red)
    assert [name for name, _ in moves_played(bout, play, 1.5)] == ["rest"]
    bout.corners()[1].request("jab")
    assert [name for name, _ in moves_played(bout, play, 0.25)] == ["rest", "cover"]


def test_a_graph_alone_boxes(new_bout, play):
    events = []
    for seed in range(3):
        play(bout := new_bout("scripted", seed=seed, round_seconds=12))
        events += bout.events
    assert {event.striker for event in events if isinstance(event, Hit)} == set(BODY.hands)
    assert bout.result(0).fighters[0].rollouts == 0


def test_a_kick_is_refused_where_the_rules_bar_it(new_bout):
    with pytest.raises(InputError, match="front_kick: is a kick"):
        new_bout("kickboxer", kicks=False).corners()[0].request("front_kick")


def test_targets_do_not_jump_when_one_move_cuts_into_another():
    graph, scratch = load_graph("boxing"), Scratch(BODY)
    score, state = compile_graph(graph), np.zeros(1, player_state(BODY))[0]
    before, after = BODY.guard, BODY.guard
    for goal in [graph.index("jab")] + [graph.index("duck")] * 14:
        next_frame(score, scratch.probe, state, goal, BODY.standing(), np.zeros(31))
        pose(score, state, 0.0, after)
        assert after == pytest.approx(before)
        pose(score, state, 0.02, before)


def test_feedback_is_linear_in_the_state_at_the_fragments_start():
    random, scratch = np.random.default_rng(0), Scratch(BODY)
    plain = make_graph("g", moves={"only": {"times": [0.2], "keys": [{}]}})
    feedback = Feedback(
        *(random.normal(size=shape) for shape in ((2, 25, FEATURES), (2, FEATURES), (2, 25)))
    )
    score = compile_graph(replace(plain, moves=(replace(plain.moves[0], feedback=feedback),)))
    state, features, out = np.zeros(1, player_state(BODY))[0], np.zeros(FEATURES), np.zeros(25)
    velocities = random.normal(size=(7, 31))
    for qvel in velocities:
        next_frame(score, scratch.probe, state, NONE, BODY.standing(), qvel)
    measure(scratch.probe, BODY.standing(), velocities[4], features)
    pose(score, state, 0.01, out)
    expected = feedback.offsets[1] + feedback.gains[1] @ (features - feedback.states[1])
    assert out == pytest.approx(BODY.guard + expected)


def test_the_features_are_mujocos_and_do_not_depend_on_place_or_heading():
    scratch, qvel, features = (
        Scratch(BODY),
        np.random.default_rng(0).normal(size=31),
        np.zeros((2, FEATURES)),
    )
    measure(scratch.probe, BODY.standing(), qvel, features[0])
    turned = np.r_[-qvel[1], qvel[0], qvel[2:]]
    measure(scratch.probe, BODY.standing(3, -2, np.pi / 2), turned, features[1])
    assert features[0] == pytest.approx(features[1], abs=1e-9)
    data = mujoco.MjData(solo_model(BODY))
    data.qpos, data.qvel = BODY.standing(), qvel
    mujoco.mj_forward(solo_model(BODY), data)
    mujoco.mj_subtreeVel(solo_model(BODY), data)
    assert np.linalg.norm(features[0, 6:9]) == pytest.approx(np.linalg.norm(data.subtree_linvel[1]))
