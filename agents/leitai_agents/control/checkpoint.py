"""The control state by name, so that other strategies and later releases can take it up."""

from typing import Any

import msgspec
import numpy as np

from leitai_agents.control.live import LiveControl
from leitai_agents.control.plans import PlanKind
from leitai_agents.control.state import Controls
from leitai_agents.shadows.coordinator import GRAPH
from leitai_combat.arrays import Floats, Singles

_LARGEST = 1e4
_ACTIONS = "footwork.action"  # those of the legs, since no network is shown the others


class _Stored(msgspec.Struct):
    move: str
    tick: int
    plan: bytes
    motor: dict[str, bytes]
    """Each of `_fields`, as little-endian 32-bit floats, like `plan`."""


def _fields(controls: Controls) -> dict[str, Singles]:
    """Views of what lasts from tick to tick, by the names of the replay format."""
    orders, gait, feet = controls.orders, controls.walker.gait, controls.walker.feet
    holds = np.lib.stride_tricks.as_strided(  # each foot's two, which lie side by side
        feet["hold"], (2, 2 * feet["hold"].shape[1], feet["hold"].shape[2])
    )
    walking = ("phase", "stepping", "velocity", "crouch", "drift", "bearing", "slowing")
    carrying = ("stray", "square", "fresh", "beat", "rhythm")
    return {
        **{f"footwork.gait.{name}": gait[name] for name in walking},
        "footwork.gait.airborne": feet["airborne"],
        "footwork.gait.origins": feet["origin"],
        "footwork.gait.holds": holds,
        "footwork.gait.swings": feet["swing"],
        **{f"footwork.gait.{name}": gait[name] for name in carrying},
        "footwork.seams": controls.walker.carried["seam"],
        "footwork.angles": controls.walker.angles["value"],
        "footwork.soles": controls.walker.soles["sole"],
        "footwork.sole_lifts": controls.walker.soles["lift"],
        "player.correction": controls.player.joints["correction"],
        "residual": controls.residual["value"],
        "slope": controls.slopes["value"],
        "whole_body": orders["handover"],
        "shadows": controls.shadows["value"],
        "targets": controls.targets["value"],
    }


def store_control(control: LiveControl, kind: PlanKind) -> dict[str, Any]:
    move = int(kind.spec.graph.move[control.frame])
    stored = _Stored(
        move=kind.graph.names[move],
        tick=control.frame - int(kind.spec.graph.entries[move]),
        plan=_packed(control.present_plan()),
        motor={name: _packed(view[..., 0]) for name, view in _fields(control.controls).items()}
        | {_ACTIONS: _packed(control.controls.actions["value"][kind.spec.body.legs, 0])},
    )
    return msgspec.structs.asdict(stored)


def restore_control(notes: dict[str, Any], control: LiveControl, kind: PlanKind) -> None:
    """Take up what fits this body and kind of plan, or raise ValueError. The notes may come from
    anyone. A move that the graph lacks fades away."""
    stored, controls, graph = msgspec.convert(notes, _Stored), control.controls, kind.graph
    for name, view in _fields(controls).items():
        if (values := _unpacked(stored.motor.get(name, b""))).size == view[..., 0].size:
            view[:] = values.reshape(*view.shape[:-1], 1)
    if (actions := _unpacked(stored.motor.get(_ACTIONS, b""))).size == graph.body.legs.size:
        controls.actions["value"][graph.body.legs] = actions[:, None]
    played, move = (
        controls.player.joints,
        graph.names.index(stored.move) if stored.move in graph.names else None,
    )
    if move is not None and 0 <= stored.tick < graph.moves[move].ticks:
        controls.player.cursor["frame"] = kind.spec.graph.entries[move] + stored.tick
    else:
        played["correction"], controls.residual["value"] = 0, 0
    reached = kind.spec.graph.poses[control.frame, 1, :, None] + played["correction"]
    played["seam"] = controls.shadows["value"][GRAPH] - reached
    control.restore(control.snapshot())
    control.follow(kind.adopt(_unpacked(stored.plan)))


def _packed(values: Any) -> bytes:
    return np.asarray(values, "<f4").tobytes()


def _unpacked(data: bytes) -> Floats:
    values = np.frombuffer(data, "<f4")
    if not (np.abs(values) < _LARGEST).all():
        raise ValueError("it holds a number that is out of range")
    return values.astype(np.float64)
