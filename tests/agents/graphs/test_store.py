"""The learned graph file."""

import io
import json
import math
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leitai_agents.graphs import store
from leitai_agents.graphs.authoring import load_graph
from leitai_agents.graphs.rules import Bounds, Rule
from leitai_agents.graphs.store import graph_bytes, read_graph, save_graph
from leitai_combat.errors import InputError

SAMPLE = Path(__file__).parents[2] / "samples" / "graph-1.npz"


def changed(contents=(), **arrays):
    """The sample's bytes with other JSON fields or arrays. An array of None is left out."""
    with np.load(SAMPLE) as file:
        table = json.loads(file["graph"].tobytes()) | dict(contents)
        merged = {**file, "graph": np.frombuffer(json.dumps(table).encode(), np.uint8)} | arrays
    packed = io.BytesIO()
    np.savez(packed, **{name: array for name, array in merged.items() if array is not None})
    return packed.getvalue()


def test_a_format_1_file_still_loads():
    graph = load_graph(SAMPLE)
    guard, stand = graph.moves
    assert (guard.name, guard.next, guard.feedback) == ("guard", ("guard", "stand"), None)
    assert stand.whole_body
    assert stand.feedback.gains.shape == (1, 25, 18)
    assert stand.reference.shape == (6, 32)
    assert graph.rules == (Rule(then=("stand",), when={"distance": Bounds(above=2.0)}),)


def test_saving_and_loading_changes_nothing(tmp_path):
    rule = Rule(then=("jab",), when={"time": Bounds(above=-math.inf, below=3.0)}, rate=0.5)
    graph = load_graph("balancing")
    graph = replace(graph, rules=(rule, *graph.rules))
    save_graph(tmp_path / "copy.NPZ", graph)
    copy = load_graph(tmp_path / "copy.NPZ")
    assert copy.rules == graph.rules
    np.testing.assert_equal([vars(m) for m in copy.moves], [vars(m) for m in graph.moves])
    assert graph_bytes(copy) == graph_bytes(graph)


def test_a_failed_save_keeps_the_folder_clean(tmp_path):
    (tmp_path / "taken.npz").mkdir()
    with pytest.raises(InputError, match="cannot be written"):
        save_graph(tmp_path / "taken.npz", load_graph(SAMPLE))
    assert [path.name for path in tmp_path.iterdir()] == ["taken.npz"]


@pytest.mark.parametrize(
    ("contents", "arrays", "message"),
    [
        ({}, {"version": 3, "graph": None}, "format 3 needs a newer Leitai"),
        ({}, {"version": None}, "no array named 'version'"),
        ({}, {"qpos": np.zeros(3)}, "`leitai learn` makes a graph"),
        ({"body": "giant"}, {}, "made for the body 'giant'"),
        ({"moves": []}, {}, "must number from 1"),
        ({"rules": [{"then": ["dance"]}]}, {}, "unknown move 'dance'"),
        ({"code": "print()"}, {}, "unknown field 'code'"),
        ({}, {"graph": np.frombuffer(b"[" * 10**5, np.uint8)}, "not a learned graph"),
        ({}, {"0.poses": np.array([[{}]], dtype=object)}, "cannot be of type object"),
        ({}, {"0.poses": np.zeros((6, 3))}, "poses of 25 joints"),
        ({}, {"1.gains": np.full((1, 25, 18), np.nan)}, "moves.stand: gains: .* not finite"),
        ({}, {"1.gains": np.full((1, 25, 18), 1e300)}, "past the limit"),
        ({}, {"1.gains": np.zeros((1, 25, 4))}, "feedback does not fit"),
        ({}, {"1.states": None}, "no array named '1.states'"),
        ({}, {"1.reference": np.zeros((2, 32))}, "reference does not fit"),
    ],
)
def test_a_wrong_file_is_refused_by_its_fault(contents, arrays, message):
    with pytest.raises(InputError, match=f"^sent: .*{message}"):
        read_graph(changed(contents, **arrays), "sent")


def test_a_file_is_refused_if_it_or_its_arrays_are_too_large():
    with pytest.raises(InputError, match="larger than the limit of 32 MB"):
        read_graph(bytes(store.MAX_BYTES + 1), "sent")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("graph.npy", bytes(store.MAX_BYTES + 1))
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read_graph(packed.getvalue(), "sent")


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.floats(0, 1), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_raises_nothing_but_an_input_error(where, junk, cut_short):
    data = SAMPLE.read_bytes()
    at = int(where * len(data))
    try:
        read_graph(data[:at] + junk + (b"" if cut_short else data[at + len(junk) :]), "sent")
    except InputError as error:
        message = str(error)
    else:
        message = "sent: harmless"
    assert message.startswith("sent: ")
