"""Playing a control graph: the compiled part, shared by bouts, rollouts and learning.

The graph is laid out as frames, one for each tick of each move. Call `next_frame` at the start of
every tick, and `pose` for every step.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from leitai_agents.graphs.feedback import FEATURES, Probe, measure
from leitai_agents.graphs.graph import ControlGraph
from leitai_combat.arrays import Bools, Floats, Ints, Record
from leitai_combat.body.body import Body
from leitai_combat.jit.kernels import kernel
from leitai_combat.world.scene import TICK

NONE = -1
WIND_UP, ACTION, RECOVERY = range(3)

SEAM_SECONDS = 0.035
"""The time constant with which the jump between two moves' targets fades."""

FRAME = np.dtype(
    [
        ("move", "i8"),
        ("stage", "i8"),
        ("stage_ticks", "i8"),  # left in the stage, this one included
        ("policy", "i8"),  # the feedback of the fragment that starts here, or NONE
        ("starts_fragment", "?"),
        ("exit", "?"),  # whether another move may follow this frame
        ("onward", "i8"),  # the frame that follows if nobody chooses
    ],
    align=True,
)


class CompiledGraph(NamedTuple):
    """A graph as arrays."""

    frames: Record
    poses: Floats
    """(frames, 2, joints): the targets at each frame's start and end."""
    entries: Ints
    """Each move's first frame."""
    whole_body: Bools
    routes: Ints
    """(from, to): the next move on a quickest way."""
    gains: Floats
    states: Floats
    offsets: Floats


def player_state(body: Body) -> np.dtype[np.void]:
    """All zeros is the first frame of the first move."""
    joints = len(body.joints)
    fields = [
        ("frame", "i8"),
        ("seam", "f8", joints),
        ("correction", "f8", joints),
        ("features", "f8", FEATURES),
    ]
    return np.dtype(fields, align=True)


@lru_cache(maxsize=32)
def compile_graph(graph: ControlGraph) -> CompiledGraph:
    moves = graph.moves
    entries = np.cumsum([0, *(move.ticks for move in moves)])
    frames, joints = np.zeros(entries[-1], FRAME), len(graph.body.joints)
    frames["onward"], frames["policy"] = np.arange(1, len(frames) + 1), NONE
    policies = [(np.zeros((0, joints, FEATURES)), np.zeros((0, FEATURES)), np.zeros((0, joints)))]
    for index, move in enumerate(moves):
        own, ticks = frames[entries[index] : entries[index + 1]], np.arange(move.ticks)
        own["move"], own["stage"] = index, np.searchsorted(move.action, ticks, side="right")
        own["stage_ticks"] = np.array([*move.action, move.ticks])[own["stage"]] - ticks
        starts = [0, *move.cuts[:-1]]
        own["starts_fragment"][starts] = True
        own["exit"][[cut - 1 for cut in move.cuts if cut >= move.leave_from]] = True
        own["onward"][-1] = entries[graph.index(move.next[0])]
        if move.feedback is not None:
            own["policy"][starts] = sum(len(policy[0]) for policy in policies) + np.arange(
                len(starts)
            )
            policies.append(move.feedback)
    poses = np.concatenate([np.stack([m.poses[:-1], m.poses[1:]], axis=1) for m in moves])
    whole_body = np.array([move.whole_body for move in moves])
    feedback = (np.concatenate(arrays) for arrays in zip(*policies, strict=True))
    return CompiledGraph(frames, poses, entries[:-1].copy(), whole_body, _routes(graph), *feedback)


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


@kernel
def move_now(score: CompiledGraph, state: Record) -> int:
    return int(score.frames[state.frame].move)


@kernel
def next_frame(
    score: CompiledGraph, probe: Probe, state: Record, goal: int, qpos: Floats, qvel: Floats
) -> int:
    """Go on by a tick, towards the move `goal` unless it is NONE. Return the move begun, if any."""
    before = state.frame
    frame = score.frames[before]
    state.frame = frame.onward
    if goal != NONE and frame.exit:
        state.frame = score.entries[score.routes[frame.move, goal]]
    frame = score.frames[state.frame]
    for joint in range(len(state.seam)):
        state.seam[joint] *= math.exp(-TICK / SEAM_SECONDS)
        state.seam[joint] += score.poses[before, 1, joint] - score.poses[state.frame, 0, joint]

    if frame.starts_fragment:
        for joint in range(len(state.correction)):
            state.correction[joint] = 0.0
    if frame.policy != NONE:
        measure(probe, qpos, qvel, state.features)
        for joint in range(len(state.correction)):
            total = score.offsets[frame.policy, joint]
            for feature in range(FEATURES):
                error = state.features[feature] - score.states[frame.policy, feature]
                total += score.gains[frame.policy, joint, feature] * error
            state.correction[joint] = total
    return int(frame.move) if state.frame == score.entries[frame.move] else NONE


@kernel
def pose(score: CompiledGraph, state: Record, seconds: float, out: Floats) -> None:
    """The graph's targets at `seconds` into the present tick."""
    ends, fade = score.poses[state.frame], math.exp(-seconds / SEAM_SECONDS)
    for joint in range(len(out)):
        open_loop = ends[0, joint] + (ends[1, joint] - ends[0, joint]) * seconds / TICK
        out[joint] = open_loop + fade * state.seam[joint] + state.correction[joint]
