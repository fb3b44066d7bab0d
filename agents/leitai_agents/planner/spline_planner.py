"""The published planner: the sampler drives every joint, with no footwork, graph or template."""

import numpy as np

from leitai_agents.control.move_plans import GOAL, RESIDUAL
from leitai_agents.control.spline_plans import (
    knots_of,
    ready_pose,
    shift_knots,
    spline_bounds,
)
from leitai_agents.graphs.player import NONE
from leitai_agents.planner.objective.balance import BalanceTerms
from leitai_agents.planner.objective.scoring import BALANCE, RANGE
from leitai_agents.planner.opponent.forecast import Forecast
from leitai_agents.planner.rollouts import Paths, Start
from leitai_agents.planner.search import Contender, Planner
from leitai_agents.strategy.schema import Strategy
from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import Body
from leitai_combat.rules import Rules
from leitai_combat.world.ground import Ground
from leitai_combat.world.observation import Observation

NUDGES = 0.35
"""The share of a replan that tries the present plan with noise on one group of joints."""
FLINGS = 0.3
"""The share that tries it with one arm drawn uniformly at one knot, and the trunk half as far."""


class SplinePlanner(Planner):
    """Its plans are laid out as `splines.py` says."""

    def __init__(
        self,
        strategy: Strategy,
        rules: Rules,
        ground: Ground,
        pair: tuple[Contender, Contender],
        random: np.random.Generator,
    ) -> None:
        self._body = body = pair[0].body
        shape = (body, strategy.planner.knots, strategy.planner.horizon)
        self.rest, (low, high) = ready_pose(*shape), spline_bounds(*shape)
        box = (low, high, np.zeros(len(low), np.bool_))
        super().__init__(strategy, rules, ground, pair, random, box, np.zeros(0))
        self._poise = BalanceTerms(body, ground.terrain)
        legs = [body.indices(leg.joints) for leg in body.roles.legs]
        arms = [np.setdiff1d(body.moving(hand), body.trunk) for hand in body.hands]
        self._groups = _masks(body, *legs, body.legs, body.legs, body.upper, body.upper, *arms)
        self._flung = _masks(body, *arms) + _masks(body, body.trunk) / 2
        self._heads = np.zeros((self.budget.rollouts, RESIDUAL))
        self._heads[:, GOAL] = NONE

    def shift(self, plans: Floats, begun: int, seconds: float) -> None:
        shift_knots(plans, self._body, seconds)

    def _score(self, plans: Floats, own: Paths, other: Paths, odds: Floats, rows: slice) -> None:
        """With no tracker to keep the fighter up, `balance` is the whole of that task."""
        ledger = self._ledger
        self._apply(self._objective, self._heads[rows], own, other, odds, rows)
        opponent, distance = other.qpos[0, 0], self._objective.mood[0]["distance"]
        for term, values in (
            (BALANCE, self._poise.balance(own, opponent)),
            (RANGE, self._poise.range(own, opponent, distance)),
        ):
            weighted = self._objective.weights[term] * values
            ledger.totals[rows] += weighted - ledger.terms[rows, term]
            ledger.terms[rows, term] = weighted

    def _guess(self, plan: Floats, seen: Observation, start: Start, forecast: Forecast) -> Floats:
        """The present plan, the ready pose, and the first changed in one limb at a time.

        Noise on all joints at once is too much for the legs, or too little for an arm.
        """
        present, rest = (knots_of(one, self._body) for one in (plan, self.rest))
        nudges, flings = (round(share * self.budget.rollouts) for share in (NUDGES, FLINGS))
        tries = [present, rest, *self._nudge(present, nudges), *self._fling(present, flings)]
        return np.array(tries).reshape(-1, len(plan))

    def _nudge(self, knots: Floats, count: int) -> Floats:
        """Noise of any size, which some hold through all knots, and a pull towards the stance."""
        random, space = self._random, self.sampler.space
        chosen = self._groups[random.integers(len(self._groups), size=count)][:, None]
        size = 0.2 * 10 ** random.uniform(-1, 0, (count, 1, 1))
        noise = random.standard_normal((count, *knots.shape))
        noise = np.where(random.random((count, 1, 1)) < 0.3, noise[:, :1], noise)
        homing, width = (
            random.random((count, 1, 1)) ** 3,
            knots_of(space.high - space.low, self._body),
        )
        nudged: Floats = knots + chosen * (size * width * noise - homing * knots)
        return nudged

    def _fling(self, knots: Floats, count: int) -> Floats:
        random, space = self._random, self.sampler.space
        low, high = (knots_of(corner, self._body)[0] for corner in (space.low, space.high))
        share = self._flung[random.integers(len(self._flung), size=count)]
        flung, at = np.tile(knots, (count, 1, 1)), (range(count), random.integers(2, size=count))
        flung[at] += share * (random.uniform(low, high, share.shape) - flung[at])
        return flung


def _masks(body: Body, *groups: Ints) -> Floats:
    """(groups, 1 + joints): ones at each group's place in a knot."""
    return np.array([np.isin(np.arange(-1, len(body.joints)), group) for group in groups], float)
