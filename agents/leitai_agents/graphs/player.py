"""Playing a control graph: the compiled part, shared by bouts, rollouts and learning.

The graph is laid out as frames, one for each tick of each move. Call `next_frame` at the start of
every tick, and `graph_targets` for every step.
"""

import math
from functools import lru_cache

import numpy as np

from leitai_agents.graphs.feedback import FEATURES, measure
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.physics.state import BodyState
from leitai_agents.physics.surface import Surface
from leitai_combat.arrays import Ints, Singles
from leitai_combat.jit.formulas import some
from leitai_combat.jit.functions import flush
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.lanes import Lanes, Mask, where
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Table, gather
from leitai_combat.world.scene import TICK

NONE = -1
WIND_UP, ACTION, RECOVERY = range(3)

SEAM_SECONDS = 0.035
"""The time constant with which the jump between two moves' targets fades."""
_SEAM_KEPT = math.exp(-TICK / SEAM_SECONDS)


class CompiledGraph(Struct):
    """A graph as arrays to gather from, so even its indices are floats. Most are by the frame."""

    move: Singles
    stage: Singles
    stage_ticks: Singles
    """Left in the stage, this one included."""
    starts_fragment: Singles
    policy: Singles
    """The feedback of the fragment that starts here, or NONE."""
    exit: Singles
    """Whether another move may follow this frame."""
    onward: Singles
    """The frame that follows if nobody chooses."""
    poses: Singles
    """(frames, 2, joints): the targets at each frame's start and end."""
    entries: Singles
    """Each move's first frame."""
    drives_legs: Singles
    """For each move, whether it takes the legs from the footwork."""
    routes: Singles
    """(from, to): the next move on a quickest way."""
    gains: Singles
    states: Singles
    offsets: Singles


class Cursor(Row):
    frame: Lanes


class PlayedJoint(Row):
    start: Lanes
    """The present frame's target at its start; and likewise at its `end`."""
    end: Lanes
    seam: Lanes
    correction: Lanes
    """What the fragment's feedback adds."""


class Player(Struct):
    """With all its tables zero, it is at the first frame of the first move."""

    graph: CompiledGraph
    cursor: Table[Cursor]
    """One row."""
    joints: Table[PlayedJoint]
    features: Table[Cell]


@lru_cache(maxsize=32)
def compile_graph(graph: ControlGraph) -> CompiledGraph:
    moves, joints = graph.moves, len(graph.body.joints)
    entries = np.cumsum([0, *(move.ticks for move in moves)])
    stage, stage_ticks, starts_fragment, exits = np.zeros((4, entries[-1]))
    onward, policy = np.arange(1, entries[-1] + 1), np.full(entries[-1], NONE)
    policies = [(np.zeros((0, joints, FEATURES)), np.zeros((0, FEATURES)), np.zeros((0, joints)))]
    for move, entry in zip(moves, entries, strict=False):
        ticks, starts = np.arange(move.ticks), entry + np.array([0, *move.cuts[:-1]])
        stage[entry + ticks] = stages = np.searchsorted(move.action, ticks, side="right")
        stage_ticks[entry + ticks] = np.array([*move.action, move.ticks])[stages] - ticks
        starts_fragment[starts] = True
        exits[[entry + cut - 1 for cut in move.cuts if cut >= move.leave_from]] = True
        onward[entry + move.ticks - 1] = entries[graph.index(move.next[0])]
        if move.feedback is not None:
            policy[starts] = sum(len(gains) for gains, *_ in policies) + np.arange(len(starts))
            policies.append(move.feedback)
    gains, states, offsets = (np.concatenate(arrays) for arrays in zip(*policies, strict=True))
    arrays = {
        "move": np.repeat(np.arange(len(moves)), np.diff(entries)),
        "stage": stage,
        "stage_ticks": stage_ticks,
        "starts_fragment": starts_fragment,
        "policy": policy,
        "exit": exits,
        "onward": onward,
        "poses": np.concatenate([np.stack([m.poses[:-1], m.poses[1:]], axis=1) for m in moves]),
        "entries": entries[:-1],
        "drives_legs": [move.whole_body for move in moves],
        "routes": _routes(graph),
        "gains": gains,
        "states": states,
        "offsets": offsets,
    }
    return CompiledGraph(**{k: np.array(v, np.float32, order="C") for k, v in arrays.items()})


def _routes(graph: ControlGraph) -> Ints:
    """Floyd-Warshall, where passing through a move costs the ticks until it can be left."""
    count = len(graph.moves)
    cost, routes = np.full((count, count), np.inf), np.full((count, count), NONE)
    for index, move in enumerate(graph.moves):
        following = [graph.index(name) for name in move.next]
        cost[index, following], routes[index, following] = max(move.leave_from, 1), following
    for via in range(count):
        through = cost[:, via, None] + cost[via]
        routes = np.where(through < cost, routes[:, via, None], routes)
        cost = np.minimum(through, cost)
    return routes


@inline
def move_now(player: Player) -> Lanes:
    return gather(player.graph.move, player.cursor[0].frame)


@inline
def drives_legs(player: Player, move: Lanes) -> Mask:
    return gather(player.graph.drives_legs, move) > 0


@inline
def next_frame(player: Player, goal: Lanes, body: BodyState, surface: Surface) -> Lanes:
    """Go on by a tick, towards the move `goal`, if any. Return the move begun, or NONE."""
    graph, before = player.graph, player.cursor[0].frame
    turns_off = (goal != NONE) & (gather(graph.exit, before) > 0)
    entry = gather(graph.entries, gather(graph.routes, move_now(player), goal))
    player.cursor[0].frame = frame = where(turns_off, entry, gather(graph.onward, before))
    fresh = gather(graph.starts_fragment, frame) > 0
    for index, joint in enumerate(player.joints):
        joint.start, joint.end = (
            gather(graph.poses, frame, 0, index),
            gather(graph.poses, frame, 1, index),
        )
        jump = gather(graph.poses, before, 1, index) - joint.start
        joint.seam = flush(joint.seam * _SEAM_KEPT) + jump
        joint.correction = where(fresh, 0.0, joint.correction)
    policy = gather(graph.policy, frame)
    if some(policy != NONE):
        measure(body, surface, player.features)
        _correct(player, policy)
    move = move_now(player)
    return where(frame == gather(graph.entries, move), move, NONE)


@inline
def _correct(player: Player, policy: Lanes) -> None:
    graph = player.graph
    for index, joint in enumerate(player.joints):
        total = gather(graph.offsets, policy, index)
        for at, feature in enumerate(player.features):
            error = feature.value - gather(graph.states, policy, at)
            total += gather(graph.gains, policy, index, at) * error
        joint.correction = where(policy != NONE, total, joint.correction)


@inline
def graph_targets(player: Player, seconds: float, out: Table[Cell]) -> None:
    """The graph's targets at `seconds` into the present tick."""
    fade = math.exp(-seconds / SEAM_SECONDS)
    for index, joint in enumerate(player.joints):
        open_loop = joint.start + (joint.end - joint.start) * (seconds / TICK)
        out[index].value = open_loop + joint.seam * fade + joint.correction
