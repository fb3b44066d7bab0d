import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.request import url2pathname

import mujoco
import pytest

from leitai.cli.serve import serve, watch
from leitai_combat.errors import InputError
from leitai_combat.jit.kernels import COMPILING
from leitai_combat.records.replay import Entrant, Inspector, Pose, ReplayWriter, Scene, load_replay

BALL = '<mujoco><worldbody><body><freejoint/><geom size=".1"/></body></worldbody></mujoco>'


@pytest.fixture
def leitai(cleanup, tmp_path):
    """Starts the command in a process group of its own, as a shell would."""

    def kill(process):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

    def start(*arguments, **settings):
        saving = ["--replays", tmp_path / "replays"] if arguments[0] == "serve" else []
        usual = {"BROWSER": "true", "LEITAI_TOKEN": "", "XDG_STATE_HOME": str(tmp_path)}
        process = subprocess.Popen(
            [sys.executable, "-m", "leitai", *map(str, (*arguments, *saving))],
            env=os.environ | usual | settings,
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
    return re.search(r"http://127\.0\.0\.1:\d+/\S*", process.stdout.readline())[0]


def errors_once_all_have_exited(process):
    """Workers inherit the pipes, which therefore stay open while any one of them lives."""
    return process.communicate(timeout=60)[1]


def record(path, mjcf=BALL, poses=1, **rules):
    qpos = mujoco.MjModel.from_xml_string(BALL).qpos0.astype("<f4").tobytes()
    with ReplayWriter(path) as writer:
        writer.write(
            [
                Scene(
                    mjcf=mjcf,
                    seats=(
                        Entrant(
                            strategy="ann",
                            body="ball",
                            strikers=(),
                            head="head",
                            chest="thorax",
                            feet=(),
                            team=0,
                            colour="#808080",
                        ),
                    ),
                    rules=rules,
                    seed=1,
                    engine="test",
                )
            ]
        )
        writer.write(
            [
                Pose(time=n * 0.02, qpos=qpos, round=1, clock=9.0, scores=(0.0,), health=(1.0,))
                for n in range(poses)
            ]
        )
        writer.write([Inspector(0.0, 0, {"plan": "secret"})])
    return path


def test_the_demo_opens_a_browser_on_a_bout_and_sigterm_ends_it_cleanly(leitai, join, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "opened $1"\n')
    browser.chmod(0o755)
    process = leitai("serve", "--demo", "--port", 0, BROWSER=str(browser))
    client = join(url := url_of(process))
    opened = next(line for line in process.stdout if "opened" in line).split()[1]
    page = Path(url2pathname(opened.removeprefix("file://")))
    assert "token" not in opened
    assert f"url={url}" in page.read_text()
    assert page.parent.stat().st_mode & 0o077 == 0
    listing = client.until(lambda message: message.get("bouts"))["bouts"][0]
    assert [seat["strategy"] for seat in listing["seats"]] == ["balanced", "balanced"]
    assert client.hello["featured"]
    client.ask("watch", bout=listing["bout"])
    client.until(lambda message: "poses" in message and message["poses"][-1]["time"] > 0)
    process.terminate()
    assert client.next("ended")["reason"] == "the server closed"
    assert set(errors_once_all_have_exited(process).splitlines()) <= {
        "balanced v balanced",
        COMPILING,
    }
    assert process.returncode == 0
    assert load_replay(tmp_path / "replays" / f"{listing['bout']}.leitai").times[-1] > 0
    assert not page.parent.exists()


def test_a_killed_server_leaves_no_worker_and_a_replay_that_it_lists(
    leitai, join, open_site, tmp_path
):
    token = "a-token-from-the-environment"
    process = leitai("serve", "--port", 0, LEITAI_TOKEN=token)
    client = join(url_of(process))
    assert client.create()["code"] == "forbidden"
    client.ask("login", token=token)
    client.sit(ticket := client.create(remote=[0]))
    client.play(stop=5)
    process.kill()
    assert token not in "".join(process.communicate(timeout=60))
    viewer = join(open_site(replays=tmp_path / "replays").url)
    assert viewer.see(ticket)["reason"] == "the server was killed"
    assert len(viewer.all("poses")) == 6


def test_ctrl_c_is_quiet_even_while_a_worker_starts_and_a_connection_idles(leitai, join):
    process = leitai("serve", "--port", 0)
    client = join(url_of(process))
    with socket.create_connection(client.socket.remote_address):
        client.create()
        assert client.socket.ping().wait(30)
        os.killpg(process.pid, signal.SIGINT)
        assert errors_once_all_have_exited(process) == ""
    assert process.returncode == 0


def test_a_worker_that_is_compiling_says_so_and_dies_with_a_killed_server(leitai, join, tmp_path):
    process = leitai("serve", "--port", 0, NUMBA_CACHE_DIR=str(tmp_path))
    client = join(url_of(process))
    client.listed(client.create()["bout"], state="compiling")
    process.kill()
    assert errors_once_all_have_exited(process) == f"{COMPILING}\n"


def test_a_demo_with_a_cold_cache_streams_its_recording_while_it_compiles(leitai, join, tmp_path):
    process = leitai("serve", "--demo", "--port", 0, NUMBA_CACHE_DIR=str(tmp_path))
    client = join(url_of(process))
    live, recording = client.until(lambda message: len(message.get("bouts", ())) == 2)["bouts"]
    assert (live["recorded"], recording["recorded"]) == (False, True)
    client.ask("watch", bout=recording["bout"])
    client.until(lambda message: "poses" in message and message["poses"][-1]["time"] > 0.1)
    process.terminate()
    assert errors_once_all_have_exited(process) == f"balanced v balanced\n{COMPILING}\n"
    assert process.returncode == 0


def test_a_busy_port_gives_one_line(leitai):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        process = leitai("serve", "--port", port)
        output, errors = process.communicate(timeout=120)
    assert (process.returncode, output) == (2, "")
    (line,) = errors.splitlines()
    assert f"port {port}: Address already in use" in line


@pytest.mark.parametrize(
    "flags", [{"bouts": 0}, {"seats": 5}, {"replay_megabytes": -1}, {"port": 65536}]
)
def test_a_flag_out_of_range_is_named(flags, tmp_path):
    with pytest.raises(InputError, match=f"^{next(iter(flags)).replace('_', '-')}: must be from"):
        serve(replays=tmp_path, **flags)


def test_watch_sends_a_whole_replay_with_its_notes_and_starts_no_bout(leitai, join, tmp_path):
    url = url_of(leitai("watch", record(tmp_path / "a.leitai", poses=1200), HOME=str(tmp_path)))
    client, stranger = join(url), join(url.partition("#")[0])
    (listing,) = client.next("bouts")["bouts"]
    assert client.see(listing)["reason"] == "it was cut short"
    assert len(client.all("poses")) == 1200
    assert client.all("notes")[0]["notes"] == {"plan": "secret"}
    assert client.create()["code"] == "forbidden"
    stranger.see(listing)
    assert stranger.all("notes") == []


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
