import os
import re
import runpy
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import leitai
from leitai.rl.policy import load_policy

SCRIPT = Path(__file__).parents[3] / "examples" / "train_policy.py"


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
