from collections import Counter

import numpy as np
import pytest

from leitai_server.tournaments.plan import Compare
from leitai_server.tournaments.sequential import decide


def chances(lead, settings):
    """Of each decision, exactly, when the test is consulted after every two bouts."""
    p = 1 / (1 + 10 ** (-lead / 400))
    going, ends = np.ones(1), Counter()
    for bouts in range(2, 1001, 2):
        going = np.convolve(going, [(1 - p) ** 2, 2 * p * (1 - p), p**2])
        for won in np.flatnonzero(going):
            if decision := decide(won, bouts - won, settings):
                ends[decision] += going[won]
                going[won] = 0
    assert going.sum() < 1e-3
    return ends


@pytest.mark.parametrize("settings", [Compare(), Compare(margin=200, error=0.01)])
def test_both_kinds_of_error_are_as_rare_as_promised(settings):
    assert chances(0, settings)["neither"] > 1 - settings.error
    assert chances(settings.margin, settings)["first"] > 1 - settings.error
    assert chances(-settings.margin, settings)["second"] > 1 - settings.error
