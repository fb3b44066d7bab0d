import pytest
from websockets.exceptions import ConnectionClosed

import leitai
from leitai_server.limits import Limits
from leitai_server.matches.lobby import RECENT


def watch(client, broadcast, **fields):
    client.ask("watch", bout=broadcast.listing.bout, **fields)
    return client.next("setup")


def until_tick(client, number):
    client.until(lambda got: "poses" in got and got["poses"][-1]["scores"][0] == number)


def test_a_late_viewer_gets_the_arena_names_score_and_clock_at_once(operator, enter):
    ticket = operator.create("scripted", "guard", remote=[0], seconds=20, seed=2)
    operator.sit(ticket)
    operator.play(stop=500)
    late = enter()
    late.ask("watch", bout=ticket["bout"])
    setup, pose = late.next("setup"), late.until(lambda got: "poses" in got)["poses"][-1]
    if pose["time"] < 9.99:  # the very latest poses may still have been in their gap
        pose = late.next("poses")["poses"][-1]
    assert [seat["strategy"] for seat in setup["scene"]["seats"]] == ["scripted", "guard"]
    assert {"0/pelvis", "1/pelvis"} <= {link["name"] for link in setup["stage"]}
    assert pose["clock"] == pytest.approx(10)
    points = sum(event.get("points", 0) for event in late.all("events"))
    assert pose["scores"][0] == pytest.approx(points, abs=0.05)
    assert points > 0


def test_history_has_every_pose_once_and_in_order(site, join):
    bout, early = site.fake_bout(), join(site.url)
    watch(early, bout)
    for number in range(500):
        site.tick(bout, number, hit=number % 10 == 0)
    until_tick(early, 499)
    viewer = join(site.url)
    watch(viewer, bout, history=True)
    until_tick(viewer, 499)
    assert [pose["scores"][0] for pose in viewer.all("poses")] == list(range(500))
    assert len(viewer.all("events")) == 50


def test_a_slow_viewer_skips_poses_but_misses_no_hit(site, join):
    bout = site.fake_bout()
    slow, quick = join(site.url, stalls=True), join(site.url)
    watch(slow, bout)
    watch(quick, bout)
    for number in range(1, 61):
        site.tick(bout, number, hit=True, size=20_000)
        until_tick(quick, number)
    until_tick(slow, 60)
    assert len(quick.all("events")) == len(slow.all("events")) == 60
    assert len(slow.all("poses")) < 20 < len(quick.all("poses")) == 60


def test_a_viewer_that_never_reads_is_dropped_and_the_others_go_on(open_site, join):
    site = open_site(limits=Limits(queued_messages=200))
    bout = site.fake_bout()
    stuck, quick = join(site.url, stalls=True), join(site.url)
    watch(stuck, bout)
    watch(quick, bout)
    for number in range(1, 1501):
        site.tick(bout, number, hit=True)
        if number % 100 == 0:
            until_tick(quick, number)
    assert len(quick.all("events")) == 1500
    with pytest.raises(ConnectionClosed):
        until_tick(stuck, 1500)


def test_a_viewer_that_never_reads_neither_holds_a_bout_up_nor_changes_it(operator, enter):
    ticket = operator.create("scripted", "scripted", seconds=4, mode="realtime", paused=True)
    stuck = enter(stalls=True)
    for _ in range(5):  # more set-ups than its buffers hold
        stuck.send("watch", bout=ticket["bout"])
    operator.ask("resume", bout=ticket["bout"])
    served = operator.see(ticket, history=True)["result"]
    alone = leitai.fight("scripted", "scripted", seed=1, seconds=4)
    assert served["digest"] == alone.digest
    kinds = [event["kind"] for event in operator.all("events")]
    assert kinds.count("hit") == len(alone.hits)
    assert kinds.count("block") == sum(card.blocks for card in alone.fighters)
    assert len(kinds) > 1


def test_watching_another_bout_ends_the_first_stream(site, join):
    first, second = site.fake_bout(), site.fake_bout()
    viewer = join(site.url)
    watch(viewer, first)
    watch(viewer, second)
    site.tick(first, 1, hit=True)
    site.tick(second, 2)
    until_tick(viewer, 2)
    assert (len(viewer.all("poses")), viewer.all("events")) == (1, [])


def test_old_bouts_leave_the_list_and_live_ones_stay(site, join):
    live, client = site.fake_bout(), join(site.operator_url)
    for _ in range(RECENT + 3):
        bout = client.create(remote=[0])["bout"]
        client.ask("stop", bout=bout)
        client.listed(bout, state="stopped")
    listings = join(site.url).next("bouts")["bouts"]
    assert listings[0]["bout"] == live.listing.bout
    assert [listing["state"] for listing in listings[1:]] == ["stopped"] * RECENT
