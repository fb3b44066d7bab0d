"""Clients that know only docs/protocol.md, `websockets` and `msgpack`."""

import math
import re
import struct
from collections import defaultdict
from pathlib import Path

import msgpack
import pytest
from websockets.sync.client import connect

PAGE = (Path(__file__).parents[3] / "docs" / "protocol.md").read_text(encoding="utf-8")


def box(url, token):
    """Upload a fighter with a punch of its own, and throw it. Return all that the server said."""
    moves = """extends = "boxing"
        [moves.poke]
        striker = "left_hand"
        target = "head"
        times = [0.14, 0.4]
        keys = [{ left_shoulder_flex = 120, left_elbow = 0 }, {}]"""
    upload = {
        "name": "poker",
        "text": 'extends = "guard"\ngraph.source = "moves.toml"',
        "files": {"moves.toml": moves.encode()},
    }
    heard = defaultdict(list)
    with connect(url, compression=None, proxy=None) as server:

        def send(type, **fields):
            server.send(msgpack.packb({"type": type, **fields}))

        while not heard["ended"]:
            message = msgpack.unpackb(server.recv(300))
            heard[message["type"]].append(message)
            match message:
                case {"type": "error"}:
                    pytest.fail(message["message"])
                case {"type": "hello", "version": 1}:
                    send("login", token=token)
                case {"type": "welcome"}:
                    seats = [{"remote": True}, {"strategy": "scripted"}]
                    send("create", seats=seats, seed=3, seconds=3, mode="lockstep", deadline=300)
                case {"type": "created", "bout": bout, "tokens": [mine, _]}:
                    send("sit", bout=bout, seat=0, token=mine, strategy=upload)
                case {"type": "observation", "tick": tick, "move": move}:
                    if move == "guard" and tick % 25 == 0:
                        send("request", moves=["poke"])
                    send("ready", tick=tick)
    return heard


def turn(quat, vector):
    return multiply(multiply(quat, (0, *vector)), (quat[0], *(-part for part in quat[1:])))[1:]


def multiply(a, b):
    (w, x, y, z), (s, i, j, k) = a, b
    return (
        w * s - x * i - y * j - z * k,
        w * i + x * s + y * k - z * j,
        w * j - x * k + y * s + z * i,
        w * k + x * j - y * i + z * s,
    )


def add(*vectors):
    return [sum(parts) for parts in zip(*vectors, strict=True)]


def place_shapes(stage, qpos):
    """Each shape's centre in the world, by the page's account of `stage`."""
    frames, centres = [((0, 0, 0), (1, 0, 0, 0))], {}
    for link in stage[1:]:
        at, quat = frames[link["parent"]]
        at, quat = add(at, turn(quat, link["pos"])), multiply(quat, link["quat"])
        for joint in link["joints"]:
            values = qpos[joint["address"] :]
            if joint["kind"] == "free":
                at, quat = values[:3], values[3:7]
                continue
            pivot, half = add(at, turn(quat, joint["anchor"])), (values[0] - joint["rest"]) / 2
            quat = multiply(quat, (math.cos(half), *(math.sin(half) * x for x in joint["axis"])))
            at = add(pivot, [-x for x in turn(quat, joint["anchor"])])
        frames.append((at, quat))
        centres |= {shape["name"]: add(at, turn(quat, shape["pos"])) for shape in link["shapes"]}
    return centres


def test_a_client_written_from_the_page_plays_a_bout_and_can_draw_it(warm_site):
    heard = box(warm_site.url.replace("http", "ws") + "ws", warm_site.server.tokens.players["ann"])
    result = heard["ended"][0]["result"]
    events = [event for message in heard["events"] for event in message["events"]]
    assert result["fighters"][0]["strategy"] == "poker"
    assert result["fighters"][0]["thrown"] >= 3
    assert [event for event in events if event["kind"] == "hit"] == result["hits"] != []
    assert events[-1]["kind"] == "verdict"

    assert [seen["tick"] for seen in heard["observation"]] == list(range(150))
    pose = heard["poses"][-2]["poses"][0]
    qpos = struct.unpack(f"<{len(pose['qpos']) // 4}f", pose["qpos"])
    centres = place_shapes(heard["setup"][0]["stage"], qpos)
    for seat, fighter in enumerate(heard["observation"][round(pose["time"] / 0.02)]["fighters"]):
        glove = pytest.approx(fighter["places"]["left_hand"], abs=1e-4)
        assert centres[f"{seat}/left_hand"] == glove


def test_the_pages_own_example_runs(site, capsys, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("LEITAI_TOKEN", site.server.tokens.operator)
    code = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
    exec(code.replace("127.0.0.1:8642", site.url.split("/")[2]), {})
    assert int(re.fullmatch(r"(\d+) punches thrown\n", capsys.readouterr().out)[1]) > 0
