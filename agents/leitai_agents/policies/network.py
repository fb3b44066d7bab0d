"""An ONNX network, which may come from anyone: checked, bounded, and run on one thread.

Only a copy that is rebuilt from the checked parts reaches ONNX Runtime.
"""

import math
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import TensorProto, helper

from leitai_combat.arrays import Floats, Singles
from leitai_combat.errors import InputError

MAX_NODES = 256
MAX_WORK = 2_000_000
"""In one run: a product's multiplications, or the numbers that any other node reads and writes."""
MAX_RANK = 6
MAX_LINKS = 64
"""A node's inputs and outputs."""
OPERATORS = frozenset(
    {
        *("Gemm", "MatMul", "BatchNormalization", "LayerNormalization", "LogSoftmax", "Softmax"),
        *("Celu", "Elu", "Gelu", "HardSigmoid", "HardSwish", "LeakyRelu", "Mish", "PRelu", "Relu"),
        *("Selu", "Sigmoid", "Softplus", "Softsign", "Tanh"),
        *("Abs", "Add", "Clip", "Cos", "Div", "Erf", "Exp", "Log", "Max", "Min", "Mul", "Neg"),
        *("Pow", "Reciprocal", "Sign", "Sin", "Sqrt", "Sub", "Sum"),
        *("And", "Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Not", "Or", "Where"),
        *("ArgMax", "ReduceL2", "ReduceLogSumExp", "ReduceMax", "ReduceMean", "ReduceMin"),
        *("ReduceSum", "Cast", "Concat", "Constant", "Expand", "Flatten", "Gather", "Identity"),
        *("Reshape", "Slice", "Split", "Squeeze", "Transpose", "Unsqueeze"),
    }
)
"""None loops, draws random numbers or holds a graph."""

_REALS = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16)
_KINDS = (*_REALS, TensorProto.INT32, TensorProto.INT64, TensorProto.BOOL)
_PLAIN_FIELDS = {"name", "type", "doc_string", "f", "i", "s", "t", "floats", "ints"}
_DOMAINS = ("", "ai.onnx")
_IR_VERSION = 10
_DAMAGE = (
    *(onnx.checker.ValidationError, onnx.defs.SchemaError, onnx.shape_inference.InferenceError),
    *(RuntimeError, TypeError, ValueError),
)


def parse_model(content: bytes) -> onnx.ModelProto:
    """It opens no file that the model names."""
    try:
        model: onnx.ModelProto = onnx.ModelProto.FromString(content)
    except (DecodeError, UnicodeDecodeError):
        model = onnx.ModelProto()
    if not model.graph.output:
        raise InputError("is not an ONNX model, or is damaged")
    return model


class Network:
    """From one observation to the model's first output. Threads may share it."""

    def __init__(self, model: onnx.ModelProto) -> None:
        try:
            survey = _Survey(model)
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(f"is not a sound ONNX model: {error!s:.300}") from None
        self.inputs, self.outputs, self.work = survey.inputs, survey.outputs, survey.work
        self._input, self._shape, self._batches = survey.input.name, survey.shape, survey.batches
        self._session = _open_session(survey.rebuilt().SerializeToString())
        self(np.zeros((1, self.inputs), np.float32))

    def __call__(self, observations: Singles) -> Floats:
        """A row of outputs for each row."""
        batches = [observations] if self._batches else observations.reshape(-1, *self._shape)
        try:
            rows = [self._session.run(None, {self._input: batch})[0] for batch in batches]
            return np.array(rows, np.float64).reshape(len(observations), self.outputs)
        except Exception as error:  # ONNX Runtime's errors have no other base
            raise InputError(f"its network failed: {error!s:.300}") from None


def _open_session(content: bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it would report to its makers
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    except Exception as error:
        raise InputError(f"ONNX Runtime cannot run it: {error!s:.300}") from None


class _Survey:
    """Works out each node's shapes for one observation, and stops at the first past a limit."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self._graph = graph = model.graph
        if len(graph.node) > MAX_NODES:
            raise InputError(f"has {len(graph.node)} nodes, over the limit of {MAX_NODES}")
        if model.functions or graph.sparse_initializer:
            raise InputError("has functions or sparse weights, which a policy may not")
        versions = (one.version for one in model.opset_import if one.domain in _DOMAINS)
        self._opset = helper.make_opsetid("", max(versions, default=1))
        self._types: dict[str, onnx.TypeProto] = {}
        self._sizes: dict[str, tuple[int, ...]] = {}
        self._constants: dict[str, TensorProto] = {}
        self.work = 0
        for tensor in graph.initializer:
            self._constants[tensor.name] = _inside(tensor)
            self._note(tensor.name, helper.make_tensor_type_proto(tensor.data_type, tensor.dims))
        self._take_input([one for one in graph.input if one.name not in self._constants])
        for node in graph.node:
            self._follow(node)
        self._output = graph.output[0].name
        if self._output not in self._sizes:
            raise InputError("no node gives its output")
        self.outputs = self._count([self._output])

    def rebuilt(self) -> onnx.ModelProto:
        kind = self._types[self._output].tensor_type.elem_type
        output = helper.make_tensor_value_info(self._output, kind, None)
        weights = self._graph.initializer
        graph = helper.make_graph(self._graph.node, "policy", [self.input], [output], weights)
        return helper.make_model(graph, opset_imports=[self._opset], ir_version=_IR_VERSION)

    def _take_input(self, given: list[onnx.ValueInfoProto]) -> None:
        if len(given) != 1:
            raise InputError(f"takes {len(given)} inputs, where a policy takes one observation")
        self.input, tensor = given[0], given[0].type.tensor_type
        sizes = [size.dim_value for size in tensor.shape.dim]
        self.batches = len(sizes) == 2 and not sizes[0]
        self.shape = (1, sizes[1]) if self.batches else tuple(sizes)
        if tensor.elem_type != TensorProto.FLOAT or not sizes or self.shape[:-1] not in ((), (1,)):
            raise InputError("its input must be float32, of shape (n), (1, n) or (batch, n)")
        self._note(self.input.name, helper.make_tensor_type_proto(TensorProto.FLOAT, self.shape))
        self.inputs = self.shape[-1]

    def _follow(self, node: onnx.NodeProto) -> None:
        _check_node(node)
        reads, operator = list(filter(None, node.input)), node.op_type
        for name in (name for name in reads if name not in self._types):
            raise InputError(f"{operator}: nothing before it gives {name!r:.60}")
        found = onnx.shape_inference.infer_node_outputs(
            onnx.defs.get_schema(operator, self._opset.version),
            node,
            {name: self._types[name] for name in reads},
            {name: self._constants[name] for name in reads if name in self._constants},
            opset_imports=[self._opset],
            ir_version=_IR_VERSION,
        )
        writes = list(filter(None, node.output))
        for name in writes:
            self._note(name, found.get(name, onnx.TypeProto()))
        if operator == "Constant" and node.attribute[0].name == "value":
            self._constants[writes[0]] = node.attribute[0].t
        if operator == "Div" and self._types[reads[0]].tensor_type.elem_type not in _REALS:
            raise InputError("Div: a policy may divide only floats")
        work = self._count([*reads, *writes])
        if operator in ("Gemm", "MatMul"):
            turned = any(one.name == "transA" and one.i for one in node.attribute)
            work = max(work, self._count(writes) * self._sizes[reads[0]][0 if turned else -1])
        self.work += work
        if self.work > MAX_WORK:
            raise InputError(f"takes more than the limit of {MAX_WORK:,} operations a step")

    def _note(self, name: str, kind: onnx.TypeProto) -> None:
        tensor, what = kind.tensor_type, f"the tensor {name!r:.60}"
        if name in self._types:
            raise InputError(f"{what} is given twice")
        if len(tensor.shape.dim) > MAX_RANK:
            raise InputError(f"{what} has more than the limit of {MAX_RANK} dimensions")
        sizes = tuple(size.dim_value for size in tensor.shape.dim)
        if not tensor.HasField("shape") or min(sizes, default=1) < 1:
            raise InputError(f"{what} is empty, or its shape is not known before a run")
        if tensor.elem_type not in _KINDS:
            raise InputError(f"{what} must hold floats, 32- or 64-bit integers, or truth values")
        if math.prod(sizes) > MAX_WORK:
            raise InputError(f"{what} has more than the limit of {MAX_WORK:,} numbers")
        self._types[name], self._sizes[name] = kind, sizes

    def _count(self, names: Iterable[str]) -> int:
        return sum(math.prod(self._sizes[name]) for name in names)


def _check_node(node: onnx.NodeProto) -> None:
    if node.op_type not in OPERATORS or node.domain not in _DOMAINS:
        name = f"{node.domain}.{node.op_type}" if node.domain else node.op_type
        hint = "; export it for a batch of 1" * (name == "Shape")
        raise InputError(f"uses the operator {name!r:.60}, which a policy may not{hint}")
    if len(node.input) + len(node.output) > MAX_LINKS:
        raise InputError(f"{node.op_type}: has more than {MAX_LINKS} inputs and outputs")
    for attribute in node.attribute:
        if {field.name for field, _ in attribute.ListFields()} - _PLAIN_FIELDS:
            raise InputError(f"{node.op_type}: {attribute.name!r:.60} is not plain data")
        if attribute.HasField("t"):
            _inside(attribute.t)


def _inside(tensor: TensorProto) -> TensorProto:
    if tensor.external_data or tensor.data_location != TensorProto.DEFAULT:
        raise InputError(
            "keeps weights in another file, which a policy may not; `leitai.save_policy` brings "
            "them inside"
        )
    onnx.checker.check_tensor(tensor)
    return tensor
