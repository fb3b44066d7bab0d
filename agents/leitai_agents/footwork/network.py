"""Dense networks in lanes, with ELU between their layers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from leitai_combat.arrays import Floats, Singles
from leitai_combat.jit.formulas import formula
from leitai_combat.jit.functions import expm1
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import Composite, Lanes, each, where
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Shared, Table, cells


@formula
class _Eight(Composite):
    """As many sums as keep a processor's multipliers busy, and stay in its registers."""

    a: Lanes
    b: Lanes
    c: Lanes
    d: Lanes
    e: Lanes
    f: Lanes
    g: Lanes
    h: Lanes


class _Weights(Row):
    weights: Shared[_Eight]


class _Units(Row):
    units: _Eight


class _Layer(Struct):
    weights: Table[_Weights]
    """(outputs / 8, 1 + inputs), with the bias first."""
    inputs: Table[Cell]
    outputs: Table[_Units]
    last: bool


class LaneNetwork(Struct):
    """Fill `inputs`, `evaluate`, and read `outputs`. It serves one thread."""

    inputs: Table[Cell]
    layers: tuple[_Layer, ...]
    outputs: Table[Cell]


def make_network(arrays: Sequence[Floats | Singles]) -> LaneNetwork:
    """From each layer's weights, (inputs, outputs), and bias in turn. None make an empty one."""
    arrays = arrays or [np.zeros((0, 0)), np.zeros(0)]
    inputs = values = Cell.table(len(arrays[0]))
    layers = []
    for weights, bias in zip(arrays[::2], arrays[1::2], strict=True):
        blocks = -(-len(bias) // _Eight.size)
        padded = np.pad(np.vstack([bias, weights]), ((0, 0), (0, -len(bias) % _Eight.size)))
        table, outputs = _Weights.table(blocks, len(padded)), _Units.table(blocks)
        table["weights"] = padded.reshape(len(padded), blocks, _Eight.size).swapaxes(0, 1)
        layers.append(
            _Layer(weights=table, inputs=values, outputs=outputs, last=bias is arrays[-1])
        )
        values = cells(outputs)[: len(bias)]
    return LaneNetwork(inputs=inputs, layers=(*layers,), outputs=values)


@formula
def _elu(units: Any) -> Any:
    return each(lambda unit: where(unit > 0, unit, expm1(unit)), units)


@kernel
def evaluate(network: LaneNetwork) -> None:
    for layer in network.layers:
        for block, output in enumerate(layer.outputs):
            total = layer.weights[block, 0].weights
            for index, cell in enumerate(layer.inputs):
                total += layer.weights[block, index + 1].weights * cell.value
            output.units = total if layer.last else _elu(total)
