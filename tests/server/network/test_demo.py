import pytest

from leitai_agents.strategy.schema import BUILT_IN
from leitai_server.network import demo


@pytest.fixture
def next_bout(gym, monkeypatch):
    """Run the demo in the gym, and wait for a bout that has not been seen before."""
    monkeypatch.setattr(demo, "CARD", (("guard", "scripted"),))
    monkeypatch.setattr(demo, "INTERVAL", 0.1)
    gym.wait_until(lambda: not gym.lobby.attended)
    playing, seen = gym.start(demo.play_demo, gym.lobby), set()

    def wait():
        gym.wait_until(lambda: gym.lobby.matches.keys() - seen)
        (bout,) = gym.lobby.matches.keys() - seen
        seen.add(bout)
        return gym.lobby.matches[bout]

    yield wait
    playing.cancel()


def test_the_demo_bills_only_built_in_strategies():
    assert {name for names in demo.CARD for name in names} <= set(BUILT_IN)


def test_after_its_first_bout_the_demo_waits_for_someone_to_watch(gym, next_bout, enter):
    first = next_bout()
    gym.wait_until(lambda: first.tick > 0)
    gym.call(first.stop, "the test has seen it")
    second = next_bout()
    gym.wait_until(lambda: second.broadcast.listing.state == "paused")
    assert second.tick == 0
    enter().listed(second.bout, state="running")


def test_the_demo_makes_way_for_a_clients_bout_and_then_goes_on(gym, next_bout, enter):
    shown, ann = next_bout(), enter("ann")
    own = ann.create(remote=[0])
    assert gym.call(shown.outcome).reason == "it made way for another bout"
    assert next_bout().bout == own["bout"]
    ann.ask("stop", bout=own["bout"])
    assert next_bout().plan.expendable
