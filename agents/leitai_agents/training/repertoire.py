"""Far more moves than any graph has, so that a tracker learns to follow ones that it never saw.

They come in families that share a stance. A family has a guard, known moves that are faster,
slower, larger, smaller and bent, and moves through random key poses, some with steps and kicks.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leitai_agents.graphs.authoring import load_graph
from leitai_agents.graphs.carriage import HIPS, can_pivot, stance_carriage
from leitai_agents.graphs.fitting import tracked_moves
from leitai_agents.graphs.graph import ControlGraph, Move
from leitai_agents.graphs.keyframes import interpolate
from leitai_agents.graphs.mirroring import mirror_move, twin_joints
from leitai_agents.graphs.techniques import Knot, Techniques
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.body.loading import boxer
from leitai_combat.body.quaternions import from_vector, invert, multiply, to_vector

FAMILY = 24
"""Moves in each, of which the first is its guard."""

_SOUTHPAW = 0.25
_AS_WRITTEN, _PLAIN = 0.4, 0.12  # shares of families in the graph's stance, and in the body's
_OWN = 0.6  # the share of families that practise a user's graph, if there is one


class _Change(NamedTuple):
    """A move, as it departs from its stance at each tick. Turns are in each part's own axes."""

    angles: Floats
    pivots: Floats
    turns: Floats

    def plus(self, other: "_Change") -> "_Change":
        return _Change._make(map(np.add, self, other))


def training_moves(
    body: Body, families: int, random: np.random.Generator, own: ControlGraph | None = None
) -> list[Move]:
    inventor = _Inventor(body, random)
    sources = [inventor.study(graph) for graph in (load_graph("kickboxing"), own) if graph]
    moves = []
    for _ in range(families):
        family = inventor.family(*sources[-1 if random.random() < _OWN else 0])
        mirrors = twin_joints(body) is not None and random.random() < _SOUTHPAW
        moves += [mirror_move(body, move) if mirrors else move for move in family]
    return moves


class _Inventor:
    """Lengths are written for the boxer, and scaled."""

    def __init__(self, body: Body, random: np.random.Generator) -> None:
        self._body, self._random, self._techniques = body, random, Techniques(body, {})
        self._scale = body.roles.stance.height / boxer().roles.stance.height
        self._upper = np.isin(range(len(body.joints)), body.upper)

    def study(self, graph: ControlGraph) -> tuple[Knot, list[tuple[_Change, bool]]]:
        """A graph's stance, and its other moves with whether each strikes."""
        body, moves = self._body, tracked_moves(graph, self._body).moves
        stance = self._techniques.knot_at(moves[0].poses[0], moves[0].carried(body)[0])
        back, changes = invert(from_vector(stance.turns)), []
        for move in moves:
            knots = self._techniques.knot_at(move.poses, move.carried(body))
            turns = to_vector(multiply(back, from_vector(knots.turns)))
            change = _Change(knots.angles - stance.angles, knots.pivots - stance.pivots, turns)
            if any(np.abs(part).max() > 1e-3 for part in change) or len(moves) == 1:
                changes.append((change, move.striker is not None))
        return stance, changes or [(self._wander(20, 0.0), False)]

    def family(self, stance: Knot, known: Sequence[tuple[_Change, bool]]) -> list[Move]:
        random, kind = self._random, self._random.random()
        if kind < _PLAIN:
            stance = self._techniques.knot_at(self._body.guard, stance_carriage(self._body))
        elif kind > _PLAIN + _AS_WRITTEN:
            stance = self._other_stance(stance)
        odds = np.array([1.0 + 2 * strikes for _, strikes in known])
        changes = [self._wander(20, 0.0)]
        while len(changes) < FAMILY:
            kind, ticks = random.random(), int(random.integers(25, 60))
            change = known[random.choice(len(known), p=odds / odds.sum())][0]
            if kind < 0.62:
                changes.append(change if kind < 0.22 else self._varied(change))
            elif kind < 0.78:
                changes.append(self._wander(ticks, random.uniform(0.4, 1)))
            elif kind < 0.94:
                steps = self._steps(len(change.angles) + 9, stance)
                changes.append(self._stretched(change, len(change.angles) + 9).plus(steps))
            else:
                changes.append(self._kick(stance))
        return [self._move(stance, change) for change in changes]

    def _move(self, stance: Knot, change: _Change) -> Move:
        ticks, limits = len(change.angles) - 1, self._body.limits.T
        turns = change.turns * (1 if can_pivot(self._body) else [1, 1, 0])
        turned = multiply(from_vector(stance.turns), from_vector(turns))
        return Move(
            name="invented",
            poses=(stance.angles + change.angles).clip(*limits),
            carriage=self._techniques.carriage_at(stance.pivots + change.pivots, turned),
            cuts=(ticks,),
            next=("invented",),
            leave_from=0,
            action=(ticks // 4, ticks // 2),
        )

    def _other_stance(self, stance: Knot) -> Knot:
        """Wider, narrower, squarer or lower, with another guard."""
        random, pivots = self._random, stance.pivots.copy()
        pivots[:HIPS, 0] += np.array([1, -1]) * random.uniform(-0.12, 0.12) * self._scale
        pivots[:HIPS, 1] += np.array([1, -1]) * random.uniform(-0.1, 0.12) * self._scale
        pivots[HIPS] += random.uniform([-0.05, -0.03, -0.05], [0.04, 0.03, 0.015]) * self._scale
        yaws = np.outer(random.uniform(-0.35, 0.4) + random.normal(0, 0.12, 3), [0, 0, 1])
        turns = multiply(from_vector(yaws * can_pivot(self._body)), from_vector(stance.turns))
        angles = stance.angles + self._poses(1, 0.25)[0] * random.random()
        return Knot(angles=angles, pivots=pivots, turns=to_vector(turns))

    def _poses(self, count: int, size: float) -> Floats:
        """Changes from the guard, of which a `size` of 1 reaches all of each joint's range."""
        body, random = self._body, self._random
        wild = (
            random.uniform(body.limits[:, 0], body.limits[:, 1], (count, len(body.joints)))
            - body.guard
        )
        wild[:, body.trunk] *= 0.6
        poses: Floats = size * wild * self._upper * (random.random(wild.shape) < 0.7)
        return poses

    def _wander(self, ticks: int, size: float) -> _Change:
        """Through random keys, from the stance and back to it."""
        random, keys = self._random, max(round(ticks / self._random.uniform(8, 16)), 2) + 1
        pivots, turns = np.zeros((2, keys, HIPS + 1, 3))
        pivots[:, HIPS] = random.uniform([-0.06, -0.05, -0.15], [0.1, 0.05, 0.03], (keys, 3))
        turns[:, HIPS] = random.uniform([-0.12, -0.15, -0.45], [0.12, 0.3, 0.8], (keys, 3))
        turns[:, :HIPS, 2] = turns[:, HIPS:, 2] * random.uniform(0, 0.8, 2)
        turns[:, :HIPS, 1] = np.abs(turns[:, :HIPS, 2]) * random.uniform(0.2, 0.8)
        knots = (self._poses(keys, size), pivots * size * self._scale, turns * size)
        for knot in knots:
            knot[[0, -1]] = 0
        return _through(np.linspace(0, ticks, keys).round(), _Change._make(knots))

    def _stretched(self, change: _Change, ticks: int) -> _Change:
        return _through(np.linspace(0, ticks, len(change.angles)), change)

    def _varied(self, change: _Change) -> _Change:
        random = self._random
        ticks = round((len(change.angles) - 1) * random.uniform(0.85, 1.5))
        sizes = (random.uniform(0.7, 1.25, change.angles.shape[1]), *random.uniform(0.75, 1.15, 2))
        scaled = _Change._make(map(np.multiply, self._stretched(change, max(ticks, 2)), sizes))
        return scaled.plus(self._wander(max(ticks, 2), random.uniform(0, 0.4)))

    def _steps(self, ticks: int, stance: Knot) -> _Change:
        """A hop, a step and a drag, or a stride of the rear foot, with the hips going along."""
        random, (angles, pivots, turns) = self._random, self._wander(ticks, 0.0)
        time, kind = np.linspace(0, 1, ticks + 1), random.random()
        way = random.normal(0, 0.14, 2) * self._scale
        first = int(way @ (stance.pivots[1] - stance.pivots[0])[:2] > 0)
        steps = [(first, 0.05, 0.4, way), (1 - first, 0.5, 0.85, way * (random.random() < 0.7))]
        if kind < 0.25:
            steps = [(leg, start, start + 0.25, way / 2) for leg in (0, 1) for start in (0.1, 0.6)]
            pivots[:, HIPS, 2] = 0.03 * np.sin(np.pi * time) * np.cos(4 * np.pi * (time - 0.22))
        elif kind < 0.4:
            steps = [(1, 0.15, 0.8, np.array([random.uniform(0.4, 1.3), 0.0]) * self._scale)]
            turns[:, HIPS, 2] = _eased(time) * steps[0][3][0] * 0.8
        for leg, start, end, travel in steps:
            share = ((time - start) / (end - start)).clip(0, 1)
            pivots[:, leg, :2] += np.outer(_eased(share), travel)
            pivots[:, leg, 2] += np.sin(np.pi * share) * random.uniform(0.02, 0.06)
            pivots[:, HIPS, :2] += np.outer(_eased(time), travel / 2)
        return _Change(angles, pivots, turns)

    def _kick(self, stance: Knot) -> _Change:
        """With either foot: shift the weight, lift the knee, strike, draw back and set it down."""
        random, leg, scale = self._random, int(self._random.integers(2)), self._scale
        ticks = np.cumsum([0, 10, 10, 6, 8, 10, 8]) * random.uniform(1, 1.4)
        pivots, turns = np.zeros((2, len(ticks), HIPS + 1, 3))
        over = (stance.pivots[1 - leg] - stance.pivots[HIPS] - [0.1, 0, 0]) * [1, 1, 0]
        pivots[:, HIPS] = np.outer([0, 0.4, 0.65, 0.65, 0.65, 0.3, 0], over)
        pivots[2:5, HIPS, 2] = 0.02
        chamber = np.array([0.35, 0.05 - 0.1 * leg, 0.4]) * scale
        strike = (
            np.array([random.uniform(0.7, 0.85), 0.05 - 0.1 * leg, random.uniform(0.5, 1.15)])
            * scale
        )
        under = (stance.pivots[HIPS] + pivots[3, HIPS]) * [1, 1, 0] - stance.pivots[leg]
        pivots[2:5, leg] = under + np.array([chamber, strike, chamber])
        turns[2:5, leg, 1] = 0.3, -random.uniform(0.5, 1.3), 0.2
        turns[2:5, HIPS, 1] = np.array([-0.15, -0.35, -0.15]) * random.uniform(0.5, 1.2)
        turns[2:5, [leg, HIPS], 2] = random.uniform(0.3, 0.7) * (0.5 + leg / 2)
        angles = self._poses(len(ticks), 0.3) * np.sin(np.pi * ticks / ticks[-1])[:, None]
        return _through(ticks.round(), _Change(angles, pivots, turns))


def _eased(share: Floats) -> Floats:
    return share * share * (3 - 2 * share)


def _through(ticks: Floats, knots: _Change) -> _Change:
    frames = (interpolate(ticks, part.reshape(len(ticks), -1)) for part in knots)
    return _Change._make(
        own.reshape(-1, *part.shape[1:]) for own, part in zip(frames, knots, strict=True)
    )
