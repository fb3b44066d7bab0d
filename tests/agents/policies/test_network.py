import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper

from leitai_agents.policies.network import MAX_NODES, Network, parse_model
from leitai_combat.errors import InputError

node = helper.make_node


def model(*nodes, shape=("batch", 4), **weights):
    """From x to y."""
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(array), name) for name, array in weights.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)])


WEIGHTS = np.arange(12, dtype=np.float32).reshape(4, 3) / 20
DENSE = node("MatMul", ["x", "w"], ["h"]), node("Tanh", ["h"], ["y"])


@pytest.mark.parametrize("shape", [("batch", 4), (1, 4), (4,)])
def test_it_gives_a_row_for_each_observation_whatever_its_batch(shape):
    rows = np.random.default_rng(0).normal(size=(5, 4)).astype(np.float32)
    network = Network(model(*DENSE, shape=shape, w=WEIGHTS))
    assert (network.inputs, network.outputs) == (4, 3)
    assert network(rows) == pytest.approx(np.tanh(rows @ WEIGHTS), abs=1e-6)


def outside():
    return TensorProto(
        name="w",
        data_type=TensorProto.FLOAT,
        dims=[4, 3],
        data_location=TensorProto.EXTERNAL,
        external_data=[{"key": "location", "value": "weights.bin"}],
    )


def test_it_can_name_no_file(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weights.bin").write_bytes(WEIGHTS.tobytes())
    as_weights = model(*DENSE)
    as_weights.graph.initializer.append(outside())
    for one in (as_weights, model(node("Constant", [], ["w"], value=outside()), *DENSE)):
        with pytest.raises(InputError, match="keeps weights in another file"):
            Network(one)


def chain(operator, count, first="x", inputs=2, **attributes):
    names = [first, *map(str, range(count - 1)), "y"]
    return [node(operator, [names[n]] * inputs, [names[n + 1]], **attributes) for n in range(count)]


HUGE, SQUARE = np.array([10**6, 4]), np.zeros((200, 200), np.float32)
LOOP = helper.make_graph([], "body", [], [])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (model(node("Loop", ["x"], ["y"], body=LOOP)), "operator 'Loop'"),
        (model(node("Relu", ["x"], ["y"], domain="mine")), "operator 'mine.Relu'"),
        (model(node("RandomNormalLike", ["x"], ["y"])), "operator 'RandomNormalLike'"),
        (model(node("Relu", ["x"], ["y"], body=LOOP)), "not plain data"),
        (model(*chain("Add", MAX_NODES + 1)), "over the limit of 256"),
        (model(*chain("Concat", 60, axis=1)), "limit of 2,000,000"),
        (model(*chain("Gather", 60, "i"), i=np.zeros((1, 1), int)), "limit of 6 dimensions"),
        (model(node("Expand", ["x", "s"], ["y"]), s=HUGE), "limit of 2,000,000 numbers"),
        (model(*chain("MatMul", 1, "w"), w=SQUARE), "2,000,000 operations"),
        (model(node("Abs", ["s"], ["t"]), node("Expand", ["x", "t"], ["y"]), s=HUGE), "not known"),
        (model(*chain("Div", 1, "i"), i=np.zeros(1, int)), "only floats"),
        (model(node("Cast", ["x"], ["y"], to=TensorProto.STRING)), "must hold floats"),
        (model(*DENSE, w=WEIGHTS.T), "not a sound ONNX model"),
        (model(*DENSE), "nothing before it gives 'w'"),
        (model(*DENSE, shape=(2, 4), w=WEIGHTS), "its input must be float32"),
        (model(node("Gather", ["x", "i"], ["y"], axis=1), i=np.array([9])), "network failed"),
    ],
)
def test_what_it_cannot_bound_or_run_is_refused(bad, message):
    with pytest.raises(InputError, match=message):
        Network(bad)


SOUND = model(*DENSE, w=WEIGHTS).SerializeToString()


@given(st.integers(0, len(SOUND) - 1), st.binary(max_size=2))
def test_a_damaged_file_runs_or_is_refused(at, patch):
    try:
        network = Network(parse_model(SOUND[:at] + patch + SOUND[at + 1 :]))
    except InputError:
        return
    assert network(np.zeros((1, network.inputs), np.float32)).shape == (1, network.outputs)


def test_onnx_waits_for_a_policy_and_its_telemetry_is_off_before_it_loads(samples):
    script = f"""
import os, sys, leitai
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
leitai.load_strategy("guard")
assert "onnx" not in sys.modules

def check(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"])

sys.addaudithook(check)
leitai.load_strategy({str(samples / "policy-1.onnx")!r})
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["1"], done.stderr
