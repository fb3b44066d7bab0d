import re
import runpy
import socket
from functools import partial
from pathlib import Path

import pytest

import leitai

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    fight = leitai.fight

    def example(name, seed=0):
        """`seed` is that of any bout for which the example names none."""
        monkeypatch.setattr(leitai, "fight", partial(fight, seed=seed))
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("sys.argv", [name])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return example


def usually(claim):
    """Whether it holds for two seeds of three."""
    first, second = claim(0), claim(1)
    return first if first == second else claim(2)


@pytest.mark.parametrize("name", ["counter_bot.py", "print_hits.py", "team_bout.py"])
def test_with_no_server_an_example_says_so_in_one_line(monkeypatch, name):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setattr("sys.argv", [name, f"http://127.0.0.1:{deaf.getsockname()[1]}"])
        with pytest.raises(SystemExit, match=r"^.*: no Leitai server answers.*$"):
            runpy.run_path(str(EXAMPLES / name), run_name="__main__")


def test_a_users_controller_changes_the_bout(run):
    tallies = (re.findall(r"took (\d+) of (\d+)", run("own_controller.py", n)) for n in range(3))
    assert any(still != weaving for still, weaving in tallies)


def test_a_users_graph_is_thrown_on_the_coachs_call(run):
    assert usually(lambda seed: int(re.search(r"(\d+) thrown", run("own_graph.py", seed))[1]) >= 9)


def test_the_sampler_finds_the_posters_three_scenes(run, tmp_path):
    run("poster_scenes.py")
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {f"poster-{scene}.png" for scene in ("attack", "defence", "counter")}


def test_a_users_term_visibly_lowers_the_head(run):
    def lowers(seed):
        usual, crouching = map(float, re.findall(r"head at (\S+) m", run("own_term.py", seed)))
        return crouching < usual - 0.1

    assert usually(lowers)


def test_a_users_sampler_lands_hits_on_the_same_budget(run, first_seed):
    (_, own), (_, built_in) = first_seed(
        lambda seed: re.findall(r"(\d+) hits from (\d+)", run("own_sampler.py", seed)),
        lambda cards: int(cards[0][0]) > 0,
    )
    assert own == built_in


def test_a_users_body_stands_with_no_training(run):
    assert any("18 joints, 68 kg: 0 falls" in run("own_body.py", seed) for seed in range(3))


def test_a_fork_shows_that_planning_beats_standing_still(run):
    gains = dict(re.findall(r"(\w+): wins .* gains (\S+)", run("fork_bout.py")))
    assert float(gains["balanced"]) > float(gains["guard"])


def test_four_fight_in_teams(run, first_seed):
    printed = first_seed(partial(run, "four_fighters.py"), lambda out: "winners: ()" not in out)
    assert re.search(r"winners: \((0, 1|2, 3)\)", printed)
