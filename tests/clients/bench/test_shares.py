from types import SimpleNamespace

import numpy as np
import pytest

from leitai.bench.fighting.boxing import compare, points_share


def logs(scores):
    result = SimpleNamespace(winner=None)
    cards = ([SimpleNamespace(score=score) for score in pair] for pair in scores)
    return [SimpleNamespace(ours=a, theirs=b, first=0, result=result) for a, b in cards]


def share_and_error(scores):
    figures = {figure.name: figure.value for figure in compare("here", logs(scores), None)}
    return figures["here: share of the points"], figures["here: standard error"]


@pytest.mark.parametrize(
    ("scores", "share"),
    [([(0, 3), (-1, 9)], 0), ([(1, 3), (10, 30)], 25), ([(0, 0), (0, 0)], 0)],
)
def test_a_share_that_never_varies_has_no_error(scores, share):
    assert share_and_error(scores) == pytest.approx((share, 0))


def test_the_error_is_how_much_the_share_varies_from_series_to_series():
    series = np.random.default_rng(0).gamma([2, 4], [2, 9], (400, 30, 2))
    shares = [points_share(logs(scores)) for scores in series]
    errors = [share_and_error(scores)[1] for scores in series]
    assert np.mean(errors) == pytest.approx(np.std(shares), rel=0.1)
