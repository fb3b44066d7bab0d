import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import leitai
from leitai.cli import main


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def command(line):
        main(line.split())
        return capsys.readouterr().out

    return command


@pytest.fixture(scope="module")
def won(first_seed):
    """A bout that `scripted` wins on points."""
    return first_seed(
        lambda seed: leitai.fight("scripted", "guard", seed=seed + 1, seconds=4),
        lambda result: (result.winner, result.reason) == (0, "points") and result.hits,
    )


def test_json_is_the_result_alone_and_the_python_call_gives_the_same(run, won):
    printed = json.loads(run(f"fight scripted guard --seed {won.seed} --seconds 4 --json"))
    assert printed | {"wall_seconds": 0} == won.to_dict() | {"wall_seconds": 0}
    verdict = [printed[name] for name in ("seed", "seconds", "winner", "reason")]
    assert verdict == [won.seed, 4, 0, "points"]
    assert {"strategy", "score", "thrown", "landed", "blocks", "falls", "rollouts"} <= set(
        printed["fighters"][0]
    )
    assert {"time", "by", "on", "with", "part", "speed", "impulse", "peak_force"} <= set(
        printed["hits"][0]
    )


def test_a_new_strategy_checks_and_fights_and_its_name_stays_text(run, won):
    run("new [bold]rookie --from scripted")
    assert "valid strategy '[bold]rookie': no planner" in run("check [bold]rookie.toml")
    printed = run(f"fight [bold]rookie.toml guard --seconds 4 --seed {won.seed}")
    assert "[bold]rookie (red) wins on points" in printed


def test_check_tells_rules_from_graphs_and_reports_a_cap(run, tmp_path):
    (tmp_path / "mean.toml").write_text("[planning]\nsteps_per_second = 4000")
    (tmp_path / "moves.toml").write_text('extends = "boxing"')
    assert "valid rules" in run("check mean.toml")
    assert "valid graph" in run("check moves.toml")
    assert "the rules allow 162" in run("check balanced --rules mean.toml")


def test_a_trace_is_plain_mujoco_step_by_step_across_restarts(
    run, first_seed, resimulate, tmp_path
):
    (tmp_path / "rounds.toml").write_text("rounds = 2")

    def traced(seed):
        run(f"fight scripted scripted --seed {seed} --seconds 6 --rules rounds.toml --trace t.npz")
        return dict(np.load("t.npz"))

    trace = first_seed(traced, lambda trace: len(trace["restarts"]) == 1)
    assert (trace["qpos"].shape, trace["restarts"].tolist()) == ((1200, 64), [600])
    assert resimulate(tmp_path / "t.npz") == 0
    trace["ctrl"][700] += 0.01
    np.savez("forged.npz", **trace)
    assert resimulate(tmp_path / "forged.npz") > 0


def test_a_graph_is_drawn(run):
    run("export templates graph.png")
    assert len(Image.open("graph.png").getcolors(10**6)) > 500


def test_a_benchmark_prints_its_figures_as_json(run):
    report = json.loads(run("bench footwork --bouts 1 --seconds 2 --seed 0 --json"))
    assert report["figures"][0]["name"] == "velocity error"
    assert 0 < report["figures"][0]["value"] < 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fight balanced brawlr", "unknown strategy 'brawlr' (did you mean 'brawler'?)"),
        ("fight balanced gone.toml", "gone.toml: cannot be read"),
        ("fight guard", "takes from 2 to 4 fighters, not 1"),
        ("fight guard guard --seconds nan", "seconds: must be from"),
        ("fight guard guard --seed x", "--seed"),
        ("fight guard guard --trace no/t.npz", "there is no folder"),
        ("fight mine.toml guard --replay mine.toml", "in use"),
        ("fight guard guard --rules mine.toml", "mine.toml: unknown field 'extends'"),
        ("new mine", "exists already"),
        ("bench nothing", "footwork"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_harms_nothing(capsys, tmp_path, line, message):
    (tmp_path / "mine.toml").write_text('extends = "guard"')
    with pytest.raises(SystemExit) as stop:
        main(line.split())
    out, error = capsys.readouterr()
    assert (stop.value.code, out, error.count("\n")) == (2, "", 1)
    assert message in error
    assert [path.read_text() for path in tmp_path.iterdir()] == ['extends = "guard"']


def test_a_bout_needs_no_display_gl_network_or_torch(tmp_path):
    script = """
import sys
def offline(event, _):
    assert not event.startswith("socket."), event
sys.addaudithook(offline)
import leitai
assert "mujoco" not in sys.modules
leitai.fight("balanced", "guard", seconds=0.2, replay="a.leitai")
leitai.export("a.leitai", "a.png", height=64, frames=1)
assert not {"torch", "sklearn"} & set(sys.modules)
"""
    settings = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    subprocess.run(
        [sys.executable, "-c", script], env=settings | {"MUJOCO_GL": "disable"}, check=True
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.leitai", "a.png"]
