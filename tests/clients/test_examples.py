import re
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    def example(name):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("sys.argv", [name])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return example


def test_a_users_controller_changes_the_bout(run):
    still, weaving = re.findall(r"took (\d+) of (\d+)", run("own_controller.py"))
    assert still != weaving


def test_a_users_graph_is_thrown_on_the_coachs_call(run):
    assert int(re.search(r"(\d+) thrown", run("own_graph.py"))[1]) >= 9


def test_the_sampler_finds_the_posters_three_scenes(run, tmp_path):
    run("poster_scenes.py")
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {f"poster-{scene}.png" for scene in ("attack", "defence", "counter")}
