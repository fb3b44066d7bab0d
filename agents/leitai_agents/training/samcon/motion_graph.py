"""A motion graph (Kovar, Gleicher and Pighin 2002): references, joined where poses are alike.

It begins with `stand`, the body's stance. Each reference is cut into moves at its transitions.
Where its start or its end is not like the stance, a bridge `to_NAME` or `from_NAME` joins them.
A move in which a strike is found is thrown by a rule, since no planner runs in whole-body moves.
"""

from collections.abc import Iterator, Mapping
from itertools import islice, pairwise
from typing import NamedTuple, TypeAlias

import mujoco
import numpy as np
from sklearn.neighbors import NearestNeighbors

from leitai_agents.graphs.clips.moves import as_strike
from leitai_agents.graphs.clips.reference import ReferenceMotion
from leitai_agents.graphs.clips.strikes import Strike, Survey
from leitai_agents.graphs.graph import MAX_MOVES, MAX_SECONDS, ControlGraph, Move, cut
from leitai_agents.graphs.posing import Poser
from leitai_agents.graphs.rules import Bounds, Rule
from leitai_agents.training.samcon.bridge import bridge
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body, solo_model
from leitai_combat.body.kinematics import carried
from leitai_combat.errors import InputError
from leitai_combat.world.scene import TICK

STAND = "stand"
FRAGMENT = 0.1
SIMILAR = 0.03
"""Metres, as a root mean square over the body's parts, now and `_AHEAD` at their present speed."""
SHORTEST = 20
"""Ticks between two cuts of a reference."""
MARGIN = 0.35
"""Metres beyond a strike's reach within which the opponent's hips must be for it to be thrown."""

_AHEAD = 0.1  # seconds
_FRAGMENT_TICKS = round(FRAGMENT / TICK)

_Cut: TypeAlias = tuple[str, int]


class Chain(NamedTuple):
    """The moves that play one reference through, from `stand` and back to it."""

    before: tuple[str, ...]
    own: tuple[str, ...]
    after: tuple[str, ...]


class MotionGraph(NamedTuple):
    graph: ControlGraph
    chains: dict[str, Chain]


def motion_graph(name: str, body: Body, references: Mapping[str, ReferenceMotion]) -> MotionGraph:
    """A graph of whole-body moves that have references, and nothing learned yet."""
    if sum(motion.seconds for motion in references.values()) > MAX_SECONDS:
        raise InputError(f"{name}: the references are longer than the limit of {MAX_SECONDS} s")
    poser, stance = Poser(body), np.tile(body.standing(), (_FRAGMENT_TICKS + 1, 1))
    motions = {clip: _resample(clip, motion) for clip, motion in references.items()}
    clouds = {clip: _clouds(body, motion) for clip, motion in motions.items()}
    standing = _clouds(body, stance)[0]
    room = max(MAX_MOVES - 1 - 3 * len(motions), 0) // 2  # a transition makes two cuts
    transitions = list(islice(_transitions(clouds), room))

    moves, edges, chains = {STAND: stance}, [(STAND, STAND)], {}
    strikes: dict[str, tuple[Strike, int]] = {}
    rules = []
    ending: dict[_Cut, str] = {}
    starting: dict[_Cut, str] = {}

    def add(move: str, motion: Floats) -> str:
        if move in moves:
            raise InputError(f"{name}: two moves would be named {move!r}; rename a reference")
        moves[move] = motion
        return move

    for clip, motion in motions.items():
        inner = {tick for pair in transitions for source, tick in pair if source == clip}
        own: list[str] = []
        before, after, found = [], [], Survey(body, motion).strikes()
        for start, end in pairwise(sorted({0, len(motion) - 1} | inner)):
            own.append(add(f"{clip}_{len(own) + 1}" if own else clip, motion[start : end + 1]))
            starting[clip, start] = ending[clip, end] = own[-1]
            if strike := next((one for one in found if start < one.peak <= end), None):
                strikes[own[-1]] = strike, start
        if np.linalg.norm(clouds[clip][0] - standing) > SIMILAR:
            before.append(add(f"to_{clip}", bridge(poser, stance, motion)))
        if np.linalg.norm(clouds[clip][-1] - standing) > SIMILAR:
            after.append(add(f"from_{clip}", bridge(poser, motion, stance)))
        edges += pairwise([STAND, *before, *own, *after, STAND])
        chains[clip] = Chain(tuple(before), tuple(own), tuple(after))
        way_in = sum(moves[move][-1, 0] - moves[move][0, 0] for move in before)
        for move in filter(strikes.__contains__, own):
            reach = way_in + np.linalg.norm(strikes[move][0].place - motion[0, :2])
            near = Bounds(below=round(float(reach) + MARGIN, 2))
            rules.append(Rule(then=(move,), when={"distance": near}, rate=1.0))
    edges += [(ending[source], starting[to]) for source, to in transitions]

    def build(move: str, motion: Floats) -> Move:
        ticks = len(motion) - 1
        following = tuple(dict.fromkeys(to for source, to in edges if source == move))
        poses, cuts = motion[:, ROOT_QPOS:], tuple(cut(0, ticks, FRAGMENT))
        plain = Move(
            name=move,
            poses=poses,
            cuts=cuts,
            next=following,
            leave_from=ticks,
            action=(0, ticks),
            whole_body=True,
            reference=motion,
        )
        return as_strike(plain, body, *strikes[move]) if move in strikes else plain

    built = tuple(map(build, moves, moves.values()))
    return MotionGraph(ControlGraph(name=name, body=body, moves=built, rules=tuple(rules)), chains)


def _resample(name: str, motion: ReferenceMotion) -> Floats:
    if round(motion.seconds / TICK) < _FRAGMENT_TICKS:
        raise InputError(f"{name}: is shorter than a fragment, which lasts {FRAGMENT:g} s")
    return motion.by_tick(name)


def _clouds(body: Body, motion: Floats) -> Floats:
    """Each frame's point cloud, seen from its root and scaled to be compared with `SIMILAR`."""
    model = solo_model(body)
    data, parts, origin = mujoco.MjData(model), model.geom_contype > 0, body.standing()

    def points(qpos: Floats) -> Floats:
        data.qpos = qpos
        mujoco.mj_kinematics(model, data)
        return np.ravel(data.geom_xpos[parts])

    clouds = []
    for frame, qpos in enumerate(motion):
        around = [max(frame - 1, 0), frame, min(frame + 1, len(motion) - 1)]
        before, now, after = map(points, carried(motion[around], qpos, origin))
        clouds.append(np.r_[now, now + (after - before) * _AHEAD / (np.ptp(around) * TICK)])
    scaled: Floats = np.array(clouds) / np.sqrt(2 * parts.sum())
    return scaled


def _transitions(clouds: dict[str, Floats]) -> Iterator[tuple[_Cut, _Cut]]:
    """Pairs of frames as (from, to), most similar first, that leave no move too short."""
    frames = [(clip, tick) for clip, cloud in clouds.items() for tick in range(len(cloud))]
    points = np.concatenate(list(clouds.values()))
    ways_out = [
        index
        for index, (clip, tick) in enumerate(frames)
        if tick and (tick % _FRAGMENT_TICKS == 0 or tick == len(clouds[clip]) - 1)
    ]
    neighbours = NearestNeighbors(radius=SIMILAR).fit(points)
    near = neighbours.radius_neighbors_graph(points[ways_out], mode="distance").tocoo()
    cuts = {clip: {0, len(cloud) - 1} for clip, cloud in clouds.items()}

    def fits(clip: str, tick: int) -> bool:
        return tick in cuts[clip] or all(abs(tick - other) >= SHORTEST for other in cuts[clip])

    for pair in np.lexsort((near.col, near.row, near.data)):
        source, to = frames[ways_out[near.row[pair]]], frames[near.col[pair]]
        apart = source[0] != to[0] or abs(source[1] - to[1]) >= SHORTEST
        if apart and to[1] < len(clouds[to[0]]) - 1 and fits(*source) and fits(*to):
            cuts[source[0]].add(source[1])
            cuts[to[0]].add(to[1])
            yield source, to
