"""The published planner: the sampler drives every joint, with no footwork, graph or template."""

import numpy as np

from leitai_agents.control.spline_plans import SplinePlans
from leitai_agents.planner.objective.balance import score_stance
from leitai_agents.planner.opponent.extrapolation import Extrapolator
from leitai_agents.planner.opponent.forecast import Forecaster
from leitai_agents.planner.search import Matchup, Planner
from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import Body
from leitai_combat.world.observation import Observation

NUDGES = 0.35
"""The share of a replan that tries the present plan with noise on one group of joints."""
FLINGS = 0.3
"""The share that tries it with one arm drawn uniformly at one knot, and the trunk half as far."""


class SplinePlanner(Planner):
    def __init__(self, kind: SplinePlans, matchup: Matchup) -> None:
        super().__init__(kind, matchup, np.zeros(0))
        body, self._knots_of = kind.spec.body, kind.knots_of
        self._held = np.setdiff1d(np.arange(len(body.joints)), self._objective.free)
        self._yaw = np.radians(body.roles.stance.yaw)
        legs = [body.indices(leg.joints) for leg in body.roles.legs]
        arms = [np.setdiff1d(body.moving(hand), body.trunk) for hand in body.hands]
        self._groups = _masks(body, *legs, body.legs, body.legs, body.upper, body.upper, *arms)
        self._flung = _masks(body, *arms) + _masks(body, body.trunk) / 2

    def _read_opponent(self) -> Forecaster:
        return Extrapolator(self._matchup.opponent.body, self.budget.horizon)

    def _score(self) -> None:
        """With no tracker to keep the fighter up, `balance` is the whole of that task."""
        super()._score()
        score_stance(self._objective, self._encounter, self._held, self._yaw, self._wanted.distance)

    def _guess(self, plan: Floats, seen: Observation, frame: int) -> Floats:
        """The present plan, the ready pose, and the first changed in one limb at a time.

        Noise on all joints at once is too much for the legs, or too little for an arm.
        """
        present, rest = map(self._knots_of, (plan, self._kind.rest))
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
            self._knots_of(space.high - space.low),
        )
        nudged: Floats = knots + chosen * (size * width * noise - homing * knots)
        return nudged

    def _fling(self, knots: Floats, count: int) -> Floats:
        random, space = self._random, self.sampler.space
        low, high = (self._knots_of(corner)[0] for corner in (space.low, space.high))
        share = self._flung[random.integers(len(self._flung), size=count)]
        flung, at = np.tile(knots, (count, 1, 1)), (range(count), random.integers(2, size=count))
        flung[at] += share * (random.uniform(low, high, share.shape) - flung[at])
        return flung


def _masks(body: Body, *groups: Ints) -> Floats:
    """(groups, 1 + joints): ones at each group's place in a knot."""
    return np.array([np.isin(np.arange(-1, len(body.joints)), group) for group in groups], float)
