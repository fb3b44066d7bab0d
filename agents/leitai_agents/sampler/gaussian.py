"""The usual alternatives to the kd-tree: samplers that keep one Gaussian.

Each tries the guesses first, and starts from the best, whose discrete choices it then keeps.
"""

from collections.abc import Callable

import numpy as np

from leitai_agents.sampler.interface import Sampler
from leitai_combat.arrays import Floats

_SMOOTHING = 0.5  # the share of its old spread that the cross-entropy method keeps


class _Gaussian(Sampler):
    """Draws `batch` plans at a time, and lets a subclass move the Gaussian in between."""

    def search(self, fitness: Callable[[Floats], Floats], guesses: Floats, budget: int) -> Floats:
        (low, high, discrete, _), settings = self.space, self.settings
        plans = guesses[:budget] if len(guesses) else self.random.uniform(low, high, (1, len(low)))
        scores = np.fmax(fitness(plans), -np.inf)
        mean, spread = plans[scores.argmax()], settings.spread * (high - low) * ~discrete
        while count := min(settings.batch, budget - len(plans)):
            noise = self.random.standard_normal((count, len(low)))
            if not (plans == mean).all(axis=1).any():
                noise[0] = 0  # the mean itself is tried once
            tries = np.clip(mean + spread * noise, low, high)
            plans = np.concatenate([plans, tries])
            scores = np.concatenate([scores, np.fmax(fitness(tries), -np.inf)])
            alike = (plans[:, discrete] == mean[discrete]).all(axis=1) & np.isfinite(scores)
            if alike.any():
                centre, spread = self._update(plans[alike], scores[alike], mean, spread)
                mean, spread = np.where(discrete, mean, centre), spread * ~discrete
        best: Floats = plans[scores.argmax()]
        return best

    def _update(
        self, plans: Floats, scores: Floats, mean: Floats, spread: Floats
    ) -> tuple[Floats, Floats]:
        raise NotImplementedError


class PredictiveSampler(_Gaussian):
    """Predictive sampling: noise of a fixed size around the best plan so far."""

    def _update(
        self, plans: Floats, scores: Floats, mean: Floats, spread: Floats
    ) -> tuple[Floats, Floats]:
        return plans[scores.argmax()], spread


class CrossEntropySampler(_Gaussian):
    """The cross-entropy method: the mean and spread of the best `keep` plans."""

    def _update(
        self, plans: Floats, scores: Floats, mean: Floats, spread: Floats
    ) -> tuple[Floats, Floats]:
        elite = plans[np.argsort(-scores, kind="stable")[: self.settings.keep]]
        return elite.mean(axis=0), _SMOOTHING * spread + (1 - _SMOOTHING) * elite.std(axis=0)


class PathIntegralSampler(_Gaussian):
    """MPPI: the mean of all plans, each weighted by its fitness."""

    def _update(
        self, plans: Floats, scores: Floats, mean: Floats, spread: Floats
    ) -> tuple[Floats, Floats]:
        weights = np.exp(scores - scores.max())
        return weights @ plans / weights.sum(), spread
