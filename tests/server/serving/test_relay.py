import multiprocessing

import msgspec

from leitai_agents.strategy import load_strategy
from leitai_combat.replay import Events, Pose
from leitai_combat.rules import load_rules
from leitai_server.bout import Bout


def test_a_served_bout_is_the_headless_one_at_the_wall_clocks_pace(site, join):
    names, seconds = ("balanced", "guard"), 3.0
    rules = load_rules().changed(round_seconds=seconds)
    with Bout([load_strategy(name) for name in names], rules, seed=5, workers=1) as bout:
        entries = []
        while not bout.over:
            entries += bout.tick()

    viewer, stuck = join(site.url), join(site.url, stalls=True)
    served = viewer.create(*names, seed=5, seconds=seconds)["bout"]
    for client in (viewer, stuck):
        client.send(type="watch", bout=served)
    messages = [viewer.next("setup")]
    before = viewer.received_bytes
    last = [entry for entry in entries if isinstance(entry, Pose)][-1]
    messages += viewer.until(lambda got: got.get("poses", [{}])[0].get("time") == last.time)

    events = [event for entry in entries if isinstance(entry, Events) for event in entry.events]
    received = [event for message in messages for event in message.get("events", ())]
    assert msgspec.convert({"events": received}, Events).events == tuple(events)
    assert received[-1]["kind"] == "verdict"
    poses = [message for message in messages if message["type"] == "poses"]
    assert poses[-1]["poses"][0]["qpos"] == last.qpos
    assert poses[-1]["arrived"] - poses[0]["arrived"] > 0.9 * seconds
    assert len(poses) >= 30 * seconds
    assert viewer.received_bytes - before < 40_000 * seconds
    assert {message["type"] for message in messages} == {"setup", "bouts", "poses", "events"}


def test_a_killed_worker_ends_only_its_bout_and_frees_its_place(site, join):
    client = join(site.url)
    others = set(multiprocessing.active_children())
    doomed = client.create("guard", "guard", seconds=300)["bout"]
    client.send(type="watch", bout=doomed)
    client.next("poses")
    (worker,) = set(multiprocessing.active_children()) - others
    spared = client.create("guard", "guard", seconds=1)["bout"]
    assert client.create("guard", "guard")["code"] == "busy"

    worker.kill()
    listings = client.until_state(doomed, "failed")[-1]["bouts"]
    assert listings[0]["reason"] == "its worker was killed by signal 9"
    assert client.until_state(spared, "finished", "failed")[-1]["bouts"][1]["state"] == "finished"
    assert client.create("guard", "guard")["type"] == "created"
    site.close()
    assert set(multiprocessing.active_children()) <= others
