"""A motor's state by name, so that other strategies and later releases can take it up."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.graphs.player import CompiledGraph
from leitai_agents.shadows.coordinator import GRAPH
from leitai_combat.arrays import Floats, Record

_REDONE = {
    *("observation", "hidden0", "hidden1", "features", "mix"),
    *("coming", "tracked", "soles", "scratch"),
}
"""Fields that every tick writes before it reads them."""
_LARGEST = 1e4


class _Stored(msgspec.Struct):
    move: str
    tick: int
    plan: bytes
    motor: dict[str, bytes]
    """Each field but the counters, as little-endian 32-bit floats, like `plan`."""


def store_control(
    motor: Record, graph: ControlGraph, score: CompiledGraph, plan: Floats
) -> dict[str, Any]:
    frame = int(motor["player"]["frame"])
    move = int(score.frames["move"][frame])
    fields = {name: _packed(holder[field]) for name, holder, field in _fields(motor)}
    tick = frame - int(score.entries[move])
    return msgspec.structs.asdict(_Stored(graph.names[move], tick, _packed(plan), fields))


def restore_control(
    noted: dict[str, Any], motor: Record, graph: ControlGraph, score: CompiledGraph
) -> Floats:
    """Set what fits of `motor`, and return the plan. A move that `graph` lacks fades away."""
    posture = msgspec.convert(noted, _Stored)
    for name, holder, field in _fields(motor):
        values = _unpacked(posture.motor.get(name, b""))
        if values.size == holder[field].size:
            holder[field] = values.reshape(holder[field].shape)
    player, move = (
        motor["player"],
        graph.names.index(posture.move) if posture.move in graph.names else None,
    )
    if move is not None and 0 <= posture.tick < graph.moves[move].ticks:
        player["frame"] = score.entries[move] + posture.tick
    else:
        player["correction"], motor["residual"] = 0, 0
    player["seam"] = (
        motor["shadows"][GRAPH] - score.poses[player["frame"], 1] - player["correction"]
    )
    return _unpacked(posture.plan)


def _fields(record: Record, prefix: str = "") -> Iterator[tuple[str, Record, str]]:
    """Counters are left out: kernels index by them, and check no bounds."""
    for field in record.dtype.names:
        if field in _REDONE:
            continue
        if record.dtype[field].names:
            yield from _fields(record[field], f"{prefix}{field}.")
        elif record.dtype[field].base.kind in "fb":
            yield prefix + field, record, field


def _packed(values: Any) -> bytes:
    return np.asarray(values, "<f4").tobytes()


def _unpacked(data: bytes) -> Floats:
    values = np.frombuffer(data, "<f4")
    if not (np.abs(values) < _LARGEST).all():
        raise ValueError("it holds a number that is out of range")
    return values.astype(np.float64)
