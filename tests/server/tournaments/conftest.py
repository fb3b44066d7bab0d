import os
import signal
from contextlib import suppress
from types import SimpleNamespace

import pytest

from leitai_agents.shadows.controller import REGISTER, Controller
from leitai_agents.strategy.schema import load_strategy
from leitai_server.tournaments.director import Director
from leitai_server.tournaments.entries.roster import enrol
from leitai_server.tournaments.plan import load_plan
from leitai_server.tournaments.schedule import Schedule
from leitai_server.tournaments.store import open_store


@pytest.fixture(scope="session")
def pecking_order(elo_executor):
    """An executor under which the entry with the higher number always wins."""

    class Ratings(dict):
        def __missing__(self, name):
            return 4000 * int(name)

    return elo_executor(Ratings())


@pytest.fixture(scope="session")
def hold(pecking_order):
    """Run a tournament. It gives the `conclusion`, the `bouts`, and those that were `played`."""

    def run(entries, executor=pecking_order, out=None, on_end=None, **settings):
        plan, played = load_plan(entries, {"bouts": 2} | settings), []

        def note(bout, _page):
            played.append(bout)
            if on_end:
                on_end(played)

        with open_store(out) as store:
            director = Director(Schedule(plan, enrol(plan)), store, executor, note)
            conclusion = director.run()
        return SimpleNamespace(conclusion=conclusion, bouts=director.outcomes, played=played)

    return run


@pytest.fixture
def jinxed(tmp_path, monkeypatch):
    """A strategy that kills its own worker in mid-bout, once."""

    (charge := tmp_path / "charge").touch()

    class Jinx(Controller):
        def update(self, observation, shadow):
            if 0.5 < observation.time < 0.53:
                with suppress(FileNotFoundError):
                    charge.unlink()
                    os.kill(os.getpid(), signal.SIGKILL)

    monkeypatch.setitem(REGISTER, "jinx", Jinx)
    blend = {"jinx": {"input": "planner"}, "gaze": {"input": "jinx"}}
    return load_strategy("scripted").changed(name="jinxed", blend=blend)
