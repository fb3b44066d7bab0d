import pytest

import leitai
from leitai import Fall, Hit, Restart, Rise, Verdict
from leitai.bench import measure
from leitai.bench.series import Series
from leitai.bench.training.rl import EXAMPLE, _hits_a_minute


def test_the_shipped_policy_outscores_scripted():
    results = [leitai.fight(EXAMPLE, "scripted", seed=seed, seconds=12) for seed in (1, 2, 3)]
    ours, theirs = (sum(result.fighters[seat].score for result in results) for seat in (0, 1))
    assert ours > max(theirs, 0)


def test_a_rate_of_hits_leaves_out_the_counts():
    def hit(time, by):
        return Hit(time, by, 1 - by, "left_hand", "head", 5, 10, 500, (0, 0, 0), 1)

    first = [hit(1, 0), Fall(2, 0, None), Fall(3, 1, None), Rise(5, 0), Rise(6, 1), hit(7, 1)]
    second = [Fall(8, 1, 0), Restart(9, "fall", 1), hit(10, 0), Verdict(11, 0, "points", (0,))]
    assert _hits_a_minute([(first + second, 0)]) == 60 * 2 / 6


def test_the_bench_refuses_a_strategy_with_no_policy(samples):
    with pytest.raises(leitai.InputError, match="with no policy"):
        measure("rl", Series(range(1), 1, 1, lambda *_: None), samples / "strategy-2.toml")
