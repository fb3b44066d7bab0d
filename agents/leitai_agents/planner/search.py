"""What every planner does: forecast the opponent, and let a sampler search through rollouts."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from leitai_agents.footwork.weights import has_footwork
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.graphs.player import CompiledGraph, compile_graph
from leitai_agents.planner.budget import budget
from leitai_agents.planner.notes import RolloutScores
from leitai_agents.planner.objective.drift import PREFERENCES, drift
from leitai_agents.planner.objective.own_terms import add_own_terms
from leitai_agents.planner.objective.scoring import FAR_AWAY, Objective, build_objective, score
from leitai_agents.planner.objective.sweeps import TOUCH
from leitai_agents.planner.opponent.extrapolation import Extrapolator
from leitai_agents.planner.opponent.forecast import Forecast, Forecaster, Intent, JointForecaster
from leitai_agents.planner.rollouts import Paths, Rollouts, Start
from leitai_agents.sampler.interface import SAMPLERS, Space
from leitai_agents.strategy.schema import Strategy
from leitai_agents.terms import TERMS
from leitai_combat.arrays import Bools, Floats, Record
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.rules import Rules
from leitai_combat.world.ground import Ground
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import TICK


class Contender(NamedTuple):
    body: Body
    graph: ControlGraph | None
    """None if its sampler drives every joint. An opponent's is shown only in the joint mode."""

    @property
    def score(self) -> CompiledGraph | None:
        return None if self.graph is None else compile_graph(self.graph)


class Planner(ABC):
    """Owns a sampler and a planning model, for one kind of opponent. A subclass says what a plan
    is, and guesses some."""

    rest: Floats
    """The plan to fall back on."""

    def __init__(
        self,
        strategy: Strategy,
        rules: Rules,
        ground: Ground,
        pair: tuple[Contender, Contender],
        random: np.random.Generator,
        box: tuple[Floats, Floats, Bools],
        tilts: Floats,
    ) -> None:
        (me, other), ring, joint = pair, rules.ring_size, rules.planning.joint
        self._strategy, self._random, self._bodies = strategy, random, (me.body, other.body)
        self.budget = _, steps, most = budget(strategy, rules)
        self.sampler = SAMPLERS[strategy.sampler.kind](Space(*box, most), strategy.sampler, random)
        bodies, scores = zip(*((one.body, one.score) for one in pair[: 1 + joint]), strict=True)
        near = round(strategy.planner.detail / TICK)
        self.rollouts = Rollouts(bodies, scores, ring, steps, most, ground, near)
        self.forecaster: Forecaster | JointForecaster | Extrapolator
        if joint:
            self.forecaster = JointForecaster(other.body, other.score, ring, ground, steps)
        elif me.graph is not None and has_footwork(other.body):
            caution = strategy.style.caution
            self.forecaster = Forecaster(other.body, ring, ground, (near, steps), caution, random)
        else:
            self.forecaster = Extrapolator(other.body, steps)
        parts = (self.rollouts.parts[0], self.forecaster.parts)
        self._objective = build_objective(strategy, rules, ground, self._bodies, parts, tilts)
        self._touch = np.zeros(1, TOUCH)
        self._ledger = RolloutScores(me.body, me.graph, parts[0], steps, most)
        self.weigh(strategy.weights)
        self.steering: Sequence[float] = ()
        """Forward, left and crouch, while the footwork is not the planner's to choose."""

    @abstractmethod
    def shift(self, plans: Floats, begun: int, seconds: float) -> None:
        """Move plans on to the present, `seconds` later, in which the move `begun` has begun."""

    @abstractmethod
    def _guess(self, plan: Floats, seen: Observation, start: Start, forecast: Forecast) -> Floats:
        """Plans worth trying, beginning with the present `plan`."""

    @abstractmethod
    def _score(self, plans: Floats, own: Paths, other: Paths, odds: Floats, rows: slice) -> None:
        """Fill these rows of the ledger."""

    def _as_played(self, plans: Floats) -> Floats:
        return plans

    def weigh(self, weights: Mapping[str, float]) -> None:
        self._objective.weights[:] = [weights[name] for name in TERMS]
        self._own_weights = {name: w for name, w in weights.items() if w and name not in TERMS}

    def replan(
        self, seen: Observation, motor: Record, plan: Floats, intent: Intent | None
    ) -> tuple[Floats, dict[str, Any], int]:
        """A better plan than `plan`, if one is found; notes on why; and the rollouts spent."""
        me, ledger, space = seen.me, self._ledger, self.sampler.space
        start, forecast = Start(me.qpos.copy(), me.qvel.copy(), motor), self._foresee(seen, intent)
        done, allowed = 0, self.budget.rollouts - self.forecaster.rollouts
        ledger.own_terms = {name: np.zeros(allowed) for name in self._own_weights}

        def fitness(plans: Floats) -> Floats:
            nonlocal done
            plans = self._as_played(self._checked(plans, 2))
            if (rows := slice(done, done + len(plans))).stop > allowed:
                raise self._blame(f"asked for {rows.stop} evaluations, and its budget is {allowed}")
            if forecast.partner is None:
                (own,), theirs = self.rollouts.run([start], [plans]), forecast.paths
            else:
                partner, samples = forecast.partner
                samples = samples[np.arange(rows.start, rows.stop) % len(samples)]
                own, theirs = self.rollouts.run([start, partner], [plans, samples])
            self._score(plans, own, theirs, forecast.odds, rows)
            if self._own_weights and len(plans):
                likely = None if forecast.partner else int(forecast.odds.argmax())
                add_own_terms(self._own_weights, self._bodies, own, theirs, likely, ledger, rows)
            done = rows.stop
            return ledger.totals[rows] / self._strategy.planner.temperature

        guesses = self._guess(plan, seen, start, forecast)[:allowed].clip(space.low, space.high)
        best = self.sampler.search(fitness, guesses, allowed)
        spent = done + self.forecaster.rollouts
        if done and ledger.totals[:done].max() == -np.inf:
            return self.rest.copy(), {}, spent
        return self._checked(best, 1), ledger.notes(done) if done else {}, spent

    def _foresee(self, seen: Observation, intent: Intent | None) -> Forecast:
        """Bring the objective up to date, and forecast the opponent."""
        me, other, objective = seen.me, seen.opponent, self._objective
        seconds, rates = self.budget.ticks * TICK, me.rates[objective.free]
        drift(objective.mood[0], self._strategy.style, rates, seconds, self._random)
        crowd = [one for one in seen.fighters if one is not me and one is not other]
        objective.bystanders[:] = FAR_AWAY
        for row, one in enumerate(crowd):
            objective.bystanders[row] = one.position
        if isinstance(self.forecaster, JointForecaster):
            assert intent is not None
            return self.forecaster.overhear(other, intent)
        marks = np.array([me.place(part) for part in me.body.roles.critical.values()])
        return self.forecaster.read(other, me.qpos.copy(), marks - (0, 0, other.ground))

    def _apply(
        self, aims: Objective, heads: Floats, own: Paths, other: Paths, odds: Floats, rows: slice
    ) -> None:
        """Score by the built-in terms. `heads` are plans, of which the goal and footwork count."""
        ledger, paired = self._ledger, isinstance(self.forecaster, JointForecaster)
        out = (self._touch, ledger.hands[rows], ledger.terms[rows], ledger.totals[rows])
        score(aims, heads, own, other, odds, paired, *out)
        ledger.enter(rows, heads, own)

    def _checked(self, plans: Any, dimensions: int) -> Floats:
        """Kernels check no bounds, so what a sampler gives must be of the right shape."""
        space, array = self.sampler.space, np.asarray(plans)
        if array.ndim != dimensions or array.shape[-1] != len(space.low):
            wanted = f"({'n, ' * (dimensions - 1)}{len(space.low)})"
            raise self._blame(f"gave plans of shape {array.shape}, not {wanted}")
        if array.dtype.kind not in "iuf" or not np.isfinite(array).all():
            raise self._blame("gave a plan that is not finite numbers")
        return np.ascontiguousarray(np.minimum(np.maximum(array, space.low), space.high))

    def _blame(self, fault: str) -> InputError:
        return InputError(f"the sampler {self._strategy.sampler.kind!r} {fault}")

    def save(self) -> list[bytes]:
        return [self.sampler.save(), self._objective.mood.tobytes()]

    def restore(self, saved: list[bytes]) -> None:
        self.sampler.restore(saved[0])
        self._objective.mood[:] = np.frombuffer(saved[1], PREFERENCES)
