import ast
import dataclasses
from pathlib import Path

import pytest

import leitai.tournaments
import leitai_server.tournaments
import leitai_server.workers
from leitai_agents.strategy.bundles import Bundle
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.rules import load_rules
from leitai_server.bout import Bout
from leitai_server.tournaments.entries.own_code import OwnCode
from leitai_server.tournaments.entries.roster import enrol
from leitai_server.tournaments.execution.jobs import play as play_job
from leitai_server.tournaments.execution.pool import LocalExecutor
from leitai_server.tournaments.plan import load_plan
from leitai_server.tournaments.schedule import Schedule


def test_a_killed_workers_bout_is_played_again_as_it_would_be_alone(hold, jinxed, play, caplog):
    strategies = {"jinxed": jinxed, "guard": load_strategy("guard")}
    with LocalExecutor(2) as pool:
        bouts = hold(strategies.values(), pool, seconds=1, bouts=4).bouts
    assert "its worker was killed by signal 9; playing it again" in caplog.text
    assert len(bouts) == 4
    for bout in bouts:
        rules = load_rules().changed(round_seconds=1)
        play(alone := Bout([strategies[name] for name in bout.names], rules, bout.seed))
        assert bout.digest == alone.result(0).digest


def test_a_worker_that_hangs_is_stopped_and_its_bout_ends_with_the_reason(hold):
    with LocalExecutor(1, patience=0.05) as pool:  # less than a worker takes to start
        bouts = hold(["scripted", "guard"], pool, seconds=600).bouts
    assert [(bout.reason, bout.note[:22]) for bout in bouts] == 2 * [
        ("no_contest", "its worker was stopped")
    ]


def test_a_strategy_that_a_worker_cannot_load_loses_unless_the_worker_lacks_a_module():
    plan = load_plan(["guard", "scripted"], {})
    sound, other = (roster := enrol(plan)).entries

    def first_bout(**changes):
        pairing = (dataclasses.replace(other, **changes), sound)
        return play_job(Schedule(plan, roster).jobs([pairing])[0]).outcome

    bout = first_bout(fighter=Bundle("[weights]\ndefense = 1"))
    assert (bout.winner, bout.reason, bout.note[:7]) == (1, "failure", "seat 0:")
    with pytest.raises(ImportError):
        first_bout(code=OwnCode(pickled=b"cno_such_module\nterm\n.", digest=""))


def test_tournaments_and_workers_use_nothing_that_only_unix_has():
    unix = {"fcntl", "resource", "select", "pwd", "pass_fds", "preexec_fn", "fork", "killpg"}
    unix |= {"getuid", "SIGKILL", "SIGHUP", "SIGALRM", "add_signal_handler", "AF_UNIX"}
    for package in (leitai.tournaments, leitai_server.tournaments, leitai_server.workers):
        for path in Path(package.__path__[0]).rglob("*.py"):
            assert "os.nice" not in path.read_text(encoding="utf-8"), path
            nodes = ast.walk(ast.parse(path.read_bytes()))
            fields = ("name", "module", "attr", "arg")
            assert unix.isdisjoint(getattr(n, field, "") for n in nodes for field in fields), path
