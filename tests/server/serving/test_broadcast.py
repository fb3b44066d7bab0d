import pytest
from websockets.exceptions import ConnectionClosed


def watch(client, broadcast):
    client.send(type="watch", bout=broadcast.listing.bout)
    return client.next("setup")


def until_tick(client, number):
    return client.until(lambda got: "poses" in got and got["poses"][0]["scores"][0] == number)


def count(messages, field):
    return sum(len(message.get(field, ())) for message in messages)


def test_a_late_viewer_gets_the_scene_the_hits_and_the_scoreboard_at_once(site, join):
    bout = site.stage_bout()
    for number in range(1, 101):
        site.tick(bout, number, hit=number % 10 == 0)
    late = join(site.url)
    assert [seat["strategy"] for seat in watch(late, bout)["scene"]["seats"]] == ["ann", "bob"]
    assert len(late.receive()["events"]) == 10
    (pose,) = late.receive()["poses"]
    assert (pose["scores"], pose["clock"]) == ([100, 0], 28)


def test_a_slow_viewer_skips_poses_but_misses_no_hit(site, join):
    bout = site.stage_bout()
    slow, quick = join(site.url, stalls=True), join(site.url)
    watch(slow, bout)
    watch(quick, bout)
    for number in range(1, 2001):
        site.tick(bout, number, hit=number % 20 == 0)
    seen = {client: until_tick(client, 2000) for client in (quick, slow)}
    assert count(seen[quick], "events") == count(seen[slow], "events") == 100
    assert count(seen[slow], "poses") < 1000 < count(seen[quick], "poses")


def test_a_viewer_that_never_reads_is_dropped_and_the_others_go_on(open_site, join):
    site = open_site(queued_messages=200)
    bout = site.stage_bout()
    stuck, quick = join(site.url, stalls=True), join(site.url)
    watch(stuck, bout)
    watch(quick, bout)
    for number in range(1, 1501):
        site.tick(bout, number, hit=True)
        if number % 100 == 0:
            assert count(until_tick(quick, number), "events") == 100
    with pytest.raises(ConnectionClosed):
        until_tick(stuck, 1500)


def test_watching_another_bout_ends_the_first_stream(site, join):
    first, second = site.stage_bout(), site.stage_bout()
    viewer = join(site.url)
    watch(viewer, first)
    watch(viewer, second)
    site.tick(first, 1, hit=True)
    site.tick(second, 2)
    assert {message["bout"] for message in until_tick(viewer, 2)} == {second.listing.bout}


def test_old_bouts_leave_the_list(open_site, join):
    site = open_site(finished_bouts=2)
    live = site.stage_bout()
    for _ in range(6):
        site.call(site.stage_bout().enter, "finished")
    listings = join(site.url).next("bouts")["bouts"]
    assert listings[0]["bout"] == live.listing.bout
    assert [listing["state"] for listing in listings[1:]] == ["finished"] * 3
