"""What a tournament uses to show its bouts and to seat its players' bots."""

import urllib.request

import leitai
from leitai_combat.records.replay import ReplayWriter
from leitai_server.matches.following import follow_replay
from leitai_server.network.pages import Page
from leitai_server.workers.plans import BoutPlan, SeatPlan


def start(warm_site, seat, **settings):
    rules = leitai.load_rules().changed(round_seconds=0.2)
    plan = BoutPlan([seat, SeatPlan("guard")], rules, mode="lockstep", **settings)
    return warm_site.call(warm_site.lobby.start, plan)


def test_a_seat_that_spends_its_reserve_loses_by_timeout(warm_site, enter, tmp_path):
    seat = SeatPlan("guard", player="ann", reserve=0.05)
    match, ann = start(warm_site, seat, deadline=0.01, replay=tmp_path / "a.leitai"), enter("ann")
    ann.ask("sit", bout=match.bout, seat=0)
    result = warm_site.call(match.outcome).result
    assert (result.winner, result.reason) == (1, "timeout")
    ann.next("ended")
    assert ann.all("events")[-1]["reason"] == "timeout"
    assert leitai.load_replay(tmp_path / "a.leitai").events[-1].reason == "timeout"


def test_a_named_seat_keeps_its_name_whatever_its_client_brings(warm_site, enter):
    match = start(warm_site, SeatPlan(player="ann", name="Ann's bot", reserve=600))
    ann = enter("ann")
    ann.ask("sit", bout=match.bout, seat=0, strategy="scripted")
    assert ann.next("setup")["scene"]["seats"][0]["strategy"] == "Ann's bot"
    assert ann.play()["result"]["fighters"][0]["strategy"] == "Ann's bot"
    assert match.broadcast.listing.seats[0].strategy == "Ann's bot"


def test_an_outcome_says_who_never_came(warm_site):
    assert warm_site.call(start(warm_site, SeatPlan(player="ann"), wait=0.01).outcome).absent == (
        0,
    )


def test_a_replay_is_shown_live_while_another_process_writes_it(site, join, tmp_path):
    whole, growing, viewer = tmp_path / "a.leitai", tmp_path / "b.leitai", join(site.operator_url)
    result = leitai.fight("scripted", "guard", seconds=0.4, replay=whole)
    data = whole.read_bytes()
    growing.write_bytes(data[:-2001])
    showing = site.start(follow_replay, site.lobby, growing)
    (listing,) = viewer.until(lambda message: message.get("bouts"))["bouts"]
    viewer.ask("watch", bout=listing["bout"], history=True)
    assert viewer.next("setup")["live"]
    assert viewer.ask("stop", bout=listing["bout"])["code"] == "wrong_state"
    with growing.open("ab") as file:
        file.write(data[-2001:])
    assert viewer.next("ended")["state"] == "finished"
    assert showing.result(300).verdict.reason == result.reason
    assert viewer.all("poses")[-1]["time"] == leitai.load_replay(whole).times[-1]
    assert viewer.all("notes") == []


def test_a_replay_that_stops_growing_is_given_up(site, samples, tmp_path):
    with ReplayWriter(tmp_path / "a.leitai") as writer:
        writer.write([leitai.load_replay(samples / "replay-1.leitai").scene])
    listing = site.call(follow_replay, site.lobby, tmp_path / "a.leitai", 0.05)
    assert (listing.state, listing.reason) == ("failed", "its replay has not grown for 0.05 s")


def test_more_pages_are_served_beside_the_viewer(open_site):
    site = open_site(pages={"/standings": Page(b"1. ann")}.get)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for path, body in (("standings", b"1. ann"), ("healthz", b"ok\n")):
        with direct.open(site.url + path) as reply:
            assert reply.read() == body
