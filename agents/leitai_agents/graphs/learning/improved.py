"""Improved SAMCON (Liu, Yin and Guo 2015): each fragment adapts its sampling distribution.

SAMCON runs over a window of the walk, generation after generation. Samples are ranked by how deep
their descendants survive, then by cost, and the distributions move towards the best as in CMA-ES.
The window slides past the fragments that have settled.
"""

from dataclasses import dataclass

import numpy as np

from leitai_agents.graphs.feedback import FEATURES
from leitai_agents.graphs.graph import Feedback
from leitai_agents.graphs.learning.cost import Cost
from leitai_agents.graphs.learning.fragments import Walk
from leitai_agents.graphs.learning.samcon import (
    Stage,
    search,
    survived,
    winning_path,
)
from leitai_agents.graphs.learning.simulation import Simulator
from leitai_combat.compiled import Floats, Ints, Record

SAMPLES, KEPT, ELITE = 96, 12, 16
SIGMA = 0.07
"""Radians."""
WINDOW = 12
LOOK_AHEAD = 7
"""A fragment is good once a path from it survives this many more."""
GENERATIONS = (3, 10)
"""The fewest that a fragment gets, and the most before the window is moved back."""
RETRIES = 3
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
    """A policy of offsets alone. Where a fragment is played several times, they are averaged."""
    fragments, acting = simulator.fragments, simulator.acting
    shape = (len(fragments), len(simulator.body.joints))
    policy = Feedback(np.zeros((*shape, FEATURES)), np.zeros((shape[0], FEATURES)), np.zeros(shape))
    simulator.use(policy)
    totals, counts = np.zeros(shape), np.zeros((shape[0], 1))
    for walk in fragments.cover(random, 1):
        for fragment, offsets in zip(
            walk, reconstruct(simulator, cost, walk, random), strict=False
        ):
            totals[fragment, acting] += offsets
            counts[fragment] += 1
    return policy._replace(offsets=totals / np.maximum(counts, 1))


def reconstruct(
    simulator: Simulator, cost: Cost, walk: Walk, random: np.random.Generator
) -> list[Floats]:
    """The mean offsets of the acting joints along `walk`, for as far as it can be followed."""
    acting = simulator.acting
    wide = SIGMA**2 * np.eye(len(acting))
    spreads = [Distribution(np.zeros(len(acting)), wide.copy()) for _ in walk]
    first = simulator.fragments.all[walk[0]].reference[:1]
    # Where each settled fragment begins, and last of all where the window does.
    starts = [simulator.samples(first, np.zeros((1, simulator.model.nv)))]
    simulator.cue(starts[0], walk[0])
    retries = RETRIES

    def draw(position: int, samples: Record) -> None:
        spread = spreads[len(starts) - 1 + position]
        samples["noise"][:, acting] = spread.draw(len(samples), random)

    while (settled := len(starts) - 1) < len(walk):
        if spreads[settled].generations >= GENERATIONS[1]:
            if not retries:
                break
            retries -= 1
            del starts[max(settled - LOOK_AHEAD, 0) + 1 :]
            for spread in spreads[len(starts) - 1 :]:
                spread.covariance, spread.generations = wide.copy(), 0
            continue
        stages = search(simulator, cost, walk[settled:][:WINDOW], starts[-1], draw, SAMPLES, KEPT)
        for spread, stage, ranks in zip(spreads[settled:], stages, _rank(stages), strict=False):
            spread.adapt(stage.samples["noise"][ranks[:ELITE]][:, acting])
        depth = survived(stages)
        good = depth if settled + depth == len(walk) else max(depth - LOOK_AHEAD, 0)
        for stage, winner in zip(stages[:good], winning_path(stages), strict=False):
            if spreads[len(starts) - 1].generations < GENERATIONS[0]:
                break
            starts.append(stage.samples[[winner]])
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
