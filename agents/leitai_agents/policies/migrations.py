"""Bringing up to date the `.npz` policies of the first release: dense layers over graph actions."""

import io
import zipfile
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from leitai_agents.policies.manifest import Manifest
from leitai_combat.errors import InputError
from leitai_combat.files.archives import DAMAGE, open_archive, read_array
from leitai_combat.files.settings import convert

_MAX_UNPACKED = 16 * 2**20
_CLIP = 10.0  # standard deviations
_MOVES = (
    *("guard", "jab", "cross", "left_hook", "right_hook", "uppercut", "body_jab", "body_cross"),
    *("body_hook", "high_block", "low_block", "slip_left", "slip_right", "duck", "pull_back"),
    *("step_in", "step_back", "circle_left", "circle_right"),
)
_FOOTWORK = (
    *("auto", "stand", "forward", "back", "left", "right"),
    *("forward_left", "forward_right", "back_left", "back_right"),
)
_FIELDS_BY_SIZE = {
    1: "clock boxing lead ropes health strength falls fouls out rounds_lost",
    2: "centre",
    3: "position velocity spin head chest head_velocity",
    6: "orientation hands feet hand_velocities foot_velocities",
    19: "move",
    25: "ground angles rates targets",
}
_SIZES = {name: size for size, names in _FIELDS_BY_SIZE.items() for name in names.split()}


def from_arrays(content: bytes) -> tuple[onnx.ModelProto, Manifest]:
    try:
        with open_archive(io.BytesIO(content), _MAX_UNPACKED) as archive:
            fields = read_array(archive, "observations", "U", 1).tolist()
            model = _model(archive)
    except DAMAGE as error:
        raise InputError(f"is not a policy: {error}") from None
    table = {
        "actions": "graph",
        "action_repeat": 5,
        "moves": _MOVES,
        "observations": {name: _SIZES.get(name.partition(".")[2], 1) for name in fields},
        "action_layout": {"move": ("carry_on", *_MOVES), "footwork": _FOOTWORK},
    }
    return model, convert(table, Manifest, "manifest")


def _model(archive: zipfile.ZipFile) -> onnx.ModelProto:
    arrays: dict[str, Any] = {name: read_array(archive, name, "f", 1) for name in ("mean", "scale")}
    arrays |= {"low": -_CLIP, "high": _CLIP}
    steps = [("Sub", "mean"), ("Div", "scale"), ("Clip", "low", "high")]
    for layer in range(sum(name.startswith("weights_") for name in archive.namelist())):
        weights, biases = f"weights_{layer}", f"biases_{layer}"
        arrays[weights] = read_array(archive, weights, "f", 2).T
        arrays[biases] = read_array(archive, biases, "f", 1)
        steps += [("Gemm", weights, biases), ("Tanh",)]
    del steps[-1]  # the last layer gives logits
    graph = helper.make_graph(
        [
            helper.make_node(op, [f"x{n}", *rest], [f"x{n + 1}"])
            for n, (op, *rest) in enumerate(steps)
        ],
        "policy",
        [helper.make_tensor_value_info("x0", TensorProto.FLOAT, ["batch", len(arrays["mean"])])],
        [helper.make_tensor_value_info(f"x{len(steps)}", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.array(a, np.float32), name) for name, a in arrays.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)
