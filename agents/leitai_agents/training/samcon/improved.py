"""Improved SAMCON (Liu, Yin and Guo 2015): each fragment adapts its sampling distribution.

SAMCON runs over a window of the walk, generation after generation. Samples are ranked by how deep
their descendants survive, then by cost, and the distributions move towards the best as in CMA-ES.
The window slides past the fragments that have settled.
"""

from dataclasses import dataclass

import numpy as np

from leitai_agents.graphs.graph import Feedback
from leitai_agents.training.samcon.cost import Cost
from leitai_agents.training.samcon.fragments import Walk
from leitai_agents.training.samcon.search import (
    SearchBudget,
    Stage,
    search,
    survived,
    winning_path,
)
from leitai_agents.training.samcon.simulation import Simulator
from leitai_agents.training.samcon.starts import on_reference
from leitai_combat.arrays import Floats, Ints, Record

BUDGET = SearchBudget(samples=96, kept=12, limit=80)
ELITE = 16
SIGMA = 0.07
"""Radians."""
WINDOW = 12
LOOK_AHEAD = 7
"""A fragment is good once a path from it survives this many more."""
GENERATIONS = (3, 6)
"""The fewest that a fragment gets, and the most."""
_LEARNING_RATE = 0.2  # of the covariance


@dataclass
class Distribution:
    mean: Floats
    covariance: Floats
    generations: int = 0

    def draw(self, count: int, random: np.random.Generator) -> Floats:
        return random.multivariate_normal(self.mean, self.covariance, count, method="cholesky")

    def adapt(self, ranked: Floats) -> None:
        """The weighted mean and the rank-mu covariance update of CMA-ES."""
        weights = np.log(len(ranked) + 0.5) - np.log(np.arange(1, len(ranked) + 1))
        weights, steps = weights / weights.sum(), ranked - self.mean
        self.mean = self.mean + weights @ steps
        self.covariance += _LEARNING_RATE * ((weights * steps.T) @ steps - self.covariance)
        self.generations += 1


def open_loop(simulator: Simulator, cost: Cost, random: np.random.Generator) -> Feedback:
    """A policy of offsets alone. Where a fragment is played several times, they are averaged.

    Fragments that do not settle get none: contortions that merely put off a fall are a worse start
    for guided SAMCON than the reference is.
    """
    fragments, acting = simulator.fragments, simulator.acting
    policy = fragments.no_policy()
    simulator.use(policy)
    totals, counts = np.zeros_like(policy.offsets), np.zeros((len(fragments), 1))
    for walk in fragments.cover(random, 1):
        while walk:
            found = reconstruct(simulator, cost, walk, random)
            for fragment, offsets in zip(walk, found, strict=False):
                totals[fragment, acting] += offsets
                counts[fragment] += 1
            walk = walk[len(found) + LOOK_AHEAD :]
    return policy._replace(offsets=totals / np.maximum(counts, 1))


def reconstruct(
    simulator: Simulator, cost: Cost, walk: Walk, random: np.random.Generator
) -> list[Floats]:
    """The mean offsets of the acting joints along `walk`, for as far as it is followed well."""
    acting = simulator.acting
    spreads = [Distribution(np.zeros(len(acting)), SIGMA**2 * np.eye(len(acting))) for _ in walk]
    start, settled = on_reference(simulator, walk[0]), 0

    def draw(position: int, samples: Record) -> None:
        samples["noise"][:, acting] = spreads[settled + position].draw(len(samples), random)

    while settled < len(walk) and spreads[settled].generations < GENERATIONS[1]:
        stages = search(simulator, cost, walk[settled:][:WINDOW], start, draw, BUDGET)
        for spread, stage, ranks in zip(spreads[settled:], stages, _rank(stages), strict=False):
            spread.adapt(stage.samples["noise"][ranks[:ELITE]][:, acting])
        depth = survived(stages)
        good = depth if settled + depth == len(walk) else max(depth - LOOK_AHEAD, 0)
        for stage, winner in zip(stages[:good], winning_path(stages), strict=False):
            if spreads[settled].generations < GENERATIONS[0]:
                break
            start, settled = stage.samples[[winner]], settled + 1
    return [spread.mean for spread in spreads[:settled]]


def _rank(stages: list[Stage]) -> list[Ints]:
    """Each stage's samples, by the depth of their descendants and then by the best one's cost."""
    depths = [np.where(stage.fallen, at - 1, at) for at, stage in enumerate(stages)]
    totals = [stage.totals.copy() for stage in stages]
    for at in range(len(stages) - 1, 0, -1):
        # Worst first, so that each parent is left with its best child.
        for child in np.lexsort((totals[at], -depths[at]))[::-1]:
            parent = stages[at].parents[child]
            depths[at - 1][parent], totals[at - 1][parent] = depths[at][child], totals[at][child]
    return [np.lexsort((total, -depth)) for total, depth in zip(totals, depths, strict=True)]
