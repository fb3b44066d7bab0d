"""What every planner does: forecast the opponent, and let a sampler search through rollouts."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from leitai_agents.control.plans import PlanKind
from leitai_agents.physics.surface import Surface
from leitai_agents.planner.notes import RolloutScores
from leitai_agents.planner.objective.drift import Preferences, drift, wear_off
from leitai_agents.planner.objective.own_terms import FeatureReader
from leitai_agents.planner.objective.scoring import (
    CIRCLING,
    CROWD,
    FAR_AWAY,
    RANGE,
    ROPES,
    Encounter,
    build_objective,
    score,
)
from leitai_agents.planner.opponent.forecast import Forecaster, Intent, Partner
from leitai_agents.planner.opponent.joint import JointForecaster
from leitai_agents.planner.rollouts import Rollouts, Start
from leitai_agents.sampler.interface import SAMPLERS, Space
from leitai_agents.strategy.budget import budget
from leitai_agents.strategy.schema import Strategy
from leitai_agents.terms import TERMS, evaluate_term
from leitai_combat.arrays import Floats, Singles
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.jit.lanes import WIDTH
from leitai_combat.rules import Rules
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import TICK


class Contender(NamedTuple):
    body: Body
    plans: PlanKind | None
    """An opponent's are shown only in the joint mode."""


class Matchup(NamedTuple):
    """All that a planner is made for."""

    strategy: Strategy
    rules: Rules
    surface: Surface
    opponent: Contender
    random: np.random.Generator


class Planner(ABC):
    """Owns a sampler and its rollouts, for one kind of opponent. A subclass guesses plans."""

    def __init__(self, kind: PlanKind, matchup: Matchup, tilts: Floats) -> None:
        strategy, rules, surface, other, random = self._matchup = matchup
        self._kind, self._bodies, self._random = kind, (kind.spec.body, other.body), random
        self.budget = _, ticks, most = budget(strategy, rules)
        space = Space(low=kind.low, high=kind.high, discrete=kind.discrete, budget=most)
        self.sampler = SAMPLERS[strategy.sampler.kind](space, strategy.sampler, random)
        self.forecaster = forecaster = (
            JointForecaster(other.plans, surface, ticks) if other.plans else self._read_opponent()
        )
        touchable = rules.planning.joint or strategy.planner.contact
        partners = [forecaster.kind] if touchable and forecaster.kind else []
        self.rollouts = Rollouts([kind, *partners], surface, ticks, strategy.planner.step)
        own, *met = self.rollouts.paths
        self._encounter = Encounter(
            route=self.rollouts.controls[0].route,
            own=own,
            others=(*met, *forecaster.paths[len(met) :]),
            odds=forecaster.odds,
            together=bool(met),
            cover=forecaster.cover or own,
            wariness=strategy.style.wariness if forecaster.cover else 0.0,
        )
        first = kind.graph.moves[0]
        guard = kind.spec.body.guard if first.whole_body else first.poses[0]
        self._objective = build_objective(strategy, rules, surface, self._bodies, guard, tilts)
        self._features = FeatureReader(self._objective, self._encounter, self._bodies)
        self._wanted = Preferences(distance=strategy.style.distance)
        self._wear = np.zeros(len(tilts))
        self._scores = RolloutScores(kind, ticks, most)
        self.weigh(strategy.weights)

    @abstractmethod
    def _read_opponent(self) -> Forecaster:
        """A forecaster that sees only the opponent's body."""

    @abstractmethod
    def _guess(self, plan: Floats, seen: Observation, frame: int) -> Floats:
        """Plans worth trying, beginning with the present `plan`."""

    def _remember(self, seen: Observation, best: Floats) -> None:  # noqa: B027
        """Take note of the plan that was chosen, if that helps later guesses."""

    def _score(self) -> None:
        score(self._objective, self._encounter, self._wanted)

    def weigh(self, weights: Mapping[str, float]) -> None:
        self._weights = [weights[name] for name in TERMS]
        self._own_weights = {name: w for name, w in weights.items() if w and name not in TERMS}

    def replan(
        self,
        seen: Observation,
        control: Singles,
        frame: int,
        plan: Floats,
        steering: Sequence[float],
        intent: Intent | None,
    ) -> tuple[Floats, dict[str, Any], int]:
        """A better plan than `plan`, if one is found; notes on why; and the rollouts spent."""
        scores, space, start = (
            self._scores,
            self.sampler.space,
            Start(seen.me.qpos, seen.me.qvel, control),
        )
        self._update_objective(seen, frame, bool(steering))
        partner = self.forecaster.foresee(seen.me, seen.opponent, intent)
        done, allowed = 0, self.budget.rollouts - self.forecaster.rollouts
        scores.own_terms = {name: np.zeros(allowed) for name in self._own_weights}

        def fitness(plans: Floats) -> Floats:
            nonlocal done
            plans, first = self._checked(plans, 2), done
            if (end := first + len(plans)) > allowed:
                raise self._blame(f"asked for {end} evaluations, and its budget is {allowed}")
            self._kind.steer(plans, steering)
            for done in range(first, end, WIDTH):
                self._try(start, partner, plans[done - first :][:WIDTH], done)
            done = end
            return scores.totals[first:end] / self._matchup.strategy.planner.temperature

        guesses = self._guess(plan, seen, frame)[:allowed]  # NaN, if aimed at a diverged forecast
        best = self.sampler.search(
            fitness, np.fmin(np.fmax(guesses, space.low), space.high), allowed
        )
        spent = done + self.forecaster.rollouts
        if done and scores.totals[:done].max() == -np.inf:
            return self._kind.rest.copy(), {}, spent
        self._remember(seen, best := self._checked(best, 1))
        return best, scores.notes(done) if done else {}, spent

    def _update_objective(self, seen: Observation, frame: int, steered: bool) -> None:
        """While steered it has no say in where it goes, or it would lean to spoil each step."""
        me, objective, style = seen.me, self._objective, self._matchup.strategy.style
        self._wanted = drift(self._wanted, style, self.budget.period * TICK, self._random)
        move = int(self._kind.spec.graph.move[frame])
        wear_off(self._wear, move, self.budget.period * TICK)
        objective.novelty[:-1] = 1 - style.variety * self._wear
        objective.novelty[-1] = objective.novelty[move]
        objective.weights[:] = self._weights
        objective.stamina[:] = me.stamina, seen.opponent.stamina
        if steered:
            objective.weights[[RANGE, ROPES, CIRCLING, CROWD]] = 0
        objective.bystanders[:] = FAR_AWAY
        crowd = (one for one in seen.fighters if one is not me and one is not seen.opponent)
        for row, one in enumerate(crowd):
            objective.bystanders[row] = one.position

    def _try(self, start: Start, partner: Partner | None, plans: Floats, first: int) -> None:
        """Roll out and score one pack of plans, as the rows from `first` on."""
        scores, rows = self._scores, slice(first, first + len(plans))
        if partner and self._encounter.together:
            theirs = partner.plans.take(range(rows.start, rows.stop), axis=0, mode="wrap")
            self.rollouts.run([start, partner.start], [plans, theirs])
        else:
            self.rollouts.run([start], [plans])
        self._score()
        scores.enter(rows, self._objective, self._encounter)
        if self._own_weights:
            features = self._features.read(scores.terms[rows])
            for name, weight in self._own_weights.items():
                scores.own_terms[name][rows] = values = weight * evaluate_term(name, features)
                scores.totals[rows] += values

    def _checked(self, plans: Any, dimensions: int) -> Floats:
        """Kernels check no bounds, so what a sampler gives must be of the right shape."""
        space, array = self.sampler.space, np.asarray(plans)
        if array.ndim != dimensions or array.shape[-1] != len(space.low):
            wanted = f"({'n, ' * (dimensions - 1)}{len(space.low)})"
            raise self._blame(f"gave plans of shape {array.shape}, not {wanted}")
        if array.dtype.kind not in "iuf" or not np.isfinite(array).all():
            raise self._blame("gave a plan that is not finite numbers")
        held: Floats = np.minimum(np.maximum(array, space.low), space.high)
        return held

    def _blame(self, fault: str) -> InputError:
        return InputError(f"the sampler {self._matchup.strategy.sampler.kind!r} {fault}")

    def save(self) -> list[bytes]:
        return [
            self.sampler.save(),
            np.r_[self._wanted, self._wear].tobytes(),
            self.forecaster.memory.tobytes(),
        ]

    def restore(self, saved: list[bytes]) -> None:
        self.sampler.restore(saved[0])
        distance, circling, *self._wear[:] = np.frombuffer(saved[1]).tolist()
        self._wanted = Preferences(distance=distance, circling=circling)
        self.forecaster.memory.flat[:] = np.frombuffer(saved[2])
