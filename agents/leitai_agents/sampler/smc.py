"""Sequential Monte Carlo over a kd-tree forest: follows the peaks of a fitness that moves."""

import math
from collections.abc import Callable
from typing import Annotated

import numpy as np
from msgspec import Meta

from leitai_agents.sampler.kdtree import (
    MASTER,
    NONE,
    Forest,
    descend,
    empty_forest,
    insert,
    locate,
    prune,
    reweigh,
)
from leitai_combat.compiled import Bools, Floats, Ints, kernel
from leitai_combat.settings import Settings

MIN_SPREAD = 1e-4

_Share = Annotated[float, Meta(ge=0, le=1)]


class SamplerSettings(Settings, frozen=True):
    trees: Annotated[int, Meta(ge=1, le=32)] = 4
    keep: Annotated[int, Meta(ge=1, le=1000)] = 8
    """Samples carried from one search to the next."""
    spread: Annotated[float, Meta(gt=0, le=2)] = 0.15
    """A mutation's standard deviation, as a share of the cell's width."""
    volume_power: Annotated[float, Meta(ge=0, le=2)] = 1.0
    uniform: _Share = 0.0
    """The share of each search that is drawn uniformly from the box."""
    greedy: _Share = 0.25
    """The share of each search, at its end, that mutates only the best sample."""
    greedy_spread: Annotated[float, Meta(gt=0, le=1)] = 0.05
    """The cap on a greedy mutation's standard deviation, as a share of the box's width."""
    batch: Annotated[int, Meta(ge=1, le=1000)] = 16
    """Samples evaluated together before the trees learn from them."""


class KdSampler:
    """Maximises a fitness over the box from `low` to `high`, again and again as it changes.

    Mutation leaves the `inherited` coordinates alone, which suits discrete choices.
    """

    def __init__(
        self,
        low: Floats,
        high: Floats,
        capacity: int,
        settings: SamplerSettings,
        random: np.random.Generator,
        inherited: Bools | None = None,
    ) -> None:
        self._low, self._size = low, high - low
        self._settings, self._random = settings, random
        self._mutable = np.ones(len(low), dtype=np.bool_) if inherited is None else ~inherited
        self._capacity = capacity
        room = capacity + settings.keep
        self._forest = empty_forest(settings.trees, room, len(low), settings.volume_power)
        self._count = 0

    @property
    def samples(self) -> tuple[Floats, Floats]:
        """The points held between searches and their last log fitness, the fittest first."""
        order = np.argsort(-self._forest.log_fitness[: self._count], kind="stable")
        return self._low + self._size * self._forest.points[order], self._forest.log_fitness[order]

    def carry(self, points: Floats, log_fitness: Floats) -> None:
        """Replace the held samples, for instance by their time-shifted selves."""
        self._count = len(points)
        self._forest.points[: self._count] = self._to_unit(points)
        self._forest.log_fitness[: self._count] = log_fitness

    def save(self) -> bytes:
        """The held samples exactly, which `samples` and `carry` would round and reorder."""
        forest, count = self._forest, self._count
        return np.column_stack([forest.points[:count], forest.log_fitness[:count]]).tobytes()

    def restore(self, saved: bytes) -> None:
        rows = np.frombuffer(saved).reshape(-1, len(self._low) + 1)
        self._count = count = len(rows)
        self._forest.points[:count], self._forest.log_fitness[:count] = rows[:, :-1], rows[:, -1]

    def search(
        self, log_fitness: Callable[[Floats], Floats], guesses: Floats, budget: int
    ) -> tuple[Floats, float]:
        """Spend exactly `budget` evaluations, and return the best point and its log fitness.

        `log_fitness` maps (n, dimensions) to (n,). NaN counts as minus infinity.
        """
        if not 0 < budget <= self._capacity:
            raise ValueError(f"the budget must be from 1 to {self._capacity}, not {budget}")
        settings, forest, random = self._settings, self._forest, self._random
        best, highest = np.empty(0), -math.inf

        def evaluate(unit: Floats) -> None:
            nonlocal best, highest, budget
            points = self._low + self._size * unit
            values = np.fmax(log_fitness(points), -math.inf)
            self._count = _add(forest, self._count, unit, values)
            budget -= len(unit)
            if values[top := values.argmax()] > highest or not len(best):
                best, highest = points[top], float(values[top])

        order = random.random((settings.trees + 1, self._count + 1)).argsort(axis=1)
        forest.first_axis[:] = random.integers(len(self._low), size=settings.trees + 1)
        self._count = _rebuild(forest, self._count, order)

        greedy = round(settings.greedy * budget)
        uniform = max(round(settings.uniform * budget), 0 if len(guesses) else 1)
        fresh = [self._to_unit(guesses), random.random((uniform, len(self._low)))]
        evaluate(np.concatenate(fresh)[:budget])

        while budget > 0:
            selecting = budget > greedy
            unit = np.empty((min(settings.batch, budget - greedy * selecting), len(self._low)))
            cap = 1.0 if selecting else settings.greedy_spread
            parent = NONE if selecting else _fittest(forest, self._count)
            _propose(forest, parent, settings.spread, cap, self._mutable, random, unit)
            evaluate(unit)

        self._count = _thin(forest, self._count, settings.keep)
        return best, highest

    def _to_unit(self, points: Floats) -> Floats:
        unit: Floats = np.minimum(np.maximum((points - self._low) / self._size, 0.0), 1.0)
        return unit


@kernel
def _move(forest: Forest, source: int, to: int) -> None:
    for axis in range(forest.points.shape[1]):
        forest.points[to, axis] = forest.points[source, axis]
    forest.log_fitness[to] = forest.log_fitness[source]


@kernel
def _rebuild(forest: Forest, count: int, order: Ints) -> int:
    """Mark all samples stale and grow each tree anew in its own order. Equal samples merge."""
    held = 0
    for sample in range(count):
        _move(forest, sample, held)
        forest.stale[held] = True
        held += insert(forest, MASTER, held, held) == held
    for tree in range(len(order)):
        added = 0
        for sample in order[tree]:
            if sample < held:
                insert(forest, tree, sample, added)
                added += 1
    return held


@kernel
def _add(forest: Forest, count: int, points: Floats, log_fitness: Floats) -> int:
    """Insert evaluated points in every tree. One that is there already gets the new fitness."""
    for index in range(len(points)):
        for axis in range(points.shape[1]):
            forest.points[count, axis] = points[index, axis]
        forest.log_fitness[count] = log_fitness[index]
        sample = insert(forest, MASTER, count, count)
        forest.log_fitness[sample], forest.stale[sample] = log_fitness[index], False
        for tree in range(len(forest.nodes)):
            if sample != count:
                reweigh(forest, tree, forest.leaves[tree, sample])
            elif tree != MASTER:
                insert(forest, tree, count, count)
        count += sample == count
    return count


@kernel
def _fittest(forest: Forest, count: int) -> int:
    best = NONE
    for sample in range(count):
        fitter = best == NONE or forest.log_fitness[sample] > forest.log_fitness[best]
        if fitter and not forest.stale[sample]:
            best = sample
    return best


@kernel
def _select(forest: Forest, random: np.random.Generator) -> int:
    """Choose a tree by its root's weight (the Gumbel-max trick), then a leaf within it."""
    chosen, highest = 1, -math.inf
    for tree in range(1, len(forest.nodes)):
        score = forest.nodes[tree, 0].log_weight - math.log(-math.log(random.random()))
        if score > highest:
            chosen, highest = tree, score
    return descend(forest, chosen, random.random())


@kernel
def _propose(
    forest: Forest,
    parent: int,
    spread: float,
    cap: float,
    mutable: Bools,
    random: np.random.Generator,
    out: Floats,
) -> None:
    """Fill `out` with mutations of `parent`, or of selected samples if it is NONE.

    A stale sample is handed out unchanged, once. Otherwise each coordinate is Gaussian around the
    sample, as wide as its cell is on average over the trees, and truncated to the whole box.
    """
    trees = len(forest.nodes) - 1
    for point in out:
        sample = _select(forest, random) if parent == NONE else parent
        for axis in range(len(point)):
            point[axis] = 0.0
        for tree in range(1, trees + 1):
            locate(forest, tree, sample)
            for axis in range(len(point)):
                point[axis] += (forest.cell[1, axis] - forest.cell[0, axis]) / trees
        for axis in range(len(point)):
            sigma = min(max(spread * point[axis], MIN_SPREAD), cap)
            point[axis] = centre = forest.points[sample, axis]
            while mutable[axis] and not forest.stale[sample]:
                point[axis] = centre + sigma * random.standard_normal()
                if 0.0 <= point[axis] <= 1.0:
                    break
        forest.stale[sample] = False


@kernel
def _thin(forest: Forest, count: int, keep: int) -> int:
    """Prune, and move the survivors to the front."""
    prune(forest, count, keep)
    held = 0
    for sample in range(count):
        if forest.leaves[MASTER, sample] != NONE:
            _move(forest, sample, held)
            held += 1
    return held
