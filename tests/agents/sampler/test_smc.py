import numpy as np
import pytest

from leitai_agents.sampler.interface import SamplerSettings, Space
from leitai_agents.sampler.smc import KdSampler

NO_GUESSES = np.zeros((0, 4))


def sampler(seed=0, discrete=(False,) * 4, **settings):
    settings = SamplerSettings(
        **{"keep": 25, "spread": 0.5, "uniform": 0.2, "greedy_spread": 0.01} | settings
    )
    space = Space(np.full(4, -1.0), np.ones(4), np.array(discrete), 100)
    return KdSampler(space, settings, np.random.default_rng(seed))


def peaks(frame):
    """Three peaks that circle; which one is the highest changes every 40 frames."""
    angles = 0.02 * frame + 2 * np.pi * np.arange(3) / 3
    centres = 0.6 * np.stack(
        [np.cos(angles), np.sin(angles), np.sin(2 * angles), np.cos(angles)], 1
    )
    return centres, np.where(np.arange(3) == frame // 40 % 3, 0.0, -2.0)


def landscape(frame):
    centres, heights = peaks(frame)
    return lambda x: (heights - ((x[:, None] - centres) ** 2).sum(2) / (2 * 0.15**2)).max(1)


def mean_miss(search):
    misses = []
    for frame in range(120):
        centres, heights = peaks(frame)
        misses.append(np.linalg.norm(search(landscape(frame)) - centres[heights.argmax()]))
    return np.mean([miss for frame, miss in enumerate(misses) if frame % 40 >= 15])


@pytest.mark.parametrize("seed", range(3))
def test_it_follows_the_highest_of_several_moving_peaks_far_better_than_uniform_sampling(seed):
    kd, random = sampler(seed), np.random.default_rng(seed)

    def uniform(fitness):
        points = random.uniform(-1, 1, (100, 4))
        return points[fitness(points).argmax()]

    miss = mean_miss(lambda fitness: kd.search(fitness, NO_GUESSES, 100))
    assert miss < 0.15
    assert miss < mean_miss(uniform) / 4


def recorded(fitness, seen):
    return lambda points: seen.extend(points.copy()) or fitness(points)


@pytest.mark.parametrize("budget", [1, 7, 100])
def test_a_search_spends_exactly_its_budget_inside_the_box_and_returns_the_best(budget):
    kd, seen = sampler(), []
    best = kd.search(recorded(landscape(0), seen), np.full((3, 4), 5.0), budget)
    assert len(seen) == budget
    assert np.abs(seen).max() <= 1
    assert landscape(0)(np.array(seen)).max() == landscape(0)(best[None])[0]
    assert len(kd.samples) <= 25


def test_carried_samples_are_tried_again_unchanged_and_their_old_fitness_is_not_believed():
    kd, seen = sampler(), []
    kd.samples, kd.log_fitness = np.full((1, 4), 0.5), np.array([1000.0])
    kd.search(recorded(landscape(0), seen), NO_GUESSES, 100)
    assert sum((point == 0.5).all() for point in seen) == 1
    assert kd.log_fitness.max() <= 0


def test_the_greedy_phase_ends_the_search_close_to_the_best():
    seen, peak = [], peaks(0)[0][:1]
    sampler(greedy=0.16).search(recorded(landscape(0), seen), peak, 100)
    assert 0 < np.abs(seen[-16:] - peak).max() < 5 * 0.01 * 2


def test_a_discrete_coordinate_is_never_mutated():
    seen, guesses = [], np.array([[0.5, 0, 0, 0], [-0.5, 0, 0, 0]])
    kd = sampler(uniform=0, discrete=np.arange(4) == 0)
    kd.search(recorded(landscape(0), seen), guesses, 100)
    assert set(np.array(seen)[:, 0]) <= {0.5, -0.5}
    assert len(np.unique(np.array(seen)[:, 1])) > 90


def test_optimism_turns_mutations_to_the_choice_around_which_the_fitness_is_steep():
    def fitness(points):
        return np.where(points[:, 0] > 0, np.minimum(20 * points[:, 1], 1) - 4, 0.0)

    guesses, shares = np.array([[1.0, 0, 0, 0], [-1.0, 0, 0, 0]]), []
    for optimism in (0, 3):
        kd, seen = sampler(uniform=0, greedy=0, discrete=np.arange(4) == 0, optimism=optimism), []
        for _ in range(10):
            kd.search(recorded(fitness, seen), guesses, 100)
        shares.append(np.mean(np.array(seen)[500:, 0] > 0))
    assert shares[0] < 0.2
    assert shares[1] > 0.6


def test_a_restored_sampler_searches_as_the_saved_one_does():
    guesses, settings = np.eye(4), {"discrete": np.arange(4) == 0, "optimism": 1}
    one, other = sampler(**settings), sampler(**settings)
    one.search(landscape(0), guesses, 100)
    other.restore(one.save())
    other.random.bit_generator.state = one.random.bit_generator.state
    assert (
        one.search(landscape(1), guesses, 100) == other.search(landscape(1), guesses, 100)
    ).all()


def test_a_point_whose_fitness_is_not_a_number_is_never_chosen():
    kd = sampler()
    for _ in range(5):
        best = kd.search(lambda x: np.where(x[:, 0] > 0, np.nan, x[:, 0]), NO_GUESSES, 100)
        assert best[0] <= 0
    assert np.isfinite(kd.search(lambda x: np.full(len(x), np.nan), NO_GUESSES, 100)).all()
