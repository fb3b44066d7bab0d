"""One fighter's planner: forecast the opponent, guess, and let the sampler search."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.graphs.player import NONE, arrange
from leitai_agents.planner.budget import budget
from leitai_agents.planner.forecast import Forecast, Forecaster, Intent, textbook
from leitai_agents.planner.guesses import guess_defences, guess_strikes
from leitai_agents.planner.memory import Memory
from leitai_agents.planner.mood import MOOD, drift
from leitai_agents.planner.notes import Ledger
from leitai_agents.planner.objective import (
    CIRCLING,
    RANGE,
    ROPES,
    TERMS,
    Objective,
    build_objective,
    score,
)
from leitai_agents.planner.plan import CROUCH, FORWARD, GOAL, LEFT, bounds, free_joints, shift
from leitai_agents.planner.rehearsal import rehearse
from leitai_agents.planner.rollouts import Rollouts, Start
from leitai_agents.planner.touches import TOUCH
from leitai_agents.sampler.smc import KdSampler
from leitai_agents.strategy import Strategy, Weights
from leitai_combat.body import Body
from leitai_combat.compiled import Floats, Record
from leitai_combat.observation import Fighter
from leitai_combat.rules import Rules
from leitai_combat.scene import TICK


class Planner:
    """Owns a sampler, a planning model and a random stream, and shares none of them.

    It is given the opponent's graph only in the joint mode.
    """

    def __init__(
        self,
        strategy: Strategy,
        rules: Rules,
        bodies: tuple[Body, Body],
        their_graph: ControlGraph | None,
        random: np.random.Generator,
    ) -> None:
        (body, other), graph, ring = bodies, strategy.graph.load(), rules.ring_size
        self._strategy, self._random, self._body = strategy, random, body
        self.budget = _, steps, most = budget(strategy, rules)
        self._score, self._rehearsal = arrange(graph), rehearse(body, graph)
        self._free = free_joints(body)
        low, high, inherited = bounds(body, len(graph.moves))
        self.sampler = KdSampler(low, high, most, strategy.sampler, random, inherited)
        self._memory = Memory(len(self._free) + len(free_joints(other)) + 1, len(low))

        scores = [self._score] if their_graph is None else [self._score, arrange(their_graph)]
        self.rollouts = Rollouts(bodies[: len(scores)], scores, ring, steps, most)
        expected, caution = their_graph or textbook(other), strategy.style.caution
        self.forecaster = Forecaster(other, expected, ring, steps, caution, random)
        parts = (self.rollouts.parts[0], self.forecaster.rollouts.parts[0])
        self._objective = build_objective(strategy, rules, bodies, parts, self._rehearsal.tilts)
        self._touch = np.zeros(1, TOUCH)
        self._ledger = Ledger(body, graph, parts[0], steps, most)
        self.steering: Sequence[float] = ()
        """Forward, left and crouch, while the footwork is not the planner's to choose."""

    def weigh(self, weights: Weights) -> None:
        self._objective.weights[:] = [getattr(weights, name) for name in TERMS]

    def carry(self, begun: int) -> None:
        """Shift every held sample on to the present, in which the move `begun` has begun."""
        if begun != NONE:
            points, log_fitness = self.sampler.samples
            shift(points, begun)
            self.sampler.carry(points, log_fitness)

    def replan(
        self, me: Fighter, motor: Record, plan: Floats, other: Fighter, intent: Intent | None
    ) -> tuple[Floats, dict[str, Any]]:
        """A better plan than `plan`, if one is found, and notes on why it was chosen."""
        seconds, style = self.budget.ticks * TICK, self._strategy.style
        drift(self._objective.mood[0], style, me.rates[self._free], seconds, self._random)
        start = Start(me.qpos.copy(), me.qvel.copy(), motor)
        if intent is None:
            marks = np.array([me.place(part) for part in self._body.roles.critical.values()])
            forecast = self.forecaster.read(other, start.qpos, marks)
        else:
            forecast = self.forecaster.overhear(other, intent)
        done, ledger, objective = 0, self._ledger, self._aims()

        def evaluate(plans: Floats) -> Floats:
            nonlocal done
            rows = slice(done, done + len(plans))
            if self.steering:
                plans = plans.copy()
                plans[:, FORWARD : CROUCH + 1] = self.steering
            if intent is None:
                (own,), theirs = self.rollouts.run([start], [plans]), forecast.paths
            else:
                partners = forecast.plans[np.arange(rows.start, rows.stop) % len(forecast.plans)]
                own, theirs = self.rollouts.run([start, forecast.start], [plans, partners])
            out = (self._touch, ledger.hands[rows], ledger.terms[rows], ledger.totals[rows])
            score(objective, plans, own, theirs, forecast.odds, intent is not None, *out)
            ledger.enter(rows, plans, own)
            done = rows.stop
            return ledger.totals[rows] / self._strategy.planner.temperature

        distance = me.distance_to(other)
        poses = (me.angles[self._free], other.angles[self._objective.their_free])
        situation = np.concatenate([*poses, [4 * distance]])
        guesses = self._guess(plan, start, forecast, distance, situation)
        rollouts = self.budget.rollouts - len(forecast.odds)
        best, log_fitness = self.sampler.search(evaluate, guesses, rollouts)
        if log_fitness == -math.inf:
            return self._rehearsal.plans[0].copy(), {}
        if best[GOAL] > 0.5:
            self._memory.remember(situation, best)
        return best, ledger.notes(done)

    def _aims(self) -> Objective:
        """While steered it has no say in where it goes, or it would lean to spoil each step."""
        if not self.steering:
            return self._objective
        weights = self._objective.weights.copy()
        weights[[RANGE, ROPES, CIRCLING]] = 0
        return self._objective._replace(weights=weights)

    def _guess(
        self, plan: Floats, me: Start, forecast: Forecast, distance: float, situation: Floats
    ) -> Floats:
        """The present plan, the guard standing and stepping, the graph's moves, and memories."""
        wish, mood, rehearsal = self._strategy.planner, self._objective.mood[0], self._rehearsal
        shares = (wish.strikes, wish.defences, wish.memories)
        strikes, defences, memories = (round(share * self.budget.rollouts) for share in shares)
        guesses = np.empty((3 + defences + strikes, len(plan)))
        guesses[0], guesses[1:3] = plan, rehearsal.plans[0]
        guesses[2, FORWARD], guesses[2, LEFT] = 3 * (distance - mood["distance"]), mood["circling"]

        frame = int(me.motors["player"]["frame"][0])
        move = int(self._score.frames["move"][frame])
        elapsed = (frame + 1 - int(self._score.entries[move])) * TICK
        marks, parts, random = forecast.paths.centres[0], self._objective.other, self._random
        guess_defences(rehearsal, me.qpos, parts, marks, random, guesses[3 : 3 + defences])
        guess_strikes(rehearsal, move, elapsed, me.qpos, marks, random, guesses[3 + defences :])
        return np.concatenate([guesses, self._memory.recall(situation, memories)])

    def save(self) -> list[bytes]:
        memory, mood = self._memory, self._objective.mood
        return [self.sampler.save(), b"%d" % memory.written, memory.rows.tobytes(), mood.tobytes()]

    def restore(self, saved: list[bytes]) -> None:
        samples, written, rows, mood = saved
        self.sampler.restore(samples)
        self._memory.written, self._memory.rows.ravel()[:] = int(written), np.frombuffer(rows)
        self._objective.mood[:] = np.frombuffer(mood, MOOD)
