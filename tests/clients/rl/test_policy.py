import os
import re
import runpy
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import leitai
from leitai.bench import measure
from leitai.bench.series import Series
from leitai.rl.policy import EXAMPLE, load_policy

SCRIPT = Path(__file__).parents[3] / "examples" / "train_policy.py"


def series(bouts, seconds):
    return Series(range(500, 500 + bouts), seconds, 1, lambda *_: None)


def test_the_example_trains_a_policy_that_acts_the_same_from_its_file(
    capsys, monkeypatch, tmp_path
):
    if find_spec("stable_baselines3") is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("the example needs stable-baselines3")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [SCRIPT.name, "--steps", "128", "--seconds", "1"])
    example = runpy.run_path(str(SCRIPT), run_name="__main__")
    assert re.search(r"trained for 128 steps.*\n.* against scripted", capsys.readouterr().out)
    assert leitai.load_replay("policy.leitai").times[-1] == 1

    class Calm:
        def gumbel(self, size):
            return np.zeros(size)

    policy, env = load_policy(Path("policy.npz")), example["env"]
    observation, _ = env.reset(seed=1)
    for _ in range(9):
        action = policy.act(observation, env.action_space.nvec, Calm())
        normal = example["envs"].normalize_obs(observation)
        assert action.tolist() == example["model"].predict(normal, deterministic=True)[0].tolist()
        observation, *_ = env.step(action)


def test_the_shipped_policy_beats_guard_and_outscores_random_actions():
    figures = {figure.name: figure for figure in measure("rl", series(2, 6))}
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
