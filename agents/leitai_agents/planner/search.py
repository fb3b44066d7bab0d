"""One fighter's planner: forecast the opponent, guess, and let the sampler search."""

import math
from typing import Any

import msgspec
import numpy as np

from leitai_agents.planner import objective as terms
from leitai_agents.planner import plan as plans
from leitai_agents.planner.budget import budget
from leitai_agents.planner.forecast import Forecaster, Intent
from leitai_agents.planner.guesses import guess_defences, guess_steps, guess_strikes
from leitai_agents.planner.memory import Memory
from leitai_agents.planner.moves import READY, repertoire
from leitai_agents.planner.principles import Principle
from leitai_agents.planner.rehearsal import rehearse
from leitai_agents.planner.rollouts import Paths, Rollouts, Start
from leitai_agents.planner.touches import TOUCH
from leitai_agents.sampler.smc import KdSampler
from leitai_agents.strategy import Strategy
from leitai_combat.body import Body
from leitai_combat.compiled import Floats, Record
from leitai_combat.observation import Fighter
from leitai_combat.rules import Rules
from leitai_combat.scene import TICK

_MOOD_SECONDS = 1.5  # the mean time between changes of range and side
_RECOVERY_SECONDS = 1.5
_HEAD_PARTS = ("head", "neck")


class Planner:
    """Owns a sampler, a planning model and a random stream, and shares none of them."""

    def __init__(
        self, strategy: Strategy, rules: Rules, body: Body, other: Body, random: np.random.Generator
    ) -> None:
        self._strategy, self._random = strategy, random
        self._joint = rules.planning.joint
        self.budget = _, steps, most = budget(strategy, rules)
        self._moves, self._rehearsal = repertoire(body), rehearse(body)
        low, high, inherited = plans.bounds(self._moves)
        self.sampler = KdSampler(low, high, most, strategy.sampler, random, inherited)
        self._memory = Memory(2 * len(self._moves.freedom) + 1, len(low))
        bodies = [body, other] if self._joint else [body]
        self.rollouts = Rollouts(bodies, rules.ring_size, steps, most)
        self.forecaster = Forecaster(other, rules.ring_size, steps, strategy.style.caution, random)

        style, points = strategy.style, rules.hits.points
        worth = [
            points[part]
            / (max(points.values()) or 1)
            * (style.head if part in _HEAD_PARTS else style.body)
            for part in other.roles.critical
        ]
        self._objective = terms.Objective(
            np.array([getattr(strategy.weights, name) for name in terms.TERMS]),
            Principle(**msgspec.structs.asdict(strategy.attack)),
            Principle(**msgspec.structs.asdict(strategy.defence)),
            self.rollouts.parts[0],
            self.forecaster.rollouts.parts[0],
            np.array(worth),
            self._moves.keys.free,
            body.guard,
            body.roles.stance.height,
            rules.ring_size / 2,
            np.array([(style.distance, 0.0, 0.0)], terms.MOOD),
        )
        self._touch = np.zeros(1, TOUCH)
        self._hands = np.zeros((most, len(body.roles.strikers)), terms.HAND)
        self._terms, self._totals = np.zeros((most, len(terms.TERMS))), np.zeros(most)
        self._marks = np.zeros((len(self._objective.own.radius), 3))  # where our parts are

    def carry(self, seconds: float) -> None:
        """Shift every held sample on in time."""
        points, log_fitness = self.sampler.samples
        plans.shift(self._moves.keys, points, seconds)
        self.sampler.carry(points, log_fitness)

    def replan(
        self, me: Fighter, motor: Record, plan: Floats, other: Fighter, intent: Intent | None
    ) -> tuple[Floats, dict[str, Any]]:
        """A better plan than `plan`, if one is found, and notes on why it was chosen."""
        self._change_mood(me)
        start = Start(me.qpos.copy(), me.qvel.copy(), motor)
        their_start, their_plans, odds, likely = (
            self.forecaster.read(other, start.qpos, self._marks)
            if intent is None
            else self.forecaster.overhear(other, intent)
        )
        done = 0

        def evaluate(candidates: Floats) -> Floats:
            nonlocal done
            rows = slice(done, done + len(candidates))
            if intent is None:
                (own,), theirs = self.rollouts.run([start], [candidates]), likely
            else:
                partners = their_plans[np.arange(rows.start, rows.stop) % len(their_plans)]
                own, theirs = self.rollouts.run([start, their_start], [candidates, partners])
            if done == 0:
                self._marks = own.centres[0, self.budget.ticks].copy()
            scores = (self._touch, self._hands[rows], self._terms[rows], self._totals[rows])
            terms.score(self._objective, candidates, own, theirs, odds, self._joint, *scores)
            done = rows.stop
            return self._totals[rows] / self._strategy.planner.temperature

        free = self._moves.keys.free
        situation = np.concatenate(
            [me.angles[free], other.angles[free], [4 * me.distance_to(other)]]
        )
        guesses = self._guess(plan, start, their_start, likely, situation)
        best, log_fitness = self.sampler.search(
            evaluate, guesses, self.budget.rollouts - len(likely.valid)
        )
        if log_fitness == -math.inf:
            return plans.ready(self._moves), {"move": self._moves.names[READY]}
        if plans.move_of(best) != READY and best[plans.CLOCK] < 0.1:
            self._memory.remember(situation, best)
        row = int(self._totals[:done].argmax())
        return best, {
            "move": self._moves.names[plans.move_of(best)],
            "modes": ["attack" if on else "defence" for on in self._hands["attacking"][row]],
            "terms": dict(zip(terms.TERMS, self._terms[row].round(3).tolist(), strict=True)),
        }

    def _change_mood(self, me: Fighter) -> None:
        """Tire with hard work, and now and then take up another range and another side."""
        mood, style, seconds = (
            self._objective.mood[0],
            self._strategy.style,
            self.budget.ticks * TICK,
        )
        rates = me.rates[self._moves.keys.free] / 10
        mood["fatigue"] += (
            (style.tiring * (rates @ rates) - mood["fatigue"]) * seconds / _RECOVERY_SECONDS
        )
        if self._random.random() < seconds / _MOOD_SECONDS:
            mood["distance"] = style.distance + style.sway * self._random.uniform(-1, 1)
            mood["circling"] = style.circling * self._random.integers(-1, 2)

    def _guess(
        self, plan: Floats, me: Start, other: Start, likely: Paths, situation: Floats
    ) -> Floats:
        """The present plan, the guard standing and stepping, templates, and remembered plans."""
        wish, mood = self._strategy.planner, self._objective.mood[0]
        strikes, defences, memories = (
            round(share * self.budget.rollouts)
            for share in (wish.strikes, wish.defences, wish.memories)
        )
        guesses = np.empty((3 + defences + strikes, len(plan)))
        guesses[0], guesses[1] = plan, plans.ready(self._moves)
        gap = math.dist(me.qpos[:2], other.qpos[:2]) - mood["distance"]
        guess_steps(self._rehearsal, 3 * gap, mood["circling"], guesses[2])
        scene, marks = (self._moves.keys, self._rehearsal, me.qpos, other.qpos), likely.centres[0]
        guess_defences(
            *scene, self._objective.other, marks, self._random, guesses[3 : 3 + defences]
        )
        guess_strikes(*scene, marks, self._random, guesses[3 + defences :])
        return np.concatenate([guesses, self._memory.recall(situation, memories)])

    def save(self) -> list[bytes]:
        arrays = (*self.sampler.samples, self._memory.rows, self._objective.mood, self._marks)
        counters = msgspec.json.encode([self._memory.written, self._random.bit_generator.state])
        return [counters, *(array.tobytes() for array in arrays)]

    def restore(self, saved: list[bytes]) -> None:
        counters, points, log_fitness, rows, mood, marks = saved
        self._memory.written, self._random.bit_generator.state = msgspec.json.decode(counters)
        size = len(plans.ready(self._moves))
        self.sampler.carry(np.frombuffer(points).reshape(-1, size), np.frombuffer(log_fitness))
        self._memory.rows.flat, self._marks.flat = np.frombuffer(rows), np.frombuffer(marks)
        self._objective.mood[:] = np.frombuffer(mood, terms.MOOD)
