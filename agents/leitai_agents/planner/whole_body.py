"""The published planner: the sampler drives every joint, with no footwork, graph or template."""

import numpy as np

from leitai_agents.graphs.player import NONE
from leitai_agents.planner.forecast import Forecast
from leitai_agents.planner.objective import BALANCE
from leitai_agents.planner.plan import GOAL, RESIDUAL
from leitai_agents.planner.poise import Poise
from leitai_agents.planner.rollouts import Paths, Start
from leitai_agents.planner.search import Contender, Planner
from leitai_agents.planner.splines import (
    INTERVAL,
    knots_of,
    ready_pose,
    shift_knots,
    spline_bounds,
)
from leitai_agents.strategy import Strategy
from leitai_combat.body import Body
from leitai_combat.compiled import Bools, Floats
from leitai_combat.ground import Ground
from leitai_combat.observation import Observation
from leitai_combat.rules import Rules

GUESSES = 0.5
"""The share of a replan that tries the present plan with one group of joints drawn afresh."""


class WholeBodyPlanner(Planner):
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
        self._poise, self._groups = Poise(body, ground.terrain), _groups(body)
        self._heads = np.zeros((self.budget.rollouts, RESIDUAL))
        self._heads[:, GOAL] = NONE

    def shift(self, plans: Floats, begun: int, seconds: float) -> None:
        shift_knots(plans, self._body, seconds)

    def _score(self, plans: Floats, own: Paths, other: Paths, odds: Floats, rows: slice) -> None:
        """With no tracker to keep the fighter up, `balance` is the whole of that task."""
        ledger = self._ledger
        self._apply(self._objective, self._heads[rows], own, other, odds, rows)
        balance = self._objective.weights[BALANCE] * self._poise.score(own, other.qpos[0, 0])
        ledger.totals[rows] += balance - ledger.terms[rows, BALANCE]
        ledger.terms[rows, BALANCE] = balance

    def _guess(self, plan: Floats, seen: Observation, start: Start, forecast: Forecast) -> Floats:
        """The present plan, the ready pose, and the first with a limb redrawn or brought home."""
        random, space, groups = self._random, self.sampler.space, self._groups
        count = round(GUESSES * self.budget.rollouts)
        guesses = knots_of(np.tile(plan, (2 + count, 1)), self._body)
        guesses[1] = knots_of(self.rest, self._body)
        tries, width = guesses[2:], knots_of(space.high - space.low, self._body)
        chosen = groups[random.integers(len(groups), size=count)][:, None]
        size = 0.3 * 10 ** random.uniform(-1.2, 0, (count, 1, 1))
        noise = random.standard_normal(tries.shape)
        held = random.random((count, 1, 1)) < 0.3
        noise = np.where(held, noise[:, :1], noise)
        homing = random.random((count, 1, 1)) ** 3
        tries += chosen * (size * width * noise - homing * tries)
        tries[..., INTERVAL] = guesses[0, :, INTERVAL]
        return guesses.reshape(len(guesses), -1)


def _groups(body: Body) -> Bools:
    """(groups, 1 + joints): each leg, both legs, each arm, and each arm with the trunk."""
    legs = [body.indices(leg.joints) for leg in body.roles.legs]
    reaches = [body.moving(hand) for hand in body.hands]
    arms = [np.setdiff1d(reach, body.trunk) for reach in reaches]
    groups = (*legs, body.legs, body.legs, body.upper, *arms, *reaches)
    return np.array([np.isin(np.arange(-1, len(body.joints)), group) for group in groups])
