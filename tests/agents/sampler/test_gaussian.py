import numpy as np
import pytest

from leitai_agents.sampler.gaussian import (
    CrossEntropySampler,
    PathIntegralSampler,
    PredictiveSampler,
)
from leitai_agents.sampler.interface import SamplerSettings, Space

PEAK = np.array([0.5, 0.3, -0.2, 0.1])
GUESSES = np.array([[-0.5, 0, 0, 0], [0.5, 0, 0, 0]])


def hill(points):
    return -200 * np.square(points - PEAK).sum(axis=1)


@pytest.fixture(params=[PredictiveSampler, CrossEntropySampler, PathIntegralSampler])
def sampler(request):
    space = Space(np.full(4, -1.0), np.ones(4), np.arange(4) == 0, 100)
    settings = SamplerSettings(spread=0.08, batch=8, keep=3)
    return request.param(space, settings, np.random.default_rng(0))


@pytest.mark.parametrize("budget", [1, 2, 7, 100])
def test_a_search_spends_its_budget_on_the_guesses_first_and_returns_the_best(sampler, budget):
    seen = []
    best = sampler.search(lambda points: seen.extend(points) or hill(points), GUESSES, budget)
    assert len(seen) == budget
    assert (seen[:2] == GUESSES[:budget]).all()
    assert hill(best[None]) == hill(np.array(seen)).max()


def test_it_climbs_from_the_best_guess_and_keeps_that_guess_s_choice(sampler):
    best = sampler.search(hill, GUESSES, 100)
    assert best[0] == 0.5
    assert np.linalg.norm(best - PEAK) < 0.1


def test_diverged_plans_are_never_chosen(sampler):
    best = sampler.search(lambda x: np.where(x[:, 1] > 0.1, np.nan, hill(x)), GUESSES, 100)
    assert best[1] <= 0.1
    assert np.isfinite(sampler.search(lambda x: np.full(len(x), np.nan), GUESSES, 30)).all()
