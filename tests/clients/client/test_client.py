import asyncio
import re
import threading
from contextlib import contextmanager
from pathlib import Path

import msgpack
import numpy as np
import pytest
from websockets.sync.server import serve

import leitai
from leitai.client.channel import _decode

ROOT = Path(__file__).parents[3]
LOCKSTEP = {"remote": [0], "seed": 1, "mode": "lockstep", "deadline": 600}


@contextmanager
def greeting_with(message):
    with serve(lambda socket: socket.send(message), "127.0.0.1", 0) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{other.socket.getsockname()[1]}/"


def test_a_policy_fights_the_same_bout_on_a_server(server, samples):
    policy = samples / "policy-1.onnx"
    ticket = server.create(policy, "guard", seconds=0.6, seed=1, mode="lockstep")
    with server.watch(ticket.bout) as stream:
        list(stream)
    assert stream.result.digest == leitai.fight(policy, "guard", seed=1, seconds=0.6).digest


def test_one_function_directs_a_corner_and_a_seat_to_the_same_bout(server):
    def direct(corner, time):
        if time == 0:
            corner.steer(np.float32(0.5), 0, seconds=1)
            corner.request("jab", "cross")
            corner.fade("gaze", 0.5)
            corner.weigh(defence=3)
            corner.set_targets({"neck_turn": np.float64(0.2)})

    ticket = server.create("guard", "guard", seconds=0.6, **LOCKSTEP)
    with server.sit(ticket.bout, 0, ticket.tokens[0]) as seat:
        assert "jab" in seat.moves
        ticks = [direct(seat, seen.time) or seen.tick for seen in seat]
        assert seat.strategy().weights["defence"] == 3
    assert ticks == list(range(30))

    def coach(corners):
        direct(corners[0], corners[0].observation.time)

    local = leitai.fight("guard", "guard", seed=1, seconds=0.6, coach=coach)
    assert seat.result.digest == local.digest


def test_strategy_and_rules_files_are_sent_to_the_server(server, tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "scripted"\nstyle.distance = 0.7')
    (tmp_path / "rules.toml").write_text("rounds = 2\nround_seconds = 0.2")
    options = {"seed": 2, "rules": tmp_path / "rules.toml"}
    ticket = server.create(tmp_path / "mine.toml", "guard", mode="lockstep", **options)
    with server.watch(ticket.bout, history=True) as stream:
        poses = [item for item in stream if isinstance(item, leitai.Pose)]
    assert (stream.scene.seats[0].strategy, poses[-1].round) == ("mine", 2)
    assert stream.result.digest == leitai.fight(tmp_path / "mine.toml", "guard", **options).digest
    assert server.replays(count=1)[0].bout == ticket.bout


def test_a_guest_gets_its_strategy_back_and_its_host_does_not(server, url):
    mine = leitai.load_strategy("guard").changed(weights={"defence": 1.234})
    ticket = server.create("guard", "guard", seconds=0.2, **LOCKSTEP)
    place = ticket.bout, 0, ticket.tokens[0]
    with leitai.connect(url) as guest:
        with guest.sit(*place, strategy=mine) as seat:
            next(iter(seat))
        with server.sit(*place) as seat, pytest.raises(leitai.InputError, match="brought"):
            seat.strategy()
        with guest.sit(*place) as seat:
            assert seat.strategy().weights["defence"] == 1.234
            list(seat)
        with guest.watch(ticket.bout) as stream:
            assert 0 in {item.seat for item in stream if hasattr(item, "notes")}


def test_two_async_bots_share_a_bout(url, tokens):
    async def box(server, ticket, number, move):
        async with server.sit(ticket.bout, number, ticket.tokens[number]) as seat:
            moves = set()
            async for seen in seat:
                moves.add(seen.move)
                if seen.tick == 0:
                    assert await seat.request(move) == 0
        return moves

    async def main():
        async with leitai.connect_async(f"{url}#token={tokens['ann']}") as server:
            options = LOCKSTEP | {"remote": [0, 1]}
            ticket = await server.create("guard", "guard", seconds=0.4, **options)
            bots = box(server, ticket, 0, "jab"), box(server, ticket, 1, "duck")
            return await asyncio.gather(*bots)

    assert asyncio.run(main()) == [{"guard", "jab"}, {"guard", "duck"}]


def test_a_seat_and_a_stream_outlive_cut_lines_and_miss_nothing(server, relay, first_seed):
    local = first_seed(
        lambda seed: leitai.fight("scripted", "guard", seed=seed, seconds=2),
        lambda result: result.hits,
    )
    ticket = server.create("scripted", "guard", seconds=2, **LOCKSTEP | {"seed": local.seed})
    with (
        leitai.connect(relay.url) as far,
        far.watch(ticket.bout, history=True) as stream,
        far.sit(ticket.bout, 0, ticket.tokens[0]) as seat,
    ):
        for seen in seat:
            if seen.tick in (0, 70, 99):
                relay.cut()
        items = list(stream)
    assert seat.result.digest == stream.result.digest == local.digest
    assert tuple(item for item in items if isinstance(item, leitai.Hit)) == local.hits != ()
    assert seat.events == stream.events
    times = [item.time for item in items if isinstance(item, leitai.Pose)]
    assert times == sorted(set(times))


def test_a_bot_takes_each_seat_that_is_kept_for_its_player(server, url, tokens):
    options = {"players": {1: "ann"}, "seconds": 0.1, "mode": "lockstep"}
    waiting = {server.create("guard", "guard", **options).bout for _ in range(2)}
    with leitai.connect(url, tokens["ann"]) as ann:
        for seat in ann.seats("scripted"):
            list(seat)
            assert seat.result.fighters[1].strategy == "scripted"
            waiting.remove(seat.bout)
            if not waiting:
                break
    with pytest.raises(leitai.InputError, match="kept for players"):
        next(server.seats())


def test_a_bot_is_told_when_its_seat_is_taken(server):
    ticket = server.create("guard", "guard", seconds=1, **LOCKSTEP)
    place = ticket.bout, 0, ticket.tokens[0]
    with server.sit(*place) as old, server.sit(*place):
        with pytest.raises(leitai.InputError, match="another connection took seat 0"):
            list(old)
        server.stop(ticket.bout)


def test_a_bout_is_stepped_and_stopped_and_then_has_no_result(server):
    bout = server.create("guard", "guard", paused=True).bout
    assert server.bouts()[-1].live
    with server.watch(bout, history=True) as stream:
        server.step(bout, 5)
        for item in stream:
            if isinstance(item, leitai.Pose) and item.time > 0.099:
                server.stop(bout)
    with pytest.raises(leitai.InputError, match="no result: the operator stopped it"):
        _ = stream.result


def test_a_refusal_is_an_input_error_with_the_servers_code(server, url):
    ticket = server.create("guard", "guard", seconds=0.1, **LOCKSTEP)
    with server.sit(ticket.bout, 0, ticket.tokens[0]) as seat:
        for code, words, mistake in (
            ("invalid", "choose from: guard", lambda: seat.request("headbutt")),
            ("malformed", "forward", lambda: seat.steer(np.nan, 0)),
            ("malformed", "plain data", lambda: seat.send("gaze", object())),
            ("unknown_bout", "no bout", lambda: server.watch("none").__enter__()),
            ("forbidden", "token", lambda: server.sit(ticket.bout, 1).__enter__()),
            ("forbidden", "token", lambda: leitai.connect(url, "wrong").__enter__()),
        ):
            with pytest.raises(leitai.InputError, match=words) as caught:
                mistake()
            assert caught.value.code == code
        list(seat)
        assert seat.request("jab") is None


def test_a_hasty_client_is_slowed_rather_than_refused(server):
    assert all(isinstance(server.replays(), tuple) for _ in range(25))


@pytest.mark.parametrize(
    ("greeting", "words"),
    [(msgpack.packb({"version": 2}), "speaks protocol 2"), ("hi", "does not greet as a Leitai")],
)
def test_another_kind_of_server_is_named_as_such(greeting, words):
    with greeting_with(greeting) as url, pytest.raises(leitai.InputError, match=words):
        leitai.connect(url).__enter__()


def test_no_server_is_a_connection_error(relay):
    relay.close()
    with pytest.raises(ConnectionError, match="no Leitai server answers"):
        leitai.connect(relay.url).__enter__()


def test_what_a_newer_server_adds_is_ignored():
    foul = {"kind": "foul", "time": 1.0, "seat": 0, "offence": "flailing", "card": "red"}
    events = {"type": "events", "bout": "a", "events": [{"kind": "bell", "time": 1.0}, foul]}
    assert _decode(msgpack.packb(events)).events == (leitai.Foul(1.0, 0, "flailing"),)
    assert _decode(msgpack.packb({"type": "weather"})) is None


def test_the_manuals_example_plays_a_bout(url, tokens):
    page = (ROOT / "docs" / "server.md").read_text(encoding="utf-8")
    code, names = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {}
    exec(code.replace("http://127.0.0.1:8642/", f"{url}#token={tokens['ann']}"), names)
    assert names["seat"].result.fighters[0].thrown > 0


@pytest.fixture
def example(url, tokens, capsys, monkeypatch):
    def run(name, seed=1):
        """Run it with another seed, and give its seat and what it printed."""
        monkeypatch.setattr("sys.argv", [name, url, tokens["ann"]])
        code, names = (ROOT / "examples" / name).read_text(encoding="utf-8"), {}
        exec(code.replace("seed=1", f"seed={seed}"), names)
        return names.get("seat"), capsys.readouterr().out

    return run


def test_the_team_example_lands_hits_on_its_opponents_only(example, first_seed):
    seat, printed = first_seed(
        lambda seed: example("team_bout.py", seed), lambda run: run[0].result.fighters[0].landed
    )
    assert [fighter.team for fighter in seat.result.fighters] == [0, 0, 1, 1]
    assert seat.scene.rules["arena"] == "platform"
    assert set() < {hit.on for hit in seat.result.hits if hit.by == 0} <= {2, 3}
    assert "red team" in printed


def test_a_number_of_fighters_that_does_not_fit_is_refused(server):
    with pytest.raises(leitai.InputError, match="from 2 to 4 fighters, not 5"):
        server.create(*["guard"] * 5)
    with pytest.raises(leitai.InputError, match="teams: 2v2 takes 4 fighters, not 3"):
        server.create(*["guard"] * 3, rules=leitai.load_rules().changed(teams="2v1"), teams="2v2")


def test_the_counter_bot_counters_and_the_viewer_script_prints_its_hits(example, first_seed):
    seat, printed = first_seed(
        lambda seed: example("counter_bot.py", seed),
        lambda run: run[0].result.fighters[0].thrown >= 3 and run[0].result.hits,
    )
    thrown, landed = map(int, re.match(r"(\d+) counters thrown, (\d+) landed", printed).groups())
    assert thrown >= 3
    _, printed = example("print_hits.py")
    assert printed.count("counter bot: right_hand") == landed
    assert printed.count(" m/s") == len(seat.result.hits) > 0
