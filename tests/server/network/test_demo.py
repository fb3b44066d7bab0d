import pytest

from leitai_agents.strategy.schema import BUILT_IN
from leitai_combat.records.events import Hit, Verdict
from leitai_combat.records.replay import load_replay
from leitai_server.network import demo
from leitai_server.replays import demo_recording
from leitai_server.workers.plans import BoutPlan, SeatPlan


@pytest.fixture
def next_bout(warm_site, monkeypatch):
    """Run the demo in the warm_site, and wait for a bout that has not been seen before."""
    monkeypatch.setattr(demo, "PAIRINGS", (("guard", "scripted"),))
    monkeypatch.setattr(demo, "INTERVAL", 0.1)
    warm_site.wait_until(lambda: not warm_site.lobby.has_clients)
    playing, seen = warm_site.start(demo.play_demo, warm_site.lobby), set()

    def wait():
        warm_site.wait_until(lambda: warm_site.lobby.matches.keys() - seen)
        (bout,) = warm_site.lobby.matches.keys() - seen
        seen.add(bout)
        return warm_site.lobby.matches[bout]

    yield wait
    playing.cancel()


def test_the_demo_bills_only_built_in_strategies():
    assert {name for names in demo.PAIRINGS for name in names} <= set(BUILT_IN)


def test_the_recording_is_a_small_whole_bout_with_hits_and_no_secrets():
    replay = load_replay(demo_recording.PATH)
    assert demo_recording.PATH.stat().st_size < 400_000
    assert sum(isinstance(event, Hit) for event in replay.events) >= 5
    assert isinstance(replay.events[-1], Verdict)
    assert (replay.inspector, replay.commands, replay.checkpoints) == ((), (), ())


@pytest.fixture
def held_bout(warm_site):
    """A bout that stands at its first tick, as one does whose worker is about to compile."""
    match = warm_site.call(warm_site.lobby.start, BoutPlan([SeatPlan("guard")] * 2, paused=True))
    warm_site.wait_until(lambda: match.tick == 0)
    return match


def test_the_recording_repeats_until_the_live_bout_moves(
    warm_site, held_bout, enter, monkeypatch, tmp_path
):
    monkeypatch.setattr(demo_recording, "SECONDS", 0.2)
    monkeypatch.setattr(demo_recording, "FIGHTERS", ("guard", "guard"))
    monkeypatch.setattr(demo_recording, "PATH", tmp_path / "short.leitai")
    demo_recording.record(demo_recording.PATH)
    viewer, shown = enter(), set()
    warm_site.call(lambda: held_bout.broadcast.relist(state="compiling"))
    showing = warm_site.start(demo.show_recording_while_compiling, warm_site.lobby, held_bout)
    while len(shown) < 2:
        listings = viewer.next("bouts")["bouts"]
        shown |= {one["bout"] for one in listings if one["recorded"] and one["state"] == "running"}
    warm_site.call(held_bout.pacer.resume)
    showing.result(60)
    warm_site.wait_until(lambda: list(warm_site.lobby._live) == [held_bout.bout])


def test_a_bout_that_compiles_nothing_gets_no_recording(warm_site, held_bout, monkeypatch):
    warm_site.call(held_bout.pacer.pause, 1)
    warm_site.wait_until(lambda: held_bout.tick == 1)  # by which a cold worker has compiled
    followed = []
    monkeypatch.setattr(demo, "follow_replay", lambda *given, **_: followed.append(given))
    showing = warm_site.start(demo.show_recording_while_compiling, warm_site.lobby, held_bout)
    warm_site.call(held_bout.pacer.resume)
    showing.result(60)
    assert followed == []


def test_after_its_first_bout_the_demo_waits_for_someone_to_watch(warm_site, next_bout, enter):
    first = next_bout()
    warm_site.wait_until(lambda: first.tick > 0)
    warm_site.call(first.stop, "the test has seen it")
    second = next_bout()
    warm_site.wait_until(lambda: second.broadcast.listing.state == "paused")
    assert second.tick == 0
    enter().listed(second.bout, state="running")


def test_the_demo_makes_way_for_a_clients_bout_and_then_goes_on(warm_site, next_bout, enter):
    shown, ann = next_bout(), enter("ann")
    own = ann.create(remote=[0])
    assert warm_site.call(shown.outcome).reason == "it made way for another bout"
    assert next_bout().bout == own["bout"]
    ann.ask("stop", bout=own["bout"])
    assert next_bout().plan.expendable
