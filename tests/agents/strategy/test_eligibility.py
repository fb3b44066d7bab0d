"""One gate: strategies from Python and from files are the same, and have limits."""

from dataclasses import replace

import numpy as np
import pytest

from leitai_agents.graphs.authoring import load_graph, make_graph
from leitai_agents.graphs.store import graph_bytes
from leitai_agents.strategy.bundles import Bundle, bundle_strategy, open_bundle
from leitai_agents.strategy.eligibility import check_entrant
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.errors import InputError
from leitai_combat.rules import load_rules

MOVE = {"times": [0.1], "keys": [{}]}
NODE = {"input": "hit_reaction", "controller": "gaze"}


def test_a_graph_that_a_worker_would_refuse_is_refused_at_the_gate():
    graph = make_graph("mine", moves={"still": MOVE})
    wild = replace(graph, moves=(replace(graph.moves[0], poses=graph.moves[0].poses + 1e6),))
    with pytest.raises(InputError, match="past the limit of 10000"):
        check_entrant(load_strategy("guard").changed(graph={"source": wild}), load_rules())


def test_a_value_that_is_a_nodes_default_is_not_lost_on_the_way_to_a_worker():
    strategy = load_strategy().changed(blend={"targets": {"fade": 0.5}})
    assert open_bundle(bundle_strategy(strategy), "other") == strategy


def test_keys_from_python_are_read_as_a_files_are():
    strategy = load_strategy().changed(blend={"My Gaze": NODE}, weights={"Defence": 2})
    text = "weights.Defence = 2\nblend.My-Gaze = {input = 'hit_reaction', controller = 'gaze'}"
    written = open_bundle(Bundle(text), "balanced")
    assert (strategy.blend, strategy.weights) == (written.blend, written.weights)
    graph = make_graph("mine", moves={"Left Jab": MOVE}, rules=({"then": ("LEFT-JAB",)},))
    assert graph.names == graph.rules[0].then == ("left_jab",)


def test_numpy_numbers_work_as_pythons():
    def values(real, whole, truth, row):
        changes = {"period": real(0.02), "knots": whole(4), "whole_body": truth(False)}
        strategy = load_strategy().changed(planner=changes, weights={"attack": real(0.3)})
        rules = load_rules().changed(rounds=whole(2), kicks=truth(False)).lasting(real(0.2))
        move = {"times": row([0.1, 0.2]), "keys": [{"left_elbow": whole(9)}, {}]}
        graph = make_graph("mine", moves={"jab": move | {"forward": real(0.8)}})
        return bundle_strategy(strategy), rules, graph_bytes(graph)

    plain = values(float, int, bool, list)
    assert values(np.float32, np.int64, np.bool_, np.array) == plain
    assert values(np.float64, np.uint8, np.bool_, np.float32) == plain


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"blend": {"n" * 250_000: NODE}}, "limit of 200 characters"),
        ({"blend": {"n" * 65: NODE}}, "limit of 64 characters"),
        ({"blend": {"gaze": {"input": "n" * 250_000}}}, "length <= 200"),
        ({"blend": {"gaze": {"joints": {"*" * n: 1 for n in range(1, 130)}}}}, "length <= 128"),
        ({"name": "n" * 65}, "limit of 64 characters"),
        ({"name": "\x1b[2J"}, "printable"),
        ({"weights": {1: 0.5}}, "a key must be text"),
        ({"attack": {"half_life": 1.79e308}}, "half_life"),
        ({"body": "b" * 250_000}, "limit of 4096 characters"),
        ({"version": 3.0}, "version"),
    ],
    ids=range(10),
)
def test_a_strategy_past_a_limit_is_refused_briefly(changes, message):
    with pytest.raises(InputError, match=message) as error:
        load_strategy().changed(**changes)
    assert len(str(error.value)) < 300


@pytest.mark.parametrize(
    "table",
    [
        {"moves": {"a": MOVE | {"next": ["a"] * 257}}},
        {"moves": {"a": MOVE | {"after": ["a"] * 257}}},
        {"moves": {"a": MOVE}, "rules": [{"then": ["a"], "during": ["a"] * 257}]},
        {"moves": {"a": MOVE}, "rules": [{"then": ["a"], "rate": 1.79e308}]},
        {"moves": {"a": MOVE}, "rules": [{"then": ["a"], "when": {"time": {"above": 1e300}}}]},
    ],
)
def test_a_graph_past_a_limit_is_refused(table):
    with pytest.raises(InputError, match="<= "):
        make_graph("mine", **table)


def test_a_move_is_found_whatever_the_letter_case_that_a_learned_file_gave_it():
    graph = make_graph("mine", moves={"jab": MOVE})
    capital = replace(graph, moves=(replace(graph.moves[0], name="Jab", next=("Jab",)),))
    assert capital.index("jab") == capital.index("Jab") == 0


@pytest.mark.parametrize("name", ["山田\u3000太郎", "a\u00a0b", "👩\u200d👩\u200d👧", "क्\u200cष"])
def test_a_name_in_any_script_travels(name):
    strategy = load_strategy("guard").changed(name=name)
    assert open_bundle(bundle_strategy(strategy), "other").name == name


def test_a_file_of_another_kind_is_named_as_such(samples):
    with pytest.raises(InputError, match=r"learned graph.*a strategy is a \.toml file"):
        load_strategy(samples / "graph-1.npz")
    for load in (load_strategy, load_graph, load_rules):
        with pytest.raises(InputError, match="name or the path of a file, not <function"):
            load(lambda observation: 0)
