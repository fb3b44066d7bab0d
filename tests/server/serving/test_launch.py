import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime

import mujoco
import pytest

from leitai.cli.serve import watch
from leitai_agents.strategy import BUILT_IN
from leitai_combat.errors import InputError
from leitai_combat.replay import Entrant, Inspector, Pose, ReplayWriter, Scene
from leitai_server.serving.demo import CARD

BALL = '<mujoco><worldbody><body><freejoint/><geom size=".1"/></body></worldbody></mujoco>'


@pytest.fixture
def leitai(cleanup):
    """Starts the command in a process group of its own, as a shell would."""

    def kill(process):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

    def start(*arguments, **settings):
        process = subprocess.Popen(
            [sys.executable, "-c", "from leitai.cli import main; main()", *map(str, arguments)],
            env=os.environ | {"BROWSER": "true"} | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        cleanup.enter_context(process)
        cleanup.callback(kill, process)
        return process

    return start


def url_of(process):
    return re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]


def errors_once_all_have_exited(process):
    """Workers inherit the pipes, which therefore stay open while any one of them lives."""
    return process.communicate(timeout=5)[1]


def record(path, mjcf=BALL, poses=1, **rules):
    qpos = mujoco.MjModel.from_xml_string(BALL).qpos0.astype("<f4").tobytes()
    with ReplayWriter(path) as writer:
        writer.write([Scene(mjcf, (Entrant("ann", "ball", ()),), rules, 1, "test")])
        writer.write([Pose(n * 0.02, qpos, 1, 9.0, (0.0,), (1.0,)) for n in range(poses)])
        writer.write([Inspector(0.0, 0, {"plan": "secret"})])
    return path


def test_the_demo_opens_with_balanced_and_sigterm_ends_it_cleanly(leitai, join):
    process = leitai("serve", "--demo", "--port", 0)
    client = join(url_of(process))
    (listing,) = client.until(lambda message: message.get("bouts"))[-1]["bouts"]
    assert listing["seats"] == ["balanced", "balanced"]
    assert client.create("guard", "guard")["code"] == "forbidden"
    client.send(type="watch", bout=listing["bout"])
    client.next("poses")
    process.terminate()
    assert errors_once_all_have_exited(process) == ""
    assert process.returncode == 0


def test_the_demo_bills_only_built_in_strategies():
    assert {name for names in CARD for name in names} <= set(BUILT_IN)


def test_ctrl_c_is_quiet_even_while_a_worker_starts_and_a_connection_idles(leitai, join):
    process = leitai("serve", "--port", 0)
    client = join(url_of(process))
    with socket.create_connection(client.socket.remote_address):
        client.create("guard", "guard")
        assert client.socket.ping().wait(30)
        os.killpg(process.pid, signal.SIGINT)
        assert errors_once_all_have_exited(process) == ""
    assert process.returncode == 0


def test_a_worker_that_is_compiling_says_so_and_dies_with_a_killed_server(leitai, join, tmp_path):
    process = leitai("serve", "--port", 0, NUMBA_CACHE_DIR=str(tmp_path))
    client = join(url_of(process))
    client.until_state(client.create("balanced", "balanced")["bout"], "compiling")
    process.kill()
    assert errors_once_all_have_exited(process) == ""


def test_a_busy_port_gives_one_line(leitai):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        process = leitai("serve", "--port", port)
        output, errors = process.communicate(timeout=120)
    assert (process.returncode, output) == (2, "")
    (line,) = errors.splitlines()
    assert f"port {port}: Address already in use" in line


def test_watch_sends_a_whole_replay_without_its_inspector_notes(leitai, join, tmp_path):
    client = join(url_of(leitai("watch", record(tmp_path / "a.leitai", poses=1200))))
    (listing,) = client.next("bouts")["bouts"]
    assert listing["state"] == "recorded"
    client.send(type="watch", bout=listing["bout"])
    messages = [client.receive() for _ in range(4)]
    assert sum(len(message.get("poses", ())) for message in messages) == 1200
    assert "secret" not in str(messages)


def test_watch_refuses_a_replay_that_would_read_a_file(tmp_path):
    (tmp_path / "ball.xml").write_text(BALL)
    mjcf = f'<mujoco><include file="{tmp_path / "ball.xml"}"/></mujoco>'
    with pytest.raises(InputError, match=r"a\.leitai: .*<include>"):
        watch(str(record(tmp_path / "a.leitai", mjcf)))


def test_watch_refuses_a_replay_whose_rules_are_not_plain_data(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        watch(str(record(tmp_path / "a.leitai", rounds=datetime.fromtimestamp(0, UTC))))


@pytest.mark.parametrize("url", ["http://127.0.0.1:1/", "ws://127.0.0.1:1/ws"])
def test_watch_opens_a_servers_page(url, monkeypatch):
    opened = []
    monkeypatch.setenv("BROWSER", "true")
    monkeypatch.setattr("webbrowser.open", opened.append)
    watch(url)
    assert opened == ["http://127.0.0.1:1/"]


@pytest.mark.parametrize("url", ["file:///page.html", "http://", "http://[oops"])
def test_watch_refuses_other_urls(url):
    with pytest.raises(InputError, match="URL"):
        watch(url)
