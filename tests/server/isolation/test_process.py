"""What bots try here is aimed only at this test's own files and its listener on loopback."""

import socket
import subprocess
import sys
from textwrap import dedent
from types import SimpleNamespace

import psutil
import pytest

from leitai_agents.strategy.schema import load_strategy
from leitai_agents.strategy.scripts import Script
from leitai_combat.errors import InputError
from leitai_combat.rules import load_rules
from leitai_server.bout import Bout
from leitai_server.isolation import process
from leitai_server.isolation.process import BotProcess, check_isolation

ATTEMPTS = """
import os, socket, threading

def attempt(name, action):
    try:
        action()
        print(name, "allowed")
    except (OSError, KeyError, MemoryError, RuntimeError):
        print(name, "refused")

attempt("read", lambda: open({secret!r}).read())
attempt("list", lambda: os.listdir({folder!r}))
attempt("write", lambda: open({secret!r} + ".new", "w"))
attempt("connect", lambda: socket.create_connection(("127.0.0.1", {port})))
attempt("environment", lambda: os.environ["LEITAI_TOKEN"])
attempt("memory", lambda: bytes(2**30))
if {sandboxed}:
    attempt("fork", lambda: os.fork() or os._exit(0))
    attempt("thread", lambda: threading.Thread(target=int).start())
    attempt("shared", lambda: os.memfd_create("store"))
    attempt("scratch", lambda: open("scratch", "w"))

def act(corner):
    pass
"""


def fight(source, isolation="trusted", seconds=1):
    guard, before = load_strategy("guard"), psutil.Process().children()
    with BotProcess(Script(file="mine.py", source=dedent(source)), isolation, 0) as bot:
        bout = Bout([guard, guard], load_rules().lasting(seconds), contest=True, bots={0: bot})
        while not bout.over:
            bout.tick()
    assert psutil.Process().children() == before
    result = bout.result(0.0)
    return SimpleNamespace(lost=(result.reason, result.winner) == ("failure", 1), log=bot.log)


@pytest.fixture
def short_time(monkeypatch):
    monkeypatch.setattr(process, "START_SECONDS", 0.3)
    monkeypatch.setattr(process, "GRACE_SECONDS", 0.3)


def test_the_sandbox_keeps_from_a_bot_what_a_trusted_one_can_reach(sandbox, tmp_path, monkeypatch):
    (secret := tmp_path / "marks.txt").write_text("the organiser's")
    monkeypatch.setenv("LEITAI_TOKEN", "a secret")
    monkeypatch.syspath_prepend(tmp_path)  # as the folder of an organiser's script is
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        names = {"secret": str(secret), "folder": str(tmp_path), "port": listener.getsockname()[1]}

        def verdicts(isolation):
            bout = fight(ATTEMPTS.format(**names, sandboxed=isolation == sandbox), isolation)
            assert not bout.lost
            return dict(line.split() for line in bout.log.splitlines())

        assert [*verdicts(sandbox).values()] == ["refused"] * 10
        assert list(tmp_path.iterdir()) == [secret]
        allowed = {name for name, verdict in verdicts("trusted").items() if verdict == "allowed"}
        assert allowed == {"read", "list", "write", "connect"}


def test_a_sandboxed_bot_has_the_libraries_and_its_strategy(sandbox):
    source = """
        import leitai, scipy.linalg
        def act(corner: leitai.Corner):
            if corner.observation.tick == 0:
                corner.weigh(defence=3)
                print(isinstance(corner, leitai.Corner), corner.strategy.weights["defence"])
    """
    assert fight(source, sandbox) == SimpleNamespace(lost=False, log="True 3.0")


def test_a_crash_loses_the_bout_and_its_author_gets_prints_and_traceback():
    source = """
        def act(corner):
            print("tick\\x1b", corner.observation.tick)
            1 / (2 - corner.observation.tick)
    """
    bout = fight(source)
    assert bout.lost
    assert bout.log.startswith("tick\\x1b 0\ntick\\x1b 1\ntick\\x1b 2\nmine.py failed at 0.04 s")
    assert '"mine.py", line 4, in act\n    1 / (2 - corner' in bout.log
    assert bout.log.count("File") == 1


@pytest.mark.parametrize("line", ["while True: pass", "time.sleep(1e6)"])
def test_a_bot_that_hangs_loses_and_is_told_where(sandbox, short_time, line):
    bout = fight(f"import time\ndef act(corner):\n    {line}", sandbox)
    assert bout.lost
    assert f"line 3, in act\n    {line}" in bout.log
    assert "used up its time" in bout.log


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("signal.signal(signal.SIGXCPU, signal.SIG_IGN); time.sleep(1e6)", "used up its time"),
        ("os.write(3, b'\\0\\0\\0\\6\\x91\\xa4Done' * 5000); time.sleep(1e6)", "used up its time"),
        ("os.write(3, b'\\0\\0\\0\\1\\xc1')", "no order"),
        ("os._exit(0)", "its process ended"),
        ("[corner.request('jab') for _ in range(1000)]", "orders of one tick"),
        ("corner.send('targets', 'x' * 10**6)", "more than the limit"),
    ],
)
def test_a_bot_that_breaks_a_limit_loses_and_holds_nothing_up(short_time, body, why):
    bout = fight(f"import os, signal, time\ndef act(corner):\n    {body}", seconds=30)
    assert bout.lost
    assert why in bout.log


def test_of_a_flood_of_prints_only_the_ends_are_kept():
    bout = fight("def act(corner): print(corner.observation.tick, '.' * 10**5, 'end')")
    assert not bout.lost
    assert (bout.log[:3], bout.log[-3:]) == ("0 .", "end")
    assert "bytes left out" in bout.log
    assert len(bout.log) < 2 * process.KEPT_BYTES + 50


def test_a_sandbox_that_cannot_start_is_an_error_and_no_reason_to_go_without(
    sandbox, monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="needs Linux and bubblewrap"):
        check_isolation(sandbox)
    (mock := tmp_path / "bwrap").write_text("#!/bin/sh\necho bwrap: No permissions >&2; exit 1")
    mock.chmod(0o755)
    with pytest.raises(InputError, match="cannot start here: bwrap: No permissions"):
        check_isolation(sandbox)


@pytest.mark.parametrize("isolation", ["trusted", "sandbox"])
def test_a_bots_process_ends_with_a_worker_that_is_killed(sandbox, isolation):
    ours, theirs = socket.socketpair()  # the line stays open, so only the worker's end tells it
    program = (
        "from leitai_server.isolation.sandbox import start_python\n"
        f"start_python('leitai_server.isolation.program', {isolation!r}, 0).wait()"
    )
    with ours, subprocess.Popen([sys.executable, "-c", program], stdin=theirs) as worker:
        theirs.close()
        ours.settimeout(300)
        assert b"Ready" in ours.recv(100)
        worker.kill()
        assert ours.recv(100) == b""
