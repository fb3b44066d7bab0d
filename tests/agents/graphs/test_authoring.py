import numpy as np
import pytest

from leitai_agents.graphs.authoring import load_graph, make_graph
from leitai_combat.errors import InputError

REST = {"times": [0.2], "keys": [{}]}


def test_keys_are_met_at_their_times_and_cut_into_fragments():
    wave = {
        "times": [0.1, 0.3, 0.5],
        "keys": [{"left_elbow": 20}, {"left_elbow": 90}, {}],
        "leave_from": 0.3,
    }
    graph = make_graph("g", moves={"rest": REST | {"next": ["rest", "*"]}, "wave": wave})
    move, elbow = graph.moves[1], graph.body.index("left_elbow")
    assert np.degrees(move.poses[[5, 15], elbow]) == pytest.approx([20, 90])
    assert np.degrees(move.poses[:, elbow]).min() == pytest.approx(20)
    assert move.poses[[0, -1]] == pytest.approx(np.array([graph.body.guard] * 2))
    assert (move.cuts, move.leave_from, move.next) == ((5, 10, 15, 20, 25), 15, ("rest",))


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ({"a": REST, "b": REST}, "moves.b: is unreachable from 'a'"),
        ({"a": REST | {"next": ["b"]}, "b": REST | {"next": ["b"]}}, "moves.b: is a dead end"),
        ({"a": REST | {"next": []}}, "moves.a: is a dead end"),
        ({"a": REST | {"next": ["z"]}}, "unknown move 'z'"),
        ({"a": REST | {"keys": [{"left_elbo": 1}]}}, "unknown joint 'left_elbo' .did you mean"),
        ({"a": REST | {"keys": [{"left_elbow": float("nan")}]}}, "left_elbow: must be a finite"),
        ({"a": REST | {"keys": [{"left_elbow": 200}]}}, "left_elbow: must be from 0 to 150"),
        ({"a": REST | {"keys": [{"left_hand": 20}]}}, "left_hand: must be a point"),
        ({"a": REST | {"keys": [{}, {}]}}, "2 keys for 1 times"),
        ({"a": REST | {"striker": "elbow", "target": "head"}}, "unknown striker 'elbow'"),
    ],
    ids=range(10),
)
def test_a_faulty_graph_is_refused_by_name(moves, message):
    with pytest.raises(InputError, match=f"mine: .*{message}"):
        make_graph("mine", moves=moves)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"then": ["z"]}, "rule 1: unknown move 'z'"),
        ({"then": ["a"], "when": {"mood": {"above": 1}}}, "unknown choice 'mood'.*distance"),
        ({"then": ["a"], "when": {"time": {"above": 2, "below": 1}}}, "never holds"),
        ({"then": ["a"], "when": {"time": "__import__('os')"}}, "Expected `object`"),
    ],
    ids=range(4),
)
def test_a_faulty_rule_is_refused_by_name(rule, message):
    with pytest.raises(InputError, match=message):
        make_graph("mine", moves={"a": REST}, rules=[rule])


def test_a_star_leads_to_a_move_only_from_those_that_it_comes_after():
    free = REST | {"next": ["*"]}
    graph = make_graph("mine", moves={"a": free, "b": free, "c": free | {"after": [" B"]}})
    assert [move.next for move in graph.moves] == [("a", "b"), ("a", "b", "c"), ("a", "b")]
    with pytest.raises(InputError, match=r"moves\.a: after: unknown move 'z'"):
        make_graph("mine", moves={"a": free | {"after": ["z"]}})


def test_a_graph_of_format_1_opens(samples):
    graph = load_graph(samples / "keys-1.toml")
    assert graph.names == ("guard", "poke")
    assert graph.rules[0].when["distance"].below == 1.1


@pytest.mark.parametrize("file", ["keys-2.toml", "graph-2.npz"])
def test_a_graph_of_format_2_opens_with_its_carriage(samples, file):
    graph = load_graph(samples / file)
    assert graph.names == ("guard", "poke")
    before, after = graph.moves[1].carriage[[0, 7], :, 3:]
    turns = np.degrees(2 * np.arccos((before * after).sum(axis=1).clip(max=1)))
    assert sorted(turns) == pytest.approx([0, 15, 20], abs=1)
    assert graph.rules[0].when["stamina"].above == 0.5
