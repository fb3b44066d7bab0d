"""Buffers of a real server's bouts."""

import socket
import time

import numpy as np
import pytest

from leitai import InputError, load_replay
from leitai.client import connect
from leitai.native.subscriber import Subscriber

PATIENCE = 300  # seconds; a worker may have to compile first


@pytest.fixture(scope="module")
def url(serving, tmp_path_factory):
    """Without its token, which the client finds by itself."""
    with serving("serve", "--port", 0, "--replays", tmp_path_factory.mktemp("replays")) as address:
        yield address.partition("#")[0]


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_live_bout_is_recorded_to_its_end_and_then_the_next(url):
    with connect(url) as client:
        first = client.create("guard", "guard", seconds=0.3, paused=True).bout
        client.step(first, 5)
        with Subscriber(url) as subscriber:
            buffer = subscriber.newest
            until(lambda: buffer.span[1] == pytest.approx(0.1))
            assert buffer.live
            client.resume(first)
            until(lambda: not buffer.live)
            assert (buffer.span[1], buffer.ending) == (pytest.approx(0.3), None)
            assert buffer.events(0, 1)[-1].reason == "draw"

            second = client.create("scripted", "guard", seconds=600).bout
            until(lambda: subscriber.newest is not buffer)
            assert subscriber.newest.names == ["scripted", "guard"]
            assert subscriber.newest.mjcf == buffer.mjcf
            with Subscriber(f"{url}#bout={first}") as named:
                assert (named.newest.names, named.newest.live) == (["guard", "guard"], False)
            client.stop(second)
            until(lambda: not subscriber.newest.live)
            assert "stopped" in subscriber.newest.ending


def test_a_served_replay_arrives_as_it_is_in_the_file(serving, replay):
    with serving("watch", replay) as url, Subscriber(url) as subscriber:
        until(lambda: subscriber.newest.span[1] == 4)
        buffer, saved = subscriber.newest, load_replay(replay)
    np.testing.assert_array_equal([buffer.qpos(time) for time in saved.times], saved.qpos)
    assert buffer.events(0, 4) == list(saved.events)


def test_a_bout_that_is_unknown_or_never_began_is_named(url):
    with pytest.raises(InputError, match="there is no bout 'nope'"), Subscriber(f"{url}#bout=nope"):
        pass
    with connect(url) as client:
        client.stop(bout := client.create("guard", "guard", remote=[0]).bout)
    with (
        pytest.raises(InputError, match=f"{bout} has nothing to"),
        Subscriber(f"{url}#bout={bout}"),
    ):
        pass


def test_a_port_with_no_server_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match="no Leitai server answers"), Subscriber(url):
            pass
