import pytest

from leitai_agents.strategy.schema import BUILT_IN
from leitai_server.network import demo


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
