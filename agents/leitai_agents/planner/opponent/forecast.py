"""Forecasts: what the opponent may do next, judged from its body alone.

The first forecasts read the move that the opponent is in, by matching its joints' angles and rates
against every moment of every move in a textbook graph. The last is a threat that it has not begun.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from leitai_agents.control.move_plans import FORWARD, GOAL, LEFT, free_joints, residual
from leitai_agents.control.step import new_control_state
from leitai_agents.footwork.gait import rotate
from leitai_agents.graphs.authoring import load_graph
from leitai_agents.graphs.fitting import fit_graph
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.graphs.player import NONE, RECOVERY, CompiledGraph, compile_graph
from leitai_agents.planner.guesses import aim_strike, pick
from leitai_agents.planner.move_profiles import MoveProfiles, profile_moves
from leitai_agents.planner.rollouts import Paths, Rollouts, Start
from leitai_agents.shadows.coordinator import PLANNER
from leitai_combat.arrays import Floats, Ints, Record
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body
from leitai_combat.body.loading import boxer
from leitai_combat.jit.kernels import copy, kernel
from leitai_combat.world.ground import Ground
from leitai_combat.world.observation import Fighter

READINGS = 2
FORECASTS = READINGS + 1

_ANGLE_NOISE = 0.45  # rad; how far a real move strays from its rehearsal
_RATE_NOISE = 2.5  # rad/s
_LEAD = 0.06  # seconds for which a joint is expected to keep its unexplained rate
_KEPT = 0.2  # the share of its stray from a move that a joint is expected to keep
_RESTING = 3.0  # off the guard's misfit, as it has one moment against the other moves' hundreds


class Intent(NamedTuple):
    """A fighter's control state and samples, which only the joint mode shows to the opponent."""

    motor: Record
    samples: Floats


class Forecast(NamedTuple):
    """The ways that the opponent may go, and their odds."""

    odds: Floats
    paths: Paths
    partner: tuple[Start, Floats] | None = None
    """In the joint mode, its state and the plans to simulate beside ours."""


class _Book(NamedTuple):
    rehearsal: MoveProfiles
    entries: Ints
    free: Ints
    trust: Floats
    """How much each joint tells: legs say less, since they also walk."""


@lru_cache(maxsize=32)
def standard_graph(body: Body) -> ControlGraph:
    """What every fighter expects of an opponent, whatever its graph: all the shipped strikes."""
    kicks = body.roles.strikers != body.hands and body.built_in and body.name == boxer().name
    graph = load_graph("kickboxing" if kicks else "boxing")
    guard, *moves = graph.moves
    plain = [
        replace(move, name=f"plain_{move.name}", next=(guard.name,))
        for move in load_graph("templates").moves
        if move.striker
    ]
    guard = replace(guard, next=(*guard.next, *(move.name for move in plain)))
    return fit_graph(replace(graph, name="textbook", moves=(guard, *moves, *plain)), body)


class Forecaster:
    """Simulates the opponent alone, once for each forecast. `caution` is the threat's odds.

    `steps` are those with legs, and all.
    """

    rollouts = FORECASTS

    def __init__(
        self,
        body: Body,
        ring: float,
        ground: Ground,
        steps: tuple[int, int],
        caution: float,
        random: np.random.Generator,
    ) -> None:
        graph = standard_graph(body)
        self._model = Rollouts(
            [body], [compile_graph(graph)], ring, steps[1], FORECASTS, ground, steps[0]
        )
        self.parts = self._model.parts[0]
        trust = np.where(np.isin(range(len(body.joints)), body.legs), 0.3, 1.0)
        self._book = _Book(
            profile_moves(body, graph), compile_graph(graph).entries, free_joints(body), trust
        )
        self._at_rest = np.repeat(new_control_state(body), FORECASTS)
        self._caution, self._random = caution, random

    def read(self, other: Fighter, place: Floats, marks: Floats) -> Forecast:
        """Guess from the opponent's body. We stand at `place`, with our parts at `marks`."""
        start = Start(other.qpos.copy(), other.qvel.copy(), self._at_rest.copy())
        start.motors["strength"] = other.strength
        plans, odds = (
            np.empty((FORECASTS, self._book.rehearsal.plans.shape[1])),
            np.empty(FORECASTS),
        )
        _imagine(self._book, start, place, marks, self._caution, self._random, plans, odds)
        return Forecast(odds, self._model.run([start], [plans])[0])


class JointForecaster:
    """Takes the opponent's own samples, as the poster's joint mode does."""

    rollouts = 1

    def __init__(
        self, body: Body, score: CompiledGraph | None, ring: float, ground: Ground, steps: int
    ) -> None:
        self._model = Rollouts([body], [score], ring, steps, 1, ground)
        self.parts = self._model.parts[0]

    def overhear(self, other: Fighter, intent: Intent) -> Forecast:
        start = Start(other.qpos.copy(), other.qvel.copy(), intent.motor)
        (paths,) = self._model.run([start], [intent.samples[:1]])
        return Forecast(np.ones(1), paths, (start, intent.samples))


@kernel
def _read(book: _Book, qpos: Floats, qvel: Floats, skip: int) -> tuple[int, int, float]:
    """The move and tick that best explain the body, other than move `skip`, and the misfit."""
    best, rehearsal = (0, 1, math.inf), book.rehearsal
    for move in range(len(rehearsal.ticks)):
        first, end = (1, 2) if move == 0 else (2, rehearsal.ticks[move])
        for tick in range(first, 0 if move == skip else end):
            misfit = -_RESTING if move == 0 else 0.0
            for joint, trust in enumerate(book.trust):
                angle = qpos[ROOT_QPOS + joint] - rehearsal.angles[move, tick, joint]
                rate = qvel[ROOT_QVEL + joint] - rehearsal.rates[move, tick, joint]
                misfit += trust * (angle**2 * _ANGLE_NOISE**-2 + rate**2 * _RATE_NOISE**-2) / 2
            if misfit < best[2]:
                best = (move, tick, misfit)
    return best


@kernel
def _resume(book: _Book, move: int, tick: int, start: Start, motor: Record, plan: Floats) -> None:
    """Carry on with `move` from `tick`, from as far off its rehearsal as the body is now."""
    rehearsal, qpos, qvel = book.rehearsal, start.qpos, start.qvel
    copy(rehearsal.plans[move], plan)
    plan[GOAL], motor.player.frame = NONE, book.entries[move] + tick - 1
    if rehearsal.aims[move] == NONE:
        facing = math.atan2(motor.focus[1] - qpos[1], motor.focus[0] - qpos[0])
        plan[FORWARD], plan[LEFT] = rotate(qvel[0], qvel[1], -facing)
    for index, joint in enumerate(book.free):
        stray = qpos[ROOT_QPOS + joint] - rehearsal.angles[move, tick, joint]
        stray += _LEAD * (qvel[ROOT_QVEL + joint] - rehearsal.rates[move, tick, joint])
        motor.shadows[PLANNER, joint] = stray
        for stage in range(RECOVERY):
            plan[residual(plan, stage)][index] = _KEPT * stray


@kernel
def _imagine(
    book: _Book,
    start: Start,
    place: Floats,
    marks: Floats,
    caution: float,
    random: np.random.Generator,
    plans: Floats,
    odds: Floats,
) -> None:
    """Write the opponent's `plans`, their `odds`, and its control state under each."""
    qpos, qvel, motors = start
    for motor in motors:
        copy(place, motor.focus)
        copy(qvel, motor.footwork.gait.velocity)
        copy(qvel, motor.footwork.gait.drift)
        copy(qpos[ROOT_QPOS:], motor.targets)

    move, least, total = NONE, math.inf, 0.0
    for index in range(READINGS):
        move, tick, misfit = _read(book, qpos, qvel, move)
        _resume(book, move, tick, start, motors[index], plans[index])
        least = min(least, misfit)
        odds[index] = math.exp((least - misfit) / 2)
        total += odds[index]
    for index in range(READINGS):
        odds[index] *= (1 - caution) / total

    move = pick(book.rehearsal.strikes, random)
    mark = marks[max(book.rehearsal.aims[move], 0)]
    aim_strike(book.rehearsal, move, qpos, mark, random, plans[READINGS])
    odds[READINGS] = caution
