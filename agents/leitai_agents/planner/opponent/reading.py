"""Forecasts of what the opponent may do next, judged from its body alone.

The first forecasts read the move that the opponent is in, by matching its joints' angles and rates
against every moment of every move in a standard graph. The next is a threat that it has not
begun, and the last is a defence with which it may answer a punch.
"""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from leitai_agents.control.move_plans import MovePlans, residuals
from leitai_agents.control.state import FORWARD, GOAL, LEFT
from leitai_agents.graphs.authoring import load_graph
from leitai_agents.graphs.carriage import can_pivot
from leitai_agents.graphs.fitting import tracked_moves
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.graphs.mirroring import mirror_move, twin_joints
from leitai_agents.graphs.player import ACTION, NONE, RECOVERY
from leitai_agents.physics.surface import Surface
from leitai_agents.planner.guesses import aim_strikes, from_stance, pick
from leitai_agents.planner.move_profiles import profile_moves
from leitai_agents.planner.opponent.forecast import Forecaster, Intent, Partner
from leitai_agents.planner.paths import new_paths, spread_lane
from leitai_agents.planner.rollouts import Rollouts, Start
from leitai_agents.shadows.coordinator import PLANNER
from leitai_combat.arrays import Floats, Ints, Singles
from leitai_combat.body.body import CRITICAL, Body
from leitai_combat.jit.kernels import kernel
from leitai_combat.world.observation import Fighter
from leitai_combat.world.scene import TICK

READINGS = 2
COVER = READINGS + 1
FORECASTS = READINGS + 2

_ANGLE_NOISE = 0.45  # rad; how far a real move strays from its profile
_RATE_NOISE = 2.5  # rad/s
_LEG_TRUST = 0.3  # legs tell less, since they also walk
_LEAD = 0.06  # seconds for which a joint is expected to keep its unexplained rate
_KEPT = 0.2  # the share of its stray from a move that a joint is expected to keep
_MISAIM = 0.1  # metres by which a strike may be aimed otherwise than expected
_RESTING = 3.0  # off the guard's misfit, as it has one moment against the other moves' hundreds


@lru_cache(maxsize=32)
def standard_graph(body: Body) -> ControlGraph:
    """What every fighter expects of an opponent, whatever its graph: all the shipped moves that
    the tracker follows, in either stance, and the templates' plain strikes."""
    kicks = body.roles.strikers != body.hands and can_pivot(body)
    own, plain = (
        tracked_moves(load_graph(name), body)
        for name in ("kickboxing" if kicks else "boxing", "templates")
    )
    sides = {
        "": own.moves,
        "plain_": [move for move in plain.moves if move.striker or move.is_still],
    }
    if twin_joints(body) is not None:
        sides["southpaw_"] = [mirror_move(body, move) for move in own.moves]
    names = tuple(side + move.name for side, moves in sides.items() for move in moves)
    moves = (
        replace(move, name=side + move.name, next=(side + moves[0].name, *names))
        for side, moves in sides.items()
        for move in moves
    )
    return replace(own, name="standard", moves=tuple(moves))


class MoveReader(Forecaster):
    """Simulates the opponent alone, in a lane for each forecast. `caution` is the threat's odds."""

    rollouts = FORECASTS

    def __init__(
        self,
        body: Body,
        surface: Surface,
        ticks: int,
        caution: float,
        random: np.random.Generator,
    ) -> None:
        self.kind = kind = MovePlans(body, standard_graph(body))
        self._lanes = [new_paths(body, ticks) for _ in range(FORECASTS)]
        self.paths, self.cover = tuple(self._lanes[:COVER]), self._lanes[COVER]
        self.odds, self._caution = np.zeros(COVER), caution
        self._spec, self._random = kind.spec, random
        self.memory = np.zeros((len(CRITICAL), 3))
        """Our critical parts as the opponent saw them, when it last had no strike on its way."""
        self.alone = Rollouts([kind], surface, ticks, TICK)
        self.alone.controls[0].walker.gait["square"] = False
        self._at_rest = self.alone.controls[0].memory.copy()
        self._profiles = profiles = profile_moves(body, kind.graph)
        later = [
            (move, tick)
            for move, end in enumerate(profiles.ticks)
            if move
            for tick in range(2, end)
        ]
        guards = [(home, 1) for home in np.unique(profiles.homes)]
        self._guards = len(guards)
        self._moves, self._ticks = at = tuple(np.array([*guards, *later]).T)
        trust = np.where(np.isin(range(len(body.joints)), body.legs), _LEG_TRUST, 1.0)
        self._scale = np.sqrt(trust / 2) / np.array([[_ANGLE_NOISE], [_RATE_NOISE]])
        scaled = np.stack([profiles.angles[at], profiles.rates[at]], axis=1) * self._scale
        self._moments = scaled.reshape(len(scaled), -1).T.astype(np.float32, order="C")

    def foresee(self, me: Fighter, other: Fighter, intent: Intent | None) -> Partner:
        profiles, (controls,), bent = self._profiles, self.alone.controls, self._spec.bent
        moves, ticks = self._read(other)
        home, coming = profiles.homes[moves[0]], ticks * TICK < profiles.impact_times[moves]
        parts = np.array([me.place(part) for part in me.body.roles.critical.values()])
        marks = from_stance(other, me, parts)
        if not (coming[0] and self.memory.any()):
            self.memory[: len(marks)] = marks
        if coming[0]:  # what is in doubt now is its aim
            moves, ticks, self.odds[:] = moves[[0, 0]], ticks[[0, 0]], 1 / COVER
        strays = other.angles - profiles.angles[moves, ticks]
        strays = (strays + _LEAD * (other.rates - profiles.rates[moves, ticks]))[:, bent]
        controls.memory[:] = self._at_rest
        controls.orders["focus"], controls.orders["strength"] = me.position[:, None], other.strength
        controls.walker.gait["velocity"] = controls.walker.gait["drift"] = other.qvel[:2, None]
        controls.targets["value"] = other.angles[:, None]
        frames = self._spec.graph.entries[moves] + ticks - 1
        lanes = [*range(READINGS), 0, 0]  # it can strike or cover up only once its move allows
        controls.player.cursor["frame"][0, :FORECASTS] = frames[lanes]
        controls.shadows["value"][PLANNER, bent, :FORECASTS] = strays[lanes].T
        readings = self._carry_on(me, other, moves, strays)
        bends = residuals(readings)[lanes]
        if coming[0]:
            bends[1:COVER, ACTION] += self._misaims(moves[0])
        controls.residual["value"][..., :FORECASTS] = np.moveaxis(bends, 0, -1)

        start = Start(other.qpos, other.qvel, controls.memory.copy())
        threat = self._aimed(self._pick(profiles.strikes, home), marks)
        cover = profiles.plans[self._pick(profiles.defences[1:], home)]
        plans = np.concatenate([readings, readings[:1] if coming[0] else threat, cover])
        residuals(plans)[:READINGS] = bends[:READINGS]
        self.alone.run([start], [plans])
        for index, paths in enumerate(self._lanes):
            spread_lane(self.alone.paths[0], index, paths)
        return Partner(start._replace(control=start.control[:, 0]), plans[:1])

    def _read(self, other: Fighter) -> tuple[Ints, Ints]:
        """The different moves, and their ticks, that best explain the body. Set their odds."""
        seen, misfits = self._scale * (other.angles, other.rates), np.zeros(len(self._moves))
        _add_squared_distances(self._moments, seen.ravel(), misfits)
        misfits[: self._guards] -= _RESTING
        best = misfits.argmin()
        alike = self._moves == self._moves[best]
        alike[: self._guards] |= best < self._guards
        rows = [best, np.where(alike, np.inf, misfits).argmin()]
        odds = np.exp((misfits[best] - misfits[rows]) / 2)
        self.odds[:] = *(odds * (1 - self._caution) / odds.sum()), self._caution
        return self._moves[rows], self._ticks[rows]

    def _carry_on(self, me: Fighter, other: Fighter, moves: Ints, strays: Floats) -> Floats:
        """Plans that go on with `moves`, as far off their profiles as the body is now. A strike is
        taken to be aimed."""
        plans, striking = self._profiles.plans[moves], self._profiles.aims[moves] != NONE
        if striking.any():
            plans[striking] = self._aimed(
                moves[striking], self.memory[: len(me.body.roles.critical)]
            )
        plans[:, GOAL] = NONE
        residuals(plans)[:, :RECOVERY] += _KEPT * strays[:, None]
        (x, y), (u, v) = (me.position - other.position).tolist(), other.qvel[:2].tolist()
        apart, walking = max(math.hypot(x, y), 1e-9), ~striking
        plans[walking, FORWARD : LEFT + 1] = (x * u + y * v) / apart, (x * v - y * u) / apart
        return plans

    def _misaims(self, move: int) -> Floats:
        """Two opposite bends, across the line of a strike."""
        way, across = self._profiles.impact_ways[move], self._random.normal(size=3)
        across -= way * (across @ way)
        bend = self._profiles.steering[move] @ across * (_MISAIM / np.linalg.norm(across))
        return np.array([bend, -bend])

    def _pick(self, moves: Ints, home: int) -> Ints:
        """One of those that start from the same guard."""
        return pick(moves[self._profiles.homes[moves] == home], 1, self._random)

    def _aimed(self, moves: Ints, marks: Floats) -> Floats:
        aims = self._profiles.aims[moves].clip(0, len(marks) - 1)
        return aim_strikes(self._profiles, moves, marks[aims])


@kernel
def _add_squared_distances(columns: Singles, point: Floats, totals: Floats) -> None:
    for row in range(len(point)):
        for column in range(len(totals)):
            totals[column] += (columns[row, column] - point[row]) ** 2
