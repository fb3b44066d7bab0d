import pytest

import leitai
from leitai.bench import measure
from leitai.bench.series import Series


def test_the_bench_refuses_a_strategy_with_no_policy(samples):
    with pytest.raises(leitai.InputError, match="with no policy"):
        measure("rl", Series(range(1), 1, 1, lambda *_: None), samples / "strategy-2.toml")
