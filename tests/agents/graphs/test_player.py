from dataclasses import replace
from itertools import groupby

import mujoco
import numpy as np
import pytest

from leitai_agents.control.state import ControlSpec, make_controls
from leitai_agents.control.step import begin_tick, drive
from leitai_agents.graphs.authoring import load_graph, make_graph
from leitai_agents.graphs.feedback import FEATURES, measure
from leitai_agents.graphs.graph import Feedback
from leitai_agents.graphs.player import compile_graph
from leitai_agents.physics.fighters import arena_surface, body_model
from leitai_agents.physics.forces import timestep
from leitai_agents.physics.kinematics import place_links
from leitai_agents.physics.state import new_state
from leitai_agents.shadows.coordinator import GRAPH
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.body.body import solo_model
from leitai_combat.body.kinematics import seen_from
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.jit.lanes import WIDTH
from leitai_combat.jit.tables import Cell
from leitai_combat.records.events import Hit
from leitai_combat.records.replay import Command
from leitai_combat.world.scene import RING, STEP, TICK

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
    play(bout := new_bout(red), 1.0)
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


def controls_of(graph):
    spec = ControlSpec(
        body=BODY, graph=compile_graph(graph), footwork=None, bent=np.arange(0), knots=0
    )
    controls = make_controls(spec, new_state(body_model(BODY)), arena_surface(RING, None))
    put(controls, BODY.standing(), np.zeros(31))
    return controls


def put(controls, qpos, qvel):
    """Return each lane's features."""
    controls.body.write(qpos, qvel)
    place_links(controls.body)
    measure(controls.body, controls.surface, features := Cell.table(FEATURES))
    return features["value"].T


def targets_at(controls, seconds):
    """The graph's, in each lane, so far into the tick."""
    drive(controls, timestep(STEP), seconds - STEP, 0.0)
    return controls.shadows["value"][GRAPH].T.copy()


def test_targets_do_not_jump_when_one_move_cuts_into_another():
    graph = load_graph("boxing")
    controls, before, moves = controls_of(graph), graph.moves[0].poses[0], set()
    for goal in [graph.index("jab")] + [graph.index("duck")] * 14:
        controls.orders["request"] = goal
        begin_tick(controls, False)
        assert targets_at(controls, 0.0)[0] == pytest.approx(before, abs=1e-5)
        before = targets_at(controls, TICK)[0]
        moves.add(controls.player.graph.move[int(controls.player.cursor["frame"][0, 0])])
    assert {graph.index("jab"), graph.index("duck")} <= moves


def test_feedback_is_linear_in_each_lanes_state_at_the_fragments_start():
    random = np.random.default_rng(0)
    plain = make_graph("g", moves={"only": {"times": [0.2], "keys": [{}]}})
    feedback = Feedback(
        *(random.normal(size=shape) for shape in ((2, 25, FEATURES), (2, FEATURES), (2, 25)))
    )
    controls = controls_of(replace(plain, moves=(replace(plain.moves[0], feedback=feedback),)))
    features = []
    for qvel in random.normal(size=(7, WIDTH, 31)):
        features.append(put(controls, BODY.standing(), qvel))
        begin_tick(controls, False)
    expected = feedback.offsets[1] + (features[4] - feedback.states[1]) @ feedback.gains[1].T
    assert targets_at(controls, 0.01) == pytest.approx(BODY.guard + expected, abs=1e-4)


def test_the_features_are_mujocos_and_do_not_depend_on_place_or_heading():
    controls, qvel = controls_of(load_graph("boxing")), np.random.default_rng(0).normal(size=31)
    features = put(controls, BODY.standing(), qvel)[0]
    turned = put(controls, BODY.standing(3, -2, np.pi / 2), np.r_[-qvel[1], qvel[0], qvel[2:]])[0]
    assert features == pytest.approx(turned, abs=1e-5)
    model = solo_model(BODY)
    data = mujoco.MjData(model)
    data.qpos, data.qvel = BODY.standing(), qvel
    mujoco.mj_forward(model, data)
    mujoco.mj_subtreeVel(model, data)
    centre, spin = (
        data.subtree_com[1] - data.qpos[:3],
        data.subtree_angmom[1] / model.body_mass.sum(),
    )
    expected = seen_from(data.qpos[None], np.array([[centre, data.subtree_linvel[1], spin]]))
    assert np.r_[features[3:9], features[15:]] == pytest.approx(expected.ravel(), abs=1e-5)
