from collections import defaultdict

import numpy as np
import pytest
from scipy.special import expit

from leitai_server.tournaments.ratings import AVERAGE, ELO, rate


def test_three_wins_in_four_are_worth_191_points():
    first, second = rate(np.array([[0, 3000.0], [1000, 0]]), 0).rating
    assert first - second == pytest.approx(400 * np.log10(3), abs=0.2)
    assert (first + second) / 2 == pytest.approx(AVERAGE)


def test_each_entry_is_expected_to_take_the_points_that_it_took():
    points = np.random.default_rng(0).integers(200, 900, (6, 6)) * (1 - np.eye(6))
    rating = rate(points, 0).rating
    expected = (points + points.T) * expit((rating[:, None] - rating) / ELO)
    assert expected.sum(axis=1) == pytest.approx(points.sum(axis=1), abs=0.5)


def test_an_unbeaten_entry_is_first_by_a_finite_and_uncertain_lead():
    rating, low, high = rate(np.array([[0, 4, 4], [0, 0, 2], [0, 2, 0.0]]))
    assert 1600 < rating[0] < 2000
    assert low[0] + 100 < rating[0] < high[0] - 100 < 3000
    assert rating[1] == pytest.approx(rating[2], abs=0.1)


def test_an_entry_that_has_not_fought_is_average_and_least_certain():
    rating, low, high = rate(np.array([[0, 5, 0], [5, 0, 0], [0, 0, 0.0]]))
    assert rating == pytest.approx([AVERAGE] * 3, abs=0.1)
    assert np.argmax(high - low) == 2


def test_the_intervals_cover_known_strengths_nine_times_in_ten_but_not_always():
    random, covered = np.random.default_rng(5), []
    for _ in range(40):
        truth = random.normal(0, 200, 8)
        truth += AVERAGE - truth.mean()
        wins = np.triu(random.binomial(4, expit((truth[:, None] - truth) / ELO)), 1)
        _, low, high = rate(wins + np.triu(4.0 - wins, 1).T, 300)
        covered.append((low <= truth) & (truth <= high))
    assert 0.9 <= np.mean(covered) <= 0.99


def test_a_swiss_among_equals_is_not_taken_for_a_wide_field(hold, field, elo_executor):
    points = np.zeros((32, 32))
    for bout in hold(field(32), elo_executor(defaultdict(float)), format="swiss", bouts=4).bouts:
        points[int(bout.names[bout.winner]), int(bout.names[1 - bout.winner])] += 1
    assert rate(points, 0, adaptive=True).rating.std() < 0.7 * rate(points, 0).rating.std()
