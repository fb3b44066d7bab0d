import os
import runpy
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import leitai

SCRIPT = Path(__file__).parents[3] / "examples" / "train_policy.py"


def test_the_example_saves_a_fighter_that_chooses_as_its_model_does(capsys, monkeypatch, tmp_path):
    if not (find_spec("stable_baselines3") and find_spec("onnxscript")):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("the example needs stable-baselines3 and onnxscript")
    monkeypatch.chdir(tmp_path)
    small = ["--steps", "256", "--generations", "1", "--envs", "8"]
    monkeypatch.setattr("sys.argv", [SCRIPT.name, *small])
    example = runpy.run_path(str(SCRIPT), run_name="__main__")
    assert "against scripted" in capsys.readouterr().out
    envs, model = example["envs"], example["model"]
    seen = envs.get_original_obs()
    logits = leitai.load_strategy("self_play.onnx").policy.network(seen)
    parts = np.split(logits, envs.action_space.nvec[:1], axis=1)
    choices, _ = model.predict(envs.normalize_obs(seen), deterministic=True)
    assert [part.argmax(axis=1).tolist() for part in parts] == choices.T.tolist()
