import numpy as np
import pytest

import leitai
from leitai.bench import measure
from leitai.bench.series import Series
from leitai.rl.policy import EXAMPLE


def series(bouts, seconds):
    return Series(range(500, 500 + bouts), seconds, 1, lambda *_: None)


def test_the_shipped_policy_beats_guard_and_outscores_random_actions():
    figures = {figure.name: figure for figure in measure("rl", series(3, 4))}
    assert figures["policy against guard: wins"].met
    assert figures["policy's points over random actions', against scripted"].met


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mean": np.zeros(3)}, "does not fit"),
        ({"biases_0": np.full(64, np.nan)}, "not finite"),
        ({"observations": ["me.nose"]}, "unknown field"),
        ({"scale": np.array([print], object)}, "not a policy"),
    ],
)
def test_the_bench_refuses_a_bad_policy(changes, message, tmp_path):
    with np.load(EXAMPLE) as file:
        np.savez(tmp_path / "bad.npz", **{**file, **changes})
    with pytest.raises(leitai.InputError, match=message):
        measure("rl", series(1, 1), tmp_path / "bad.npz")
