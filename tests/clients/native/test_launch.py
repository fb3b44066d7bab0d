"""What happens before the window opens."""

import os
import subprocess
import sys

import mujoco.viewer
import pytest
from msgspec.structs import replace

from leitai import InputError
from leitai.cli import app
from leitai.native import launch, watch_native
from leitai_combat.records.replay import ReplayWriter


@pytest.fixture
def mac(monkeypatch, tmp_path):
    """A Mac with a display, whose scripts are in `tmp_path`. Lists the launches and the windows."""
    calls = []

    def execv(_, arguments):
        calls.append(arguments)
        raise SystemExit

    monkeypatch.setattr(launch, "sys", type("sys", (), {"platform": "darwin"}))
    monkeypatch.setattr(launch.sysconfig, "get_path", lambda name: str(tmp_path))
    monkeypatch.setattr(launch, "_check_display", lambda: None)
    monkeypatch.setattr(launch, "show", lambda newest: calls.append(newest().span))
    monkeypatch.setattr(os, "execv", execv)
    monkeypatch.setenv("PATH", "")
    return calls


def test_on_a_mac_it_starts_again_under_mjpython_once(mac, replay, tmp_path, monkeypatch):
    (tmp_path / "mjpython").touch(0o755)
    monkeypatch.chdir(tmp_path)
    replay.rename("-my bout.leitai")
    with pytest.raises(SystemExit):
        watch_native("-my bout.leitai")
    (command,) = mac
    assert command[:3] == [str(tmp_path / "mjpython"), "-m", "leitai"]
    monkeypatch.setattr(mujoco.viewer, "_MJPYTHON", object())
    app(command[3:], result_action="return_none")
    assert mac[1:] == [(0, 4)]


def test_a_mac_without_mjpython_is_told_so(mac, replay):
    with pytest.raises(InputError, match="needs mjpython"):
        watch_native(str(replay))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
def test_without_a_display_it_says_what_to_do_instead(replay, tmp_path):
    settings = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-m", "leitai", "watch", "--native", str(replay)]
    settings["XDG_RUNTIME_DIR"] = str(tmp_path)
    run = subprocess.run(command, env=settings, capture_output=True, text=True)
    assert run.returncode == 2
    assert run.stderr.count("\n") == 1
    assert "Leave out --native" in run.stderr


def test_a_bad_source_is_named_before_a_display_is_needed(scene, poses, tmp_path):
    unsafe = replace(scene, mjcf='<mujoco><include file="a.xml"/></mujoco>')
    for name, entries in (("unsafe", [unsafe, *poses]), ("empty", [scene])):
        with ReplayWriter(tmp_path / name) as writer:
            writer.write(entries)
    for name in ("unsafe", "empty", "missing"):
        with pytest.raises(InputError, match=f"{name}: "):
            watch_native(str(tmp_path / name))
    with pytest.raises(InputError, match="a server's URL is http"):
        watch_native("ftp://127.0.0.1/")
