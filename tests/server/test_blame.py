"""A failure that one seat causes is that seat's loss, and one of ours is nobody's."""

import sys

import numpy as np
import pytest

import leitai
from leitai_agents.planner.search import Planner
from leitai_agents.sampler.gaussian import PredictiveSampler
from leitai_agents.sampler.interface import SAMPLERS
from leitai_agents.shadows.controller import REGISTER, Controller
from leitai_agents.shadows.reach import Reach
from leitai_agents.strategy.schema import load_strategy
from leitai_agents.terms import OWN_TERMS
from leitai_combat.records.events import Hit, Out
from leitai_combat.rules import load_rules
from leitai_server.bout import Bout
from leitai_server.protocol import requests
from leitai_server.workers import pipe
from leitai_server.workers.runner import BoutRunner


def divide(*_):
    return 1 / 0


def raising(error):
    def fail(*_):
        raise error

    return fail


@pytest.fixture
def having(monkeypatch):
    """A strategy with a controller, term or sampler of its own."""

    def make(kind, code):
        guard, planning = load_strategy("guard"), {"rollouts_per_second": 200}
        if kind == "term":
            monkeypatch.setitem(OWN_TERMS, "own", code)
            return guard.changed(weights={"own": 1}, planner=planning)
        if kind == "sampler":
            monkeypatch.setitem(SAMPLERS, "own", type("Own", (PredictiveSampler,), code))
            return guard.changed(sampler={"kind": "own"}, planner=planning)
        methods = {"update": lambda *_: None} | code
        monkeypatch.setitem(REGISTER, "own", type("Own", (Controller,), methods))
        return guard.changed(blend={"own": {"input": "planner"}, "gaze": {"input": "own"}})

    return make


def contest(*fighters, **rules):
    strategies = [load_strategy(one) if isinstance(one, str) else one for one in fighters]
    return Bout(strategies, load_rules().changed(round_seconds=0.2, **rules), 0, 2, contest=True)


def verdict(bout):
    return bout.result(0).winner, bout.result(0).reason


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    ("kind", "code", "said"),
    [
        ("controller", {"update": divide}, "ZeroDivisionError: division by zero"),
        ("controller", {"__init__": divide}, "ZeroDivisionError"),
        ("controller", {"update": lambda *_: sys.exit("\x1b[2J")}, "SystemExit: \\x1b[2J"),
        ("controller", {"update": lambda *args: args[2].set_all([np.nan])}, "finite angles"),
        ("term", divide, "ZeroDivisionError"),
        ("term", lambda _: "much", "must return a number"),
        ("sampler", {"search": divide}, "ZeroDivisionError"),
        ("sampler", {"__init__": divide}, "ZeroDivisionError"),
    ],
)
def test_a_seat_whose_code_raises_loses(having, play, seat, kind, code, said):
    fighters = ["guard"]
    fighters.insert(seat, having(kind, code))
    with contest(*fighters) as bout:
        play(bout)
    assert verdict(bout) == (1 - seat, "failure")
    assert list(bout.failures) == [seat]
    assert said in bout.failures[seat]


def test_a_controller_that_raises_on_being_hit_loses(having, play, monkeypatch):
    bout = contest("guard", having("controller", {"receive": divide}))
    blows = [Hit(0.0, 0, 1, "left_hand", "head", 5.0, 1.0, 100.0, (0.0, 0.0, 1.5), 1.0)]
    monkeypatch.setattr(bout.referee.judge, "decide", lambda bell: [blows.pop()] if blows else [])
    play(bout)
    assert verdict(bout) == (0, "failure")


def test_on_a_server_a_seat_whose_order_makes_its_controller_raise_loses(monkeypatch):
    monkeypatch.setattr(Reach, "update", divide)
    seats = (("ann", "guard"), ("bob", "guard"))
    runner = BoutRunner(pipe.Begin("bout", seats, load_rules(), 0, None, ()))
    order = requests.Send(node="reach", message={"hand": "left_hand", "to": [0, 0, 1.5]})
    runner.obey(pipe.Obey(0, order))
    result = runner.advance(pipe.Advance(())).result
    runner.close()
    assert (result.winner, result.reason) == (1, "failure")


def test_a_researcher_sees_their_own_exception(having):
    mine = KeyError("mine")
    with pytest.raises(KeyError) as raised:
        leitai.fight(having("controller", {"update": raising(mine)}), "guard", seconds=0.2)
    assert raised.value is mine


def test_a_failure_of_ours_or_of_the_machine_decides_nothing(having, play, monkeypatch):
    with pytest.raises(MemoryError):
        play(contest(having("controller", {"update": raising(MemoryError())}), "guard"))
    monkeypatch.setattr(Planner, "replan", divide)
    with pytest.raises(ZeroDivisionError):
        play(contest(having("term", divide), "guard"))


def test_when_both_fail_neither_wins(having, play):
    play(bout := contest(*[having("controller", {"update": divide})] * 2))
    assert verdict(bout) == (None, "failure")


def spoil_speed(bout, seat):
    bout.arena.qvel[seat][8] = np.nan


def spoil_targets(bout, seat):
    bout.agents[seat].act = lambda *_: np.full_like(bout.agents[seat].targets, np.inf)


def spoil_body(bout, seat):
    """Sound at the start of a step, and beyond MuJoCo's limits within it."""
    model, actuators = bout.arena.model, bout.arena.seats[seat].ctrl
    model.actuator_biasprm[actuators, 0], model.actuator_forcelimited[actuators] = 1e15, False


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("spoil", [spoil_speed, spoil_targets, spoil_body])
def test_a_seat_that_makes_the_simulation_diverge_loses(play, seat, spoil):
    spoil(bout := contest("guard", "guard"), seat)
    play(bout)
    assert (verdict(bout), list(bout.failures)) == ((1 - seat, "failure"), [seat])


@pytest.mark.parametrize("spoil", [None, spoil_speed, spoil_targets])
def test_in_a_crowd_the_others_box_on(having, play, spoil):
    middle = "guard" if spoil else having("controller", {"update": divide})
    bout = contest("guard", middle, "guard")
    if spoil:
        spoil(bout, 1)
    play(bout)
    assert bout.events[0] == Out(0.02, 1, "failure")
    assert (verdict(bout), bout.arena.time) == ((None, "draw"), 0.2)
