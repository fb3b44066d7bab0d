import json
import pickle
import random
import runpy
from pathlib import Path

import pytest
from distributed import LocalCluster

import leitai
from leitai.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "sparring_bot.py"
CHANCY = """
from __future__ import annotations
import dataclasses
from random import choice

@dataclasses.dataclass
class Memory:
    calls: int = 0

memory = Memory()

def act(corner):
    assert memory.calls == corner.observation.tick
    memory.calls += 1
    corner.request(choice(["jab", "cross"]), corner.random.choice(["jab", "cross"]))
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("class").mkdir()
    Path("class/ann.py").write_text(CHANCY)


def test_the_example_beats_scripted():
    results = (leitai.fight(EXAMPLE, "scripted", seed=seed, seconds=10) for seed in range(3))
    assert sum(result.winner == 0 for result in results) >= 2


def test_a_bot_gives_the_bout_that_its_function_does_as_a_coach():
    act = runpy.run_path(str(EXAMPLE))["act"]
    bout = leitai.fight(EXAMPLE, "guard", seconds=3)

    def coach(corners):
        if corners[0].observation.tick == 0:
            corners[0].random.integers(2**63)  # which seeds a bot's `random` module
        act(corners[0])

    assert bout.fighters[0].thrown
    assert bout.digest == leitai.fight("guard", "guard", seconds=3, coach=coach).digest


def test_each_seat_of_each_bout_starts_afresh_and_the_seed_decides_its_chances():
    bot, state = leitai.load_strategy("class/ann.py"), random.getstate()
    first, again, other = (leitai.fight(bot, bot, seed=s, seconds=1).digest for s in (1, 1, 2))
    assert first == again != other
    assert random.getstate() == state


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("corner.request('jabb')", r"line 2, in act\n.*\n.*did you mean 'jab'"),
        ("corner.request(['jab'])", "moves go by name"),
        ("return 'jab'", "give orders, as in"),
        ("raise SystemExit", "SystemExit"),
    ],
)
def test_a_bots_mistake_is_raised_with_its_own_lines_alone(line, message):
    Path("bad.py").write_text(f"def act(corner):\n    {line}")
    with pytest.raises(leitai.InputError, match=message) as raised:
        leitai.fight("bad.py", "guard", seconds=1)
    assert str(raised.value).startswith("bad.py failed at 0 s")
    assert "bout.py" not in str(raised.value)


def test_a_bots_prints_stay_out_of_json(capsys):
    Path("loud.py").write_text("def act(corner): print('hello')")
    main(["fight", "loud.py", "guard", "--seconds=0.1", "--json"])
    printed = capsys.readouterr()
    assert (json.loads(printed.out)["seconds"], printed.err) == (0.1, "hello\n" * 5)


@pytest.mark.parametrize(("options", "plans"), [([], False), (["--from", "counter"], True)])
def test_new_writes_a_bot_that_fights_and_never_replaces_one(capsys, options, plans):
    main(["new", "mine.py", *options])
    main(["check", "mine.py"])
    assert "valid bot 'mine'" in capsys.readouterr().out
    card = leitai.fight("mine.py", "guard", seconds=2.5).fighters[0]
    assert (card.thrown > 0, card.rollouts > 0) == (True, plans)
    with pytest.raises(SystemExit):
        main(["new", "mine.py"])
    assert "exists already" in capsys.readouterr().err


def test_a_bot_is_an_environments_opponent_and_starts_afresh_in_each_episode():
    def episode(env):
        env.reset(seed=1)
        while not (step := env.step([0, 0]))[2]:
            pass
        return step[4]["result"]

    env = leitai.gym_env("class/ann.py", seconds=2)
    result = episode(env)
    assert result.fighters[1].thrown
    assert result == episode(env) == episode(pickle.loads(pickle.dumps(env)))
    with pytest.raises(leitai.InputError, match="cannot take over a bot"):
        leitai.gym_env(fighter="class/ann.py")


def test_a_bot_can_take_over_in_a_fork_but_its_own_bout_cannot_be_forked():
    leitai.fight("guard", "guard", seconds=2, replay="plain.leitai")
    still, bot = leitai.fork("plain.leitai", EXAMPLE, at=0, seeds=1, workers=1)
    assert bot.results[0].digest != still.results[0].digest
    leitai.fight("guard", "class/ann.py", seconds=1, replay="bot.leitai")
    assert b"Memory" not in Path("bot.leitai").read_bytes()
    with pytest.raises(leitai.InputError, match="seat 1 was a bot"):
        leitai.fork("bot.leitai", at=0)


@pytest.fixture
def cluster():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **loopback) as dask:
        yield dask.scheduler_address


def test_a_class_goes_by_dask_to_a_site_that_shows_none_of_its_logs(sandbox, cluster, capsys):
    Path("class/bo.py").write_text("def act(corner):\n    print('my secret')\n    oops")
    Path("class/al.toml").write_text('extends = "guard"')
    Path("class/cy.py").write_text("def act(corner)")
    command = ["tournament", "class", "--out=out", "--bouts=2", "--seconds=1"]
    with pytest.raises(SystemExit, match="2"):
        main(command)
    assert not Path("out").exists()

    main([*command, "--code", sandbox, "--cluster", cluster, "--json"])
    report = json.loads(capsys.readouterr().out)
    failures = {one["strategy"]: one["failures"] for one in report["standings"]}
    assert failures == {"al": 0, "ann": 0, "bo": 4}
    here = leitai.fight("class/ann.py", "guard", seconds=1)
    logs = {bout["digest"]: bout["logs"] for bout in report["bouts"]}
    assert logs[here.digest] == ["", None]
    assert report["left_out"] == [{"entry": "cy.py", "reason": "line 1: expected ':'"}]
    log = Path("out/bot-logs/bo.txt").read_text()
    assert log.count("my secret") == log.count("NameError: name 'oops'") == 4
    assert "secret" not in Path("out/bot-logs/ann.txt").read_text()
    site = b"".join(path.read_bytes() for path in Path("out/site").rglob("*.*"))
    assert b"my secret" not in site
    assert b"oops" not in site


def test_no_file_can_ask_for_code_to_be_run_and_a_bot_meets_no_remote_entry():
    Path("cup.toml").write_text('entries = "class"\ncode = "trusted"')
    with pytest.raises(leitai.InputError, match="unknown field 'code'"):
        leitai.tournament("cup.toml")
    with pytest.raises(leitai.InputError, match="code: unknown choice"):
        leitai.tournament("class", code=True)
    remote = [{"name": "far", "token": "x" * 16}]
    with pytest.raises(leitai.InputError, match="ann is a bot, so it cannot meet a remote"):
        leitai.tournament("class", code="trusted", remote=remote)
