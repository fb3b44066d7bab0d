"""Sequential Monte Carlo over a kd-tree forest: follows the peaks of a fitness that moves."""

import math
from collections.abc import Callable

import numpy as np

from leitai_agents.sampler.interface import Sampler, SamplerSettings, Space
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
    reweigh_all,
)
from leitai_combat.arrays import Bools, Floats, Ints
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.structs import Struct

MIN_SPREAD = 1e-4

_CHOICES = 256  # that are told apart
_FORGETTING = 0.1  # the weight of the latest mutation in its choice's swing
# Weighing every sample anew after each batch is quadratic in the budget. So past a few samples, it
# waits until their number has grown by a factor.
_FEW, _GROWTH = 100, 1.25


class _Choices(Struct):
    """What is known of each setting of the discrete coordinates."""

    low: Floats
    size: Floats
    digits: Ints
    """What each coordinate counts for in a choice's number: nothing, unless it is discrete."""
    swings: Floats
    """The running mean square of the change in log fitness from a sample to its mutation."""
    optimism: float


class KdSampler(Sampler):
    """Mutation leaves the discrete coordinates, a sample's choice, alone. Around some choices the
    fitness is flat and around others it is steep, so it learns how far mutations of each swing the
    fitness, and favours the steep ones. `samples` has the fittest first."""

    def __init__(
        self, space: Space, settings: SamplerSettings, random: np.random.Generator
    ) -> None:
        super().__init__(space, settings, random)
        self._low, self._size, self._mutable = space.low, space.high - space.low, ~space.discrete
        room = space.budget + settings.keep
        self._forest = empty_forest(settings.trees, room, len(space.low), settings.volume_power)
        digits = np.where(space.discrete, 31 ** (np.cumsum(space.discrete) % 8), 0)
        self._choices = _Choices(
            low=self._low.copy(),
            size=self._size,
            digits=digits,
            swings=np.ones(_CHOICES),
            optimism=float(settings.optimism),
        )
        self.log_fitness: Floats = np.empty(0)
        """Of `samples`, when they were last evaluated."""

    def save(self) -> bytes:
        rows = np.column_stack([self.samples, self.log_fitness])
        return self._choices.swings.tobytes() + rows.tobytes()

    def restore(self, saved: bytes) -> None:
        self._choices.swings[:], held = np.split(np.frombuffer(saved), [_CHOICES])
        rows = held.reshape(-1, len(self._low) + 1)[: self.settings.keep]
        self.samples, self.log_fitness = rows[:, :-1].copy(), rows[:, -1].copy()

    def search(self, fitness: Callable[[Floats], Floats], guesses: Floats, budget: int) -> Floats:
        """Spend exactly `budget` evaluations. NaN counts as minus infinity."""
        if not 0 < budget <= self.space.budget:
            raise ValueError(f"the budget must be from 1 to {self.space.budget}, not {budget}")
        settings, forest, random = self.settings, self._forest, self.random
        best, highest, count = np.empty(0), -math.inf, len(self.samples)
        weighed = 0
        forest.points[:count] = self._to_unit(self.samples)
        forest.log_fitness[:count] = self.log_fitness

        def evaluate(unit: Floats, parents: Ints) -> None:
            nonlocal best, highest, budget, count, weighed
            points = self._low + self._size * unit
            values = np.fmax(fitness(points), -math.inf)
            count, weighed = _absorb(forest, self._choices, count, weighed, unit, parents, values)
            budget -= len(unit)
            if values[top := values.argmax()] > highest or not len(best):
                best, highest = points[top], float(values[top])

        order = random.random((settings.trees + 1, count + 1)).argsort(axis=1)
        forest.first_axis[:] = random.integers(len(self._low), size=settings.trees + 1)
        count = _rebuild(forest, count, order)

        greedy = round(settings.greedy * budget)
        uniform = max(round(settings.uniform * budget), 0 if len(guesses) else 1)
        fresh = [self._to_unit(guesses), random.random((uniform, len(self._low)))]
        untried = np.concatenate(fresh)[:budget]

        while budget > 0:
            # Each batch is full: the guesses first, then mutations, and the greedy ones last.
            given, untried = untried[: settings.batch], untried[settings.batch :]
            size = min(settings.batch, budget) if len(best) else len(given)
            selected = max(min(budget - greedy, size), len(given))
            unit, parents = np.empty((size, len(self._low))), np.full(size, NONE)
            unit[: len(given)], rest = given, slice(len(given), size)
            if len(given) < size:
                parents[selected:] = _fittest(forest, count)
                widths = (settings.spread, settings.greedy_spread)
                _propose(forest, parents[rest], *widths, self._mutable, random, unit[rest])
            evaluate(unit, parents)

        count = _thin(forest, count, settings.keep)
        fittest = np.argsort(-forest.log_fitness[:count], kind="stable")
        self.samples = self._low + self._size * forest.points[fittest]
        self.log_fitness = forest.log_fitness[fittest]
        return best

    def _to_unit(self, points: Floats) -> Floats:
        unit: Floats = np.minimum(np.maximum((points - self._low) / self._size, 0.0), 1.0)
        return unit


@inline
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


@inline
def _add(forest: Forest, choices: _Choices, count: int, points: Floats, log_fitness: Floats) -> int:
    """Insert evaluated points in every tree. One that is there already gets the new fitness."""
    for index in range(len(points)):
        for axis in range(points.shape[1]):
            forest.points[count, axis] = points[index, axis]
        forest.log_fitness[count] = log_fitness[index]
        forest.log_promise[count] = _promise(choices, points[index])
        sample = insert(forest, MASTER, count, count)
        forest.log_fitness[sample], forest.stale[sample] = log_fitness[index], False
        for tree in range(len(forest.nodes)):
            if sample != count:
                reweigh(forest, tree, forest.leaves[tree, sample])
            elif tree != MASTER:
                insert(forest, tree, count, count)
        count += sample == count
    return count


@inline
def _choice(choices: _Choices, unit: Floats) -> int:
    number = 0
    for axis, digit in enumerate(choices.digits):
        if digit:
            number += digit * math.floor(choices.low[axis] + choices.size[axis] * unit[axis] + 0.5)
    return number % _CHOICES


@inline
def _learn(forest: Forest, choices: _Choices, parents: Ints, values: Floats) -> None:
    """Note how far mutations of `parents` swung the fitness."""
    for index, parent in enumerate(parents):
        change = values[index] - forest.log_fitness[parent]
        if parent != NONE and math.isfinite(change):
            choice = _choice(choices, forest.points[parent])
            choices.swings[choice] += _FORGETTING * (change**2 - choices.swings[choice])


@inline
def _promise(choices: _Choices, unit: Floats) -> float:
    return choices.optimism * math.sqrt(choices.swings[_choice(choices, unit)])


@kernel
def _absorb(
    forest: Forest,
    choices: _Choices,
    count: int,
    weighed: int,
    points: Floats,
    parents: Ints,
    values: Floats,
) -> tuple[int, int]:
    """Learn from a batch. Return the count of samples, now and when all were last weighed."""
    _learn(forest, choices, parents, values)
    count = _add(forest, choices, count, points, values)
    if count <= _FEW or count > _GROWTH * weighed:
        for sample in range(count):
            forest.log_promise[sample] = _promise(choices, forest.points[sample])
        for tree in range(len(forest.nodes)):
            reweigh_all(forest, tree, count)
        weighed = count
    return count, weighed


@kernel
def _fittest(forest: Forest, count: int) -> int:
    best = NONE
    for sample in range(count):
        fitter = best == NONE or forest.log_fitness[sample] > forest.log_fitness[best]
        if fitter and not forest.stale[sample]:
            best = sample
    return best


@inline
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
    parents: Ints,
    spread: float,
    greedy_spread: float,
    mutable: Bools,
    random: np.random.Generator,
    out: Floats,
) -> None:
    """Fill `out` with mutations of `parents`, selecting those that are NONE. The others are greedy.

    A stale sample is handed out unchanged, once, and has no parent. Otherwise each coordinate is
    Gaussian around the sample, as wide as its cell is on average over the trees, and truncated to
    the whole box.
    """
    trees = len(forest.nodes) - 1
    for index, point in enumerate(out):
        cap = 1.0 if parents[index] == NONE else greedy_spread
        sample = _select(forest, random) if parents[index] == NONE else parents[index]
        parents[index] = NONE if forest.stale[sample] else sample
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
