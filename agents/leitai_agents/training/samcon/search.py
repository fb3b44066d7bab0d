"""SAMCON (Liu, Yin, van de Panne, Shao and Xu 2010): sampling-based control along a walk.

For each fragment, start from the kept end states, add sampled offsets to the targets, simulate, and
keep a few end states that are cheap but not all alike. The winning path is traced back at the end.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from leitai_agents.training.samcon.cost import ACTION, Cost, describe
from leitai_agents.training.samcon.fragments import Walk
from leitai_agents.training.samcon.simulation import Simulator
from leitai_combat.arrays import Bools, Floats, Ints, Record

Draw: TypeAlias = Callable[[int, Record], None]
"""Sets the `noise` and the pushes of the samples that are about to play a position of the walk."""

DISCARDED = 0.4
"""The dearest share of a fragment's samples, from which none is kept."""


class Stage(NamedTuple):
    """All samples of one fragment of a walk, at its end."""

    fragment: int
    parents: Ints
    """Indices into the stage before, or into the starts."""
    samples: Record
    before: Floats
    """Each sample's description at the fragment's start."""
    after: Floats
    fallen: Bools
    totals: Floats
    """The cost of each sample's whole path."""
    failed: bool


class SearchBudget(NamedTuple):
    samples: int
    """For each fragment."""
    kept: int
    limit: float
    """The search has failed where even the best sample costs more."""


def search(
    simulator: Simulator, cost: Cost, walk: Walk, starts: Record, draw: Draw, budget: SearchBudget
) -> list[Stage]:
    """A stage for each fragment of `walk`, or up to and including the one at which it fails."""
    stages: list[Stage] = []
    ends, kept = starts, np.arange(len(starts))
    descriptions, totals = describe(starts, starts), np.zeros(len(starts))
    for position, fragment in enumerate(walk):
        parents = np.resize(kept, budget.samples)
        samples = ends.take(parents)
        draw(position, samples)
        simulator.play(samples, fragment)
        before, descriptions = descriptions[parents], describe(ends.take(parents), samples)
        size = np.square(samples["correction"] / ACTION).sum(axis=1)
        costs, fallen = cost(fragment, descriptions) + size, cost.fallen(fragment, samples)
        ends, totals = samples, totals[parents] + costs
        failed = not (costs[~fallen] < budget.limit).any()
        stages.append(
            Stage(
                fragment=fragment,
                parents=parents,
                samples=ends,
                before=before,
                after=descriptions,
                fallen=fallen,
                totals=totals,
                failed=failed,
            )
        )
        if failed:
            break
        kept = _select(costs, fallen, budget.kept)
    return stages


def survived(stages: list[Stage]) -> int:
    """How many fragments some sample got through."""
    return len(stages) - stages[-1].failed


def winning_path(stages: list[Stage]) -> list[int]:
    """The sample of each stage that lies on the path of least total cost."""
    path = [int(np.where(stages[-1].fallen, np.inf, stages[-1].totals).argmin())]
    for stage in stages[:0:-1]:
        path.append(int(stage.parents[path[-1]]))
    return path[::-1]


def _select(costs: Floats, fallen: Bools, keep: int) -> Ints:
    """Spread `keep` choices over the ranks that are not discarded, densest among the cheapest."""
    standing = np.flatnonzero(~fallen)
    ranked = standing[np.argsort(costs[standing], kind="stable")]
    ranked = ranked[: round((1 - DISCARDED) * len(costs))]
    order = np.arange(min(keep, len(ranked)))
    chosen: Ints = ranked[order + ((len(ranked) - len(order)) * (order / keep) ** 6).astype(int)]
    return chosen
