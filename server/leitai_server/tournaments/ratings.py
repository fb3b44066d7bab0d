"""Bradley-Terry ratings on the Elo scale, with intervals from the Bayesian bootstrap.

The chance that i beats j is logistic in the difference of their strengths, so the fit is a
logistic regression. Each entry is also given one draw against an average opponent. That keeps an
unbeaten entry's rating finite, and ties together entries that have not met.

Resampling bouts would never take a win from an unbeaten entry, and so would claim to know its
rating exactly. Each resample here weighs every win and loss by an exponential random number instead
(Rubin 1981). It weighs those that the fit expects of each pairing: they give the same ratings as
the real ones, which make intervals too narrow when pairings have few bouts.

In a Swiss, the lucky go on to meet the lucky, and that fit spreads the ratings too far. There the
number of added draws is the one that best explains the results (empirical Bayes), which holds
however the pairings were chosen.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import betaln, expit, log_expit
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from leitai_combat.arrays import Floats

AVERAGE = 1500.0
ELO = 400 / math.log(10)
"""Rating points for each unit of log odds."""
RESAMPLES = 1000
_DRAWS = (1, 2, 3, 5, 9)
"""The numbers of added draws to choose from. They suit deviations of 550 to 120 rating points."""
_SLACK = 1e3
"""The variance of a prior that only keeps the solver from running off."""
_ROWS = 100_000
"""Resamples are fitted side by side, in problems of about this size."""


class Ratings(NamedTuple):
    """Each is (entries,). Ratings average `AVERAGE`, and the intervals are of 95%."""

    rating: Floats
    low: Floats
    high: Floats


def rate(points: Floats, resamples: int = RESAMPLES, *, adaptive: bool = False) -> Ratings:
    """`points[i, j]` is what i took from j: one for each win, and a half for each draw.

    Pairings are `adaptive` if they matched entries by their earlier results.
    """
    first, second = np.nonzero(np.triu(points + points.T, 1))
    entries = sparse.eye_array(len(points), format="csr")
    design = sparse.vstack([entries[first] - entries[second], entries], format="csr")

    def with_draws(draws: int) -> tuple[Floats, Floats]:
        added = np.full(len(points), draws / 2)
        return np.r_[points[first, second], added], np.r_[points[second, first], added]

    random, batch = np.random.default_rng(0), max(_ROWS // design.shape[0], 1)
    with threadpool_limits(1):
        won, lost = with_draws(_DRAWS[0])
        if adaptive:
            won, lost = max(map(with_draws, _DRAWS), key=lambda both: _evidence(design, *both))
        fits = [_fit(design, won[None], lost[None])]
        odds = design @ fits[0][0]
        expected = (won + lost) * expit([odds, -odds])
        for start in range(0, resamples, batch):
            # A sum of n exponential weights is a gamma variable of shape n.
            size = (min(batch, resamples - start), len(won))
            fits.append(_fit(design, *(random.gamma(count, size=size) for count in expected)))
    strengths = np.concatenate(fits)
    ratings = AVERAGE + ELO * (strengths - strengths.mean(axis=1, keepdims=True))
    low, high = np.quantile(ratings, [0.025, 0.975], axis=0)
    return Ratings(rating=ratings[0], low=low, high=high)


def _evidence(design: sparse.csr_array, won: Floats, lost: Floats) -> float:
    """The log probability of the results, given the added draws, by Laplace's approximation."""
    odds = design @ _fit(design, won[None], lost[None])[0]
    curvature = design.T @ sparse.diags_array((won + lost) * expit(odds) * expit(-odds)) @ design
    peak = won @ log_expit(odds) + lost @ log_expit(-odds)
    prior_mass = design.shape[1] * betaln(won[-1], lost[-1])
    return float(peak - prior_mass - np.linalg.slogdet(curvature.toarray())[1] / 2)


def _fit(design: sparse.csr_array, won: Floats, lost: Floats) -> Floats:
    """Strengths (fits, entries), from each pairing's wins and losses (fits, pairings)."""
    blocks = sparse.kron(sparse.eye_array(len(won)), design, format="csr")
    weights = np.r_[won.ravel(), lost.ravel()]
    model = LogisticRegression(
        C=_SLACK, fit_intercept=False, solver="newton-cg", tol=1e-3 / weights.sum(), max_iter=200
    )
    model.fit(sparse.vstack([blocks, blocks]), np.repeat([1, 0], won.size), weights)
    strengths: Floats = model.coef_.reshape(len(won), -1)
    return strengths
