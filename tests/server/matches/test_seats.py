import math
import os
import signal

import pytest

import leitai


@pytest.fixture(scope="module")
def unattended():
    """The bout that `scripted` and `guard` have when nobody gives an order."""
    return leitai.fight("scripted", "guard", seed=1, seconds=0.6).digest


def test_orders_in_lockstep_give_the_very_bout_that_a_local_coach_gets(operator):
    def coach(corners):
        corner = corners[0]
        match round(corner.observation.time / 0.02):
            case 2:
                corner.steer(0.5, 0.1)
                corner.fade("gaze", 0.25)
            case 10:
                corner.request("jab", "cross")
            case 40:
                corner.set_targets({"left_elbow": 0.3})

    def direct(seen):
        for order, fields in orders.get(seen["tick"], ()):
            assert operator.ask(order, **fields)["time"] == seen["time"]

    orders = {
        2: [("steer", {"forward": 0.5, "left": 0.1}), ("fade", {"node": "gaze", "weight": 0.25})],
        10: [("request", {"moves": ["jab", "cross"]})],
        40: [("targets", {"angles": {"left_elbow": 0.3}})],
    }
    operator.sit(operator.create(remote=[0], seconds=1))
    result = operator.play(direct)["result"]
    assert result["digest"] == leitai.fight("guard", "guard", seed=1, seconds=1, coach=coach).digest
    assert result["digest"] != leitai.fight("guard", "guard", seed=1, seconds=1).digest
    logged = [command["order"] for command in operator.all("commands")]
    assert logged == ["steer", "fade", "request", "send"]


def test_a_request_is_answered_while_its_worker_is_busy_with_the_time_it_applies(
    warm_site, operator
):
    operator.sit(ticket := operator.create(remote=[0]))
    operator.play(stop=3)
    match = warm_site.lobby.matches[ticket["bout"]]
    os.kill(pid := match.worker.pid, signal.SIGSTOP)
    try:
        before = operator.ask("request", moves=["jab"])["time"]
        operator.ask("ready", tick=3)
        warm_site.wait_until(lambda: match.order_time > before)
        after = operator.ask("request", moves=["cross"])["time"]
    finally:
        os.kill(pid, signal.SIGCONT)
    operator.play()
    assert [one["time"] for one in operator.all("commands")] == [before, after] == [0.06, 0.08]


def test_a_kick_is_refused_where_the_rules_allow_none(operator):
    kicker = {"name": "kicker", "text": 'extends = "guard"\ngraph.source = "kickboxing"'}
    seated = operator.sit(operator.create(kicker, remote=[0], rules={"kicks": False}))
    kick = next(move for move in seated["moves"] if "foot" in (move["striker"] or ""))
    operator.next("observation")
    assert "is a kick" in operator.ask("request", moves=[kick["name"]])["message"]


def test_an_observation_names_what_it_holds(operator):
    seated = operator.sit(operator.create(remote=[1]), seat=1)
    seen = operator.next("observation")
    assert (seen["seat"], seen["tick"], seen["move"], seen["boxing"]) == (1, 0, "guard", True)
    red, blue = seen["fighters"]
    assert len(blue["qpos"]) == 7 + len(seated["joints"]) == 1 + len(blue["qvel"])
    apart = math.dist(red["qpos"][:2], blue["qpos"][:2])
    assert seen["senses"]["distance"] == pytest.approx(apart)
    assert blue["places"]["head"][2] > blue["places"]["abdomen"][2]
    assert seen["blend"].keys() <= seated["tree"].keys()


BAD_ORDERS = [
    ("malformed", "steer", {"forward": math.nan, "left": 0}),
    ("malformed", "steer", {"forward": math.inf, "left": 0}),
    ("malformed", "steer", {"forward": [1, 2], "left": 0}),
    ("malformed", "targets", {"angles": {"left_elbow": math.nan}}),
    ("malformed", "targets", {"angles": [0.0] * 25}),
    ("malformed", "weigh", {"weights": {"defence": -math.inf}}),
    ("malformed", "fade", {"node": "gaze", "weight": math.nan}),
    ("malformed", "send", {"node": "targets", "message": {"angles": {"left_elbow": math.nan}}}),
    ("malformed", "request", {"moves": "jab"}),
    ("invalid", "steer", {"forward": 50, "left": 0}),
    ("invalid", "targets", {"angles": {"tail": 0}}),
    ("invalid", "targets", {"angles": {"left_elbow": 1}, "seconds": -1}),
    ("invalid", "weigh", {"weights": {"luck": 1}}),
    ("invalid", "fade", {"node": "gaze", "weight": 2}),
    ("invalid", "fade", {"node": "gaze", "weight": 0, "seconds": -1}),
    ("invalid", "fade", {"node": "nowhere", "weight": 1}),
    ("invalid", "send", {"node": "targets", "message": [1, 2]}),
    ("invalid", "send", {"node": "reach", "message": {"point": [1]}}),
    ("invalid", "request", {"moves": ["jab", "headbutt"]}),
    ("invalid", "request", {"moves": ["jab"] * 17}),
    ("invalid", "ready", {"tick": 99}),
]


def test_bad_orders_earn_errors_and_leave_the_bout_as_it_was(operator, unattended):
    operator.sit(operator.create("scripted", remote=[0], seconds=0.6))
    operator.play(stop=5)
    replies = [operator.ask(order, **fields) for _, order, fields in BAD_ORDERS]
    assert [reply.get("code") for reply in replies] == [code for code, *_ in BAD_ORDERS]
    assert [reply for reply in replies if "the server's log" in reply["message"]] == []
    operator.ask("ready", tick=5)
    assert operator.play()["result"]["digest"] == unattended


def test_a_silent_clients_fighter_carries_on_from_the_deadline(operator, unattended):
    operator.sit(operator.create("scripted", remote=[0], seconds=0.6, deadline=0.05))
    assert operator.next("ended")["result"]["digest"] == unattended
    assert [(one["time"], one["order"]) for one in operator.all("commands")] == [(0, "timeout")]


def test_real_time_waits_for_no_client(operator, unattended):
    operator.sit(operator.create("scripted", remote=[0], seconds=0.6, mode="realtime"))
    assert operator.next("ended")["result"]["digest"] == unattended
    assert operator.all("commands") == []


def test_in_lockstep_a_client_frozen_past_the_keepalive_resumes(warm_site, operator, enter, limit):
    tickets = [operator.create(remote=[0]), operator.create(remote=[0, 1], mode="realtime")]
    limit(keepalive_seconds=1)
    frozen = enter(stalls=True)
    frozen.sit(tickets[0])
    frozen.play(stop=3)
    frozen.send("list")  # its reply is the last that the client's reader takes
    witness = enter(stalls=True)
    witness.sit(tickets[1])
    witness.send("list")
    seat = warm_site.lobby.matches[tickets[1]["bout"]].seats[0]
    warm_site.wait_until(
        lambda: seat.occupant is None
    )  # it froze later, and has been dropped for it
    assert frozen.ask("ready", tick=3)["type"] == "ok"
    assert frozen.play()["state"] == "finished"
    assert frozen.all("commands") == []


def test_a_dropped_client_returns_to_its_seat_and_its_tick(operator, enter, unattended):
    ticket, first = operator.create("scripted", remote=[0], seconds=0.6), enter()
    first.sit(ticket)
    first.play(stop=7)
    first.socket.socket.shutdown(2)
    again = enter()
    again.sit(ticket)
    assert again.next("observation")["tick"] == 7
    again.ask("ready", tick=7)
    assert again.play()["result"]["digest"] == unattended


def test_the_newest_connection_has_the_seat_and_the_one_before_only_watches(operator, enter):
    ticket, old, new = operator.create(remote=[0]), enter(), enter()
    old.sit(ticket)
    old.next("observation")
    new.sit(ticket)
    assert old.next("unseated")["seat"] == 0
    assert old.ask("request", moves=["jab"])["code"] == "forbidden"
    new.play(lambda _: new.ask("request", moves=["jab"]))
    assert old.next("ended")["state"] == "finished"
    assert new.all("commands")
    assert old.all("commands") == []


def test_a_seat_that_nobody_takes_stops_the_bout(operator):
    ticket = operator.create(remote=[1], wait=0.05)
    ended = operator.see(ticket)
    assert (ended["state"], ended["reason"]) == ("stopped", "nobody took seat 1 within 0.05 s")
    assert operator.sit(ticket, seat=1)["code"] == "wrong_state"


def test_orders_before_the_bell_are_in_the_wrong_state(operator):
    operator.sit(operator.create(remote=[0, 1]))
    assert operator.ask("request", moves=["jab"])["code"] == "wrong_state"


def test_live_edits_are_saved_even_after_the_bout(operator, tmp_path):
    operator.sit(operator.create(remote=[0]))
    operator.next("observation")
    operator.ask("weigh", weights={"defence": 2.5})
    operator.ask("fade", node="gaze", weight=0.25)
    during = operator.ask("save")
    operator.ask("ready", tick=0)
    assert operator.next("observation")["weights"]["defence"] == 2.5
    operator.ask("ready", tick=1)
    operator.play()
    assert operator.ask("save")["text"] == during["text"]
    (tmp_path / "mine.toml").write_text(during["text"], encoding="utf-8")
    saved = leitai.load_strategy(tmp_path / "mine.toml")
    assert (saved.weights["defence"], saved.blend["gaze"].weight) == (2.5, 0.25)


def test_a_seats_orders_have_a_total_size(operator, enter, limit):
    limit(order_bytes=100)
    operator.sit(operator.create(remote=[0]))
    operator.next("observation")
    replies = [operator.ask("request", moves=["jab"]) for _ in range(5)]
    assert replies[0]["type"] == "applied"
    assert "limit of 100 bytes" in replies[-1]["message"]
