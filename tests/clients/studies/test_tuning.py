import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest

import leitai
from leitai.cli import main
from leitai_agents.strategy.bundles import bundle_strategy

QUICK = {"generations": 2, "population": 4, "test_bouts": 4}


def skill(strategy):
    """Greatest at a distance of 1.2 and a guard weight of 0.5."""
    misses = 4 * math.log(strategy.style.distance / 1.2), math.log(strategy.weights["guard"] / 0.5)
    return 10 / (1 + math.hypot(*misses) ** 2)


def test_it_finds_the_best_settings_through_noise_and_tests_them_on_fresh_seeds(imagine):
    executor = imagine(skill)
    poor = leitai.load_strategy("guard").changed(style={"distance": 0.9}, weights={"guard": 2})
    tuning = leitai.tune(poor, ["style.distance=0.5:2", "weights.guard"], generations=10)
    assert skill(tuning.strategy) > 8
    truth = 100 * skill(tuning.strategy) / (skill(tuning.strategy) + skill(poor)) - 50
    assert tuning.gain.value == pytest.approx(truth, abs=3)
    assert 15 < tuning.gain.low < tuning.gain.value < tuning.gain.high
    search, test = executor.jobs[:-60], executor.jobs[-60:]  # against itself, corners are alike
    assert {job.seed for job in test} == set(range(tuning.test_seed, tuning.test_seed + 20))
    assert len({job.seed for job in search}) == 10
    assert min(job.seed for job in search) > max(job.seed for job in test) > 9999


def test_an_interrupted_run_resumes_to_the_same_result_and_more_generations_go_on(
    imagine, tmp_path
):
    executor, steps = imagine(skill), []
    whole = leitai.tune("guard", "style.distance", against="scripted", **QUICK)
    executor.jobs, executor.stop_after = [], 12
    options = {"against": "scripted", "out": tmp_path} | QUICK
    with pytest.raises(KeyboardInterrupt):
        leitai.tune("guard", "style.distance", **options)
    executor.stop_after = None
    resumed = leitai.tune("guard", "style.distance", progress=lambda *n: steps.append(n), **options)
    assert (
        resumed.to_dict() == whole.to_dict() == json.loads((tmp_path / "tuning.json").read_text())
    )
    assert (whole.played, resumed.played, steps[-1]) == (24, 12, (24, 24))
    longer = leitai.tune("guard", "style.distance", **options | {"generations": 3})
    assert (longer.generations[:2], longer.played) == (whole.generations, 8 + 4)


def test_it_searches_key_poses_and_writes_a_folder_that_stands_alone(imagine, keyed, tmp_path):
    def reach(strategy):
        graph = strategy.graph.load()
        poke = graph.moves[graph.index("poke")]
        return np.degrees(poke.poses[10, graph.body.joints.index("left_elbow")])

    imagine(lambda strategy: 1 + reach(strategy), luck=0)
    options = QUICK | {"generations": 5, "out": tmp_path / "out"}
    tuning = leitai.tune(keyed, ["moves.poke.times.1", "rules.*"], poses=True, **options)
    shutil.rmtree(keyed)
    written = leitai.load_strategy(tmp_path / "out/tuned/strategy.toml")
    assert bundle_strategy(written) == bundle_strategy(tuning.strategy)
    assert (written.name, len(tuning.settings)) == ("poker tuned", 4)
    assert reach(written) > 25
    with pytest.raises(leitai.InputError, match="would be replaced by the result"):
        leitai.tune(tmp_path / "out/tuned", poses=True, **options)


def test_a_candidate_whose_bouts_cannot_be_played_ranks_last(imagine):
    def fragile(strategy):
        if strategy.style.distance > 1.5:
            raise RuntimeError("its worker died")
        return 1 / strategy.style.distance

    imagine(fragile)
    tuning = leitai.tune("guard", "style.distance=0.5:2", spread=0.6, **QUICK)
    assert tuning.strategy.style.distance < 1.5
    with pytest.raises(leitai.InputError, match="could not be played"):
        leitai.tune(tuning.strategy.changed(style={"distance": 1.8}), **QUICK)


def test_the_command_plays_real_bouts_and_writes_a_strategy(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    line = "tune scripted --against guard --generations 1 --test-bouts 4 --seconds 0.2 --workers 1"
    main([*line.split(), "--json"])
    (setting,) = json.loads(capsys.readouterr().out)["settings"]
    tuned = leitai.load_strategy("scripted-tuning/tuned/strategy.toml")
    assert (setting["name"], setting["after"]) == ("style.distance", tuned.style.distance)
    main(line.split())
    assert "0 bouts played now" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bouts": 3}, "bouts: must be even"),
        ({"generations": 10_000, "bouts": 100}, "more than the limit of 100,000"),
        ({"against": ["nobody"]}, "unknown strategy 'nobody'"),
        ({"against": []}, "against: takes from 1"),
        ({"worker": 2}, "did you mean 'workers'"),
        ({"out": "."}, "tuned: exists, and is no study's"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tuned").mkdir()
    with pytest.raises(leitai.InputError, match=cause):
        leitai.tune("guard", **{"out": "out"} | options)
    assert list(Path().iterdir()) == [Path("tuned")]
