"""Playing a control graph: the compiled part, shared by bouts, rollouts and learning.

The graph is laid out as frames, one for each tick of each move. Call `next_frame` at the start of
every tick, and `graph_targets` for every step.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from leitai_agents.graphs.carriage import HIPS, stance_carriage
from leitai_agents.graphs.feedback import FEATURES, measure
from leitai_agents.graphs.graph import ControlGraph, Move
from leitai_agents.physics.state import BodyState
from leitai_agents.physics.surface import Surface
from leitai_combat.arrays import Bools, Floats, Ints, Singles
from leitai_combat.body.body import Body
from leitai_combat.body.kinematics import QUAT, yaw
from leitai_combat.jit.formulas import some
from leitai_combat.jit.functions import flush
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.lanes import Lanes, Mask, minimum, where
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Table, gather
from leitai_combat.world.scene import TICK

NONE = -1
WIND_UP, ACTION, RECOVERY = range(3)

SEAM_SECONDS = 0.07
"""The time constant with which the jump between two moves' poses fades."""
TARGET_SEAM_SECONDS = 0.035
"""The same for a whole-body move, whose targets the body trails."""

_KICK_HEIGHT = 0.12  # metres: a foot that is lifted higher needs the other to stay planted
_KICK_NOTICE = 15  # ticks before that at which the steps end
_HARD_TURN = math.radians(48)
_DRIVE = (5, 3)  # ticks before and after a hard turn in which no step begins


class CompiledGraph(Struct):
    """A graph as arrays to gather from, so even its indices are floats. Most are by the frame."""

    move: Singles
    stage: Singles
    stage_ticks: Singles
    """Left in the stage, this one included."""
    committed: Singles
    """Whether it is part of a strike that has yet to land."""
    starts_fragment: Singles
    policy: Singles
    """The feedback of the fragment that starts here, or NONE."""
    exit: Singles
    """Whether another move may follow this frame."""
    onward: Singles
    """The frame that follows if nobody chooses."""
    poses: Singles
    """(frames, 2, joints): the targets at each frame's start and end."""
    carriage: Singles
    """(frames + 1, 2, 3, 7), likewise. The last is that of the body's stance."""
    last: Singles
    """The last frame of the same move."""
    rooted: Singles
    """Whether the steps should end, for a kick or for a hard turn of the hips."""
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
    onward = [graph.index(move.next[0]) for move in graph.moves]
    return _lay_out(graph.body, graph.moves, onward, _routes(graph))


def compile_freely(body: Body, moves: Sequence[Move]) -> CompiledGraph:
    """Any number of moves with no edges: each may be left for any other at any tick, and is
    otherwise played again."""
    every = np.arange(len(moves))
    graph = _lay_out(body, moves, every.tolist(), np.tile(every, (len(moves), 1)))
    return replace(graph, exit=np.ones_like(graph.exit))


def _lay_out(
    body: Body, moves: Sequence[Move], following: list[int], routes: Ints
) -> CompiledGraph:
    joints, stance = len(body.joints), np.tile(stance_carriage(body), (2, 1, 1))
    carriages = [*(move.carried(body) for move in moves), stance]
    entries = np.cumsum([0, *(move.ticks for move in moves)])
    stage, stage_ticks, starts_fragment, exits = np.zeros((4, entries[-1]))
    onward, policy = np.arange(1, entries[-1] + 1), np.full(entries[-1], NONE)
    policies = [(np.zeros((0, joints, FEATURES)), np.zeros((0, FEATURES)), np.zeros((0, joints)))]
    for move, entry, after in zip(moves, entries, following, strict=False):
        ticks, starts = np.arange(move.ticks), entry + np.array([0, *move.cuts[:-1]])
        stage[entry + ticks] = stages = np.searchsorted(move.action, ticks, side="right")
        stage_ticks[entry + ticks] = np.array([*move.action, move.ticks])[stages] - ticks
        starts_fragment[starts] = True
        exits[[entry + cut - 1 for cut in move.cuts if cut >= move.leave_from]] = True
        onward[entry + move.ticks - 1] = entries[after]
        if move.feedback is not None:
            policy[starts] = sum(len(gains) for gains, *_ in policies) + np.arange(len(starts))
            policies.append(move.feedback)
    gains, states, offsets = (np.concatenate(arrays) for arrays in zip(*policies, strict=True))
    arrays = {
        "committed": (stage < RECOVERY)
        & np.repeat([bool(m.striker) for m in moves], np.diff(entries)),
        "move": np.repeat(np.arange(len(moves)), np.diff(entries)),
        "stage": stage,
        "stage_ticks": stage_ticks,
        "starts_fragment": starts_fragment,
        "policy": policy,
        "exit": exits,
        "onward": onward,
        "poses": _by_frame([move.poses for move in moves]),
        "carriage": _by_frame(carriages),
        "last": np.repeat(entries[1:] - 1, np.diff(entries)),
        "rooted": np.concatenate([*map(_rooted, moves, carriages)]),
        "entries": entries[:-1],
        "drives_legs": [move.whole_body for move in moves],
        "routes": routes,
        "gains": gains,
        "states": states,
        "offsets": offsets,
    }
    return CompiledGraph(**{k: np.array(v, np.float32, order="C") for k, v in arrays.items()})


def _by_frame(motions: list[Floats]) -> Floats:
    return np.concatenate([np.stack([motion[:-1], motion[1:]], axis=1) for motion in motions])


def _rooted(move: Move, carriage: Floats) -> Bools:
    """Hips turn hard only against both feet. A step that begins with the move is still taken."""
    high, ticks = carriage[1:, :HIPS, 2].max(axis=1) > _KICK_HEIGHT, np.arange(move.ticks)
    kicks = np.convolve(high, np.ones(_KICK_NOTICE))[_KICK_NOTICE - 1 :] > 0
    turn = np.ptp(np.unwrap(yaw(carriage[: move.action[1] + 1, HIPS, QUAT])))
    drives = (ticks >= max(move.action[0] - _DRIVE[0], 2)) & (ticks < move.action[1] + _DRIVE[1])
    rooted: Bools = kicks | drives & (turn > _HARD_TURN)
    return rooted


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
def seam_left(player: Player, seconds: float) -> Lanes:
    """The share of a seam that is left after `seconds`."""
    quick, slow = math.exp(-seconds / TARGET_SEAM_SECONDS), math.exp(-seconds / SEAM_SECONDS)
    return where(drives_legs(player, move_now(player)), quick, slow)


@inline
def frame_ahead(player: Player, ticks: int) -> Lanes:
    """The frame that ends so many ticks from now, or else the last of the move."""
    frame = player.cursor[0].frame
    return minimum(frame + (ticks - 1), gather(player.graph.last, frame))


@inline
def next_frame(player: Player, goal: Lanes, body: BodyState, surface: Surface) -> Lanes:
    """Go on by a tick, towards the move `goal`, if any. Return the move begun, or NONE."""
    graph, before = player.graph, player.cursor[0].frame
    kept = seam_left(player, TICK)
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
        joint.seam = flush(joint.seam * kept) + jump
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
    fade = seam_left(player, seconds)
    for index, joint in enumerate(player.joints):
        open_loop = joint.start + (joint.end - joint.start) * (seconds / TICK)
        out[index].value = open_loop + joint.seam * fade + joint.correction
