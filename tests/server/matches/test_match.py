import gc
import os
import signal

import pytest

import leitai
from leitai_server.limits import Limits
from leitai_server.matches.broadcast import Broadcast
from leitai_server.matches.match import Match
from leitai_server.network.handlers import RequestHandler
from leitai_server.protocol.requests import Weigh
from leitai_server.workers.pipe import Advance, Begin, Export, Obey
from leitai_server.workers.pool import WorkerPool
from leitai_server.workers.runner import BoutRunner


@pytest.fixture
def runner():
    runner = BoutRunner(
        Begin(
            bout="a",
            strategies=(("guard", "guard"),) * 2,
            rules=leitai.load_rules(),
            seed=1,
            replay=None,
            observed=(),
        )
    )
    yield runner
    runner.close()


def until_pose(client, time):
    client.until(lambda got: "poses" in got and got["poses"][-1]["time"] > time - 0.001)


def test_a_paused_bout_steps_by_exact_ticks_and_ends_as_it_would_have(warm_site, operator):
    ticket = operator.create("scripted", paused=True, mode="realtime", seconds=0.4)
    bout = ticket["bout"]
    operator.ask("watch", bout=bout)
    until_pose(operator, 0)
    for ticks, reached in ((3, 3), (1, 4)):
        operator.ask("step", bout=bout, ticks=ticks)
        until_pose(operator, reached * 0.02)
        warm_site.wait_until(lambda: warm_site.lobby.find(bout).listing.state == "paused")
        assert warm_site.lobby.matches[bout].tick == reached
    operator.ask("resume", bout=bout)
    alone = leitai.fight("scripted", "guard", seed=1, seconds=0.4)
    assert operator.next("ended")["result"]["digest"] == alone.digest
    assert operator.ask("pause", bout=bout)["code"] == "wrong_state"


def test_a_stopped_bout_leaves_a_replay_and_a_worker_that_is_fit_for_the_next(warm_site, operator):
    ticket = operator.create(seconds=600, mode="realtime")
    operator.ask("watch", bout=ticket["bout"])
    until_pose(operator, 0.1)
    operator.ask("pause", bout=ticket["bout"])
    operator.listed(ticket["bout"], state="paused")
    operator.ask("stop", bout=ticket["bout"])
    assert operator.next("ended")["reason"] == "the operator stopped it"
    assert leitai.load_replay(warm_site.replays / f"{ticket['bout']}.leitai").times[-1] >= 0.1
    alone = leitai.fight("guard", "guard", seed=1, seconds=0.2)
    assert operator.see(operator.create())["result"]["digest"] == alone.digest


def test_a_bout_cannot_keep_its_worker_for_ever(operator, limit):
    limit(wall_seconds=0.1)
    assert operator.see(operator.create(paused=True))["reason"] == "it went on for over 0.1 s"


def test_a_bout_is_stopped_past_its_limit_of_processor_time(operator, limit):
    limit(cpu_seconds=0.05, cpu_rate=0)
    ended = operator.see(operator.create(seconds=600))
    assert (ended["state"], "more processor time" in ended["reason"]) == ("stopped", True)


def test_one_seat_cannot_spend_the_bouts_processor_time(runner, monkeypatch):
    monkeypatch.setattr("leitai_server.workers.runner.ORDER_SECONDS", 0)
    runner.obey(Obey(0, Weigh({"defence": 2})))
    with pytest.raises(leitai.InputError, match="limit of processor time"):
        runner.obey(Obey(0, Weigh({"defence": 3})))
    runner.obey(Obey(1, Weigh({"defence": 3})))
    assert runner.export(Export((0,), last=True)).strategies[0].text


def test_a_seat_whose_own_controller_fails_loses_a_served_bout(runner, monkeypatch):
    def fail(seen):
        raise leitai.InputError("its controller has no answer")

    monkeypatch.setattr(runner._bout.agents[0], "prepare", fail)
    result = runner.advance(Advance(())).result
    assert (result.winner, result.reason) == (1, "failure")


def test_one_player_holds_at_most_half_of_the_workers(warm_site, enter, monkeypatch):
    monkeypatch.setattr(warm_site.lobby, "pool", pool := WorkerPool(2))
    ann, bob = enter("ann"), enter("bob")
    tickets = [client.create(paused=True) for client in (ann, ann, bob)]
    matches = [warm_site.lobby.matches[ticket["bout"]] for ticket in tickets]
    warm_site.wait_until(lambda: sum(match.began for match in matches) == 2)
    assert [match.began for match in matches] == [True, False, True]
    for match in reversed(matches):
        warm_site.call(match.stop, "the test is over")
    warm_site.call(pool.close)


def test_killing_a_worker_ends_only_its_bout_with_a_reason_and_a_replay(warm_site, operator, enter):
    clients = enter(), enter()
    tickets = [operator.create(remote=[0]) for _ in clients]
    for client, ticket in zip(clients, tickets, strict=True):
        client.sit(ticket)
    for client in clients:
        client.play(stop=5)
    os.kill(warm_site.lobby.matches[tickets[0]["bout"]].worker.pid, signal.SIGKILL)
    ended = clients[0].next("ended")
    assert (ended["state"], ended["reason"]) == ("failed", "its worker was killed by signal 9")
    assert clients[0].ask("save")["code"] == "wrong_state"
    clients[1].ask("ready", tick=5)
    assert clients[1].play()["state"] == "finished"
    assert operator.see(tickets[0])["state"] == "failed"
    assert operator.all("poses")[-1]["time"] == pytest.approx(0.1)


def test_bouts_queue_for_a_worker_and_are_fought_in_order(open_site, join):
    client = join(open_site(limits=Limits(bouts=1)).operator_url)
    first, dropped, last = client.create(paused=True), client.create(), client.create()
    client.listed(last["bout"], state="queued")
    client.ask("stop", bout=dropped["bout"])
    client.ask("resume", bout=first["bout"])
    assert client.see(last)["state"] == "finished"
    assert [client.see(one)["state"] for one in (first, dropped)] == ["finished", "stopped"]


def test_ended_bouts_and_closed_connections_are_let_go(warm_site, enter):
    def count():
        gc.collect()
        return sum(type(one) in (Match, Broadcast, RequestHandler) for one in gc.get_objects())

    before = count()
    for _ in range(5):
        client = enter("operator")
        client.sit(client.create(remote=[0], seconds=0.1))
        client.play()
        client.socket.close()
    warm_site.wait_until(lambda: count() <= before)
