"""Mirror images of moves, which make a southpaw of an orthodox boxer."""

import re
from dataclasses import replace
from functools import lru_cache

import msgspec
import mujoco
import numpy as np

from leitai_agents.graphs.carriage import HIPS
from leitai_agents.graphs.graph import ControlGraph, Move
from leitai_agents.graphs.rules import Bounds, Rule
from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import Body, kicking, solo_model
from leitai_combat.errors import InputError

_POINT, _AXIS = np.array([1, -1, 1]), np.array([-1, 1, -1])
_SAME = 0.02  # metres, or radians between axes
_SIDE = re.compile(r"(?<![a-z])(left|right)(?![a-z])")


@lru_cache(maxsize=32)
def twin_joints(body: Body) -> tuple[Ints, Floats] | None:
    """For each joint, the one that mirrors it and the sign of its angle; if they all have one."""
    model = solo_model(body)
    data = mujoco.MjData(model)
    data.qpos = np.eye(model.nq)[3]
    mujoco.mj_kinematics(model, data)
    anchors, axes = data.xanchor[1:], data.xaxis[1:]
    alignment = (axes * _AXIS) @ axes.T
    misfit = np.linalg.norm((anchors * _POINT)[:, None] - anchors, axis=2) + 1 - np.abs(alignment)
    twins, every = misfit.argmin(axis=1), np.arange(len(axes))
    symmetric = misfit[every, twins].max() < _SAME and (twins[twins] == every).all()
    return (twins, np.sign(alignment[every, twins])) if symmetric else None


def mirror_name(name: str) -> str:
    return _SIDE.sub(lambda side: "right" if side[0] == "left" else "left", name)


def mirror_angles(body: Body, angles: Floats) -> Floats:
    if (twins := twin_joints(body)) is None:
        raise InputError(f"the joints of {body.name!r} are not alike on its left and its right")
    mirrored: Floats = (angles[..., twins[0]] * twins[1]).clip(*body.limits.T)
    return mirrored


def mirror_move(body: Body, move: Move) -> Move:
    """The same names and edges, on the other side."""
    if move.whole_body:
        raise InputError(f"moves.{move.name}: keeps its own balance, so it cannot be mirrored")
    strikers, (forward, left, crouch) = kicking(body).roles.strikers, move.step
    return replace(
        move,
        poses=mirror_angles(body, move.poses),
        carriage=move.carried(body)[:, [1, 0, HIPS]] * np.r_[_POINT, 1, _AXIS],
        striker=move.striker and strikers[strikers.index(move.striker) ^ 1],
        step=(forward, -left, crouch),
    )


def mirror_graph(graph: ControlGraph) -> ControlGraph:
    """Left and right change places in the moves' names too, so that the names stay true."""
    try:
        moves = [mirror_move(graph.body, move) for move in graph.moves]
    except InputError as error:
        raise InputError(f"{graph.name}: mirrored: {error}") from None
    renamed = (
        replace(move, name=mirror_name(move.name), next=tuple(map(mirror_name, move.next)))
        for move in moves
    )
    return replace(graph, moves=tuple(renamed), rules=tuple(map(_mirror_rule, graph.rules)))


def _mirror_rule(rule: Rule) -> Rule:
    when = dict(rule.when)
    if side := when.get("incoming_left"):
        when["incoming_left"] = Bounds(above=-side.below, below=-side.above)
    then, during = (tuple(map(mirror_name, moves)) for moves in (rule.then, rule.during))
    return msgspec.structs.replace(rule, when=when, then=then, during=during)
