import json
import os

import pytest
from PIL import Image

if os.environ.get("CI") != "true":
    pytest.importorskip("torch", reason="needs the train extra")

from leitai.cli import main
from leitai_agents.footwork.weights import load_footwork
from leitai_agents.training.terrain.course import KINDS
from leitai_agents.training.terrain.loop import train_terrain
from leitai_agents.training.terrain.run import TINY, RunFolder
from leitai_agents.training.terrain.tracker_stage import Machine
from leitai_combat.body.loading import boxer

TRAIN = ["train", "terrain", "--tiny", "--workers", "1", "--out"]


def test_an_interrupted_loop_goes_on_from_its_last_stage_and_can_be_measured(
    tmp_path, capsys, monkeypatch
):
    run = RunFolder(tmp_path / "run")
    for progress in train_terrain(boxer(), TINY, run, Machine(1, "cpu"), compare=False):
        if progress.stage == "fit 2":
            break
    assert run.iterations() == [1]
    main([*TRAIN, str(run.folder), "--compare"])
    stages = [line.partition(":")[0] for line in capsys.readouterr().out.splitlines()[:-1]]
    assert stages == ["fit 2", "generate 2", "track 2", "keep 2", "fit uncorrected", "track plain"]
    first, last = (load_footwork(run.footwork(at), boxer()) for at in (1, 2))
    assert len(last.stepper) == 1
    assert (first.network.layers[0] != last.network.layers[0]).any()
    assert Image.open(run.folder / "progress.png").width > 500

    monkeypatch.setattr("leitai.bench.training.terrain.COURSES_PER_BOUT", 2 * len(KINDS))
    monkeypatch.setattr("leitai_agents.training.terrain.course.TIME_LIMIT", 10.0)
    main(f"bench terrain --bouts 1 --seed 0 --workers 1 --json --weights {run.folder}".split())
    figures = {row["name"]: row["value"] for row in json.loads(capsys.readouterr().out)["figures"]}
    assert figures["no physics correction: distance left, generated"] > 0
    assert 0 < figures["flat-ring footwork: falls"] <= 100
    assert "plain PPO: crosses" in figures


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--device", "abacus"], "device: cannot use 'abacus'"),
        (["--seed", "3"], "holds a run whose seed is 0, not 3"),
        (["--iterations", "0"], "iterations: must be 1 or more"),
        (["--iterations", "1000"], "iterations: Expected `int` <= 100"),
    ],
)
def test_bad_options_are_named_and_leave_a_run_alone(tmp_path, capsys, more, message):
    RunFolder(tmp_path).begin(TINY)
    before = RunFolder(tmp_path).log_file.read_bytes()
    with pytest.raises(SystemExit):
        main([*TRAIN, str(tmp_path), *more])
    assert message in capsys.readouterr().err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_folder_of_other_files_is_not_taken_for_a_run(tmp_path, capsys):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(SystemExit):
        main([*TRAIN, str(tmp_path)])
    assert "not a run of `leitai train terrain`" in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == 1
