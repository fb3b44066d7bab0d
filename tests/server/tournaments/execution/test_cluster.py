"""A real Dask scheduler and its workers, on loopback and with TLS as the manual sets it up."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

import leitai_combat
from leitai.cli import main
from leitai_combat.errors import InputError
from leitai_combat.records.replay import load_replay
from leitai_server.tournaments import dispatcher
from leitai_server.tournaments.execution import cluster
from leitai_server.tournaments.execution.cluster import Cluster, Tls
from leitai_server.tournaments.execution.pool import LocalExecutor

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
MANUAL = Path(__file__).parents[4] / "docs" / "tournaments.md"


def make_key(path):
    command = re.search(r"^openssl .*", MANUAL.read_text().replace("\\\n", ""), re.MULTILINE)[0]
    subprocess.run(command, shell=True, check=True, env=os.environ | {"key": str(path)})
    return path


@pytest.fixture
def dask(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(cluster, "_RECOUNT_SECONDS", 0.1)
    key = make_key(tmp_path_factory.mktemp("tls") / "key.pem")
    secure = [f"--tls-{name}={key}" for name in ("ca-file", "cert", "key")]
    with ExitStack() as stack:

        def start(*arguments, **variables):
            folder = tmp_path_factory.mktemp(arguments[0])
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, *secure]
            process = subprocess.Popen(command, cwd=folder, env=os.environ | variables)
            stack.callback(stack.enter_context(process).kill)
            return process, folder

        def add_worker(**variables):
            flags = ("--nthreads", "1", "--no-nanny", "--local-directory", ".")
            return start("worker", address, *flags, **variables)[0]

        flags = ("--protocol", "tls", "--port", "0", "--scheduler-file", "found.json")
        scheduler, folder = start("scheduler", *flags)
        found = folder / "found.json"
        while not (found.exists() and found.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(found.read_text())["address"]
        yield SimpleNamespace(
            address=address,
            scheduler=scheduler,
            add_worker=add_worker,
            secure=secure,
            connect=lambda patience=None: Cluster(address, patience, Tls(key, key, key)),
        )


def test_workers_may_come_and_go_and_the_results_are_the_local_ones(dask, hold, tmp_path, caplog):
    def results(executor, out, on_end=None):
        bouts = hold(["guard", "scripted"], executor, tmp_path / out, on_end, **settings).bouts
        return [replace(bout, wall_seconds=0) for bout in bouts]

    def replace_the_worker(played):
        if len(played) == 1:
            first.kill()
            dask.add_worker()

    settings, other = {"seconds": 1, "bouts": 4}, tmp_path / "other" / "leitai_combat"
    shutil.copytree(leitai_combat.__path__[0], other, ignore=shutil.ignore_patterns("__pycache__"))
    (other / "novelty.py").touch()
    with dask.connect() as executor:
        dask.add_worker(PYTHONPATH=str(other.parent))
        deadline = time.monotonic() + 300
        while executor.slots and "Left out the worker" not in caplog.text:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        with pytest.raises(InputError, match="must have the same Leitai"), dask.connect():
            pass

        first = dask.add_worker()
        distant = results(executor, "distant", replace_the_worker)
        assert "playing it again" not in caplog.text
        with LocalExecutor(1) as pool:
            assert distant == results(pool, "local")
        assert all(bout.counts for bout in distant)
        assert load_replay(tmp_path / "distant" / distant[0].replay).times[-1] == pytest.approx(1)

        dask.scheduler.terminate()
        with pytest.raises(InputError, match="has gone; run again to resume"):
            hold(["guard", "scripted"], executor, seconds=600)


def test_a_hung_bout_is_stopped_and_only_those_with_the_key_are_let_in(
    dask, tmp_path, monkeypatch, capsys
):
    worker = dask.add_worker()
    monkeypatch.setattr("leitai.tournaments.organiser.patience", lambda _: 0.05)
    monkeypatch.setattr(dispatcher, "ATTEMPTS", 2)
    (cup := tmp_path / "cup.toml").write_text('entries = ["guard", "scripted"]\nbouts = 2')
    command = ["tournament", str(cup), "--out", str(tmp_path / "out"), "--cluster", dask.address]
    with pytest.raises(SystemExit, match="1"):
        main([*command, *dask.secure, "--seconds", "600", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert (report["winner"], report["unplayed"], worker.poll()) == (None, 2, None)
    assert {bout["note"][:22] for bout in report["bouts"]} == {"its worker was stopped"}

    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    stranger = make_key(tmp_path / "stranger.pem")
    with pytest.raises(SystemExit, match="2"):
        main([*command, dask.secure[0], f"--tls-cert={stranger}", f"--tls-key={stranger}"])
    assert "no Dask scheduler answers" in capsys.readouterr().err


def test_an_address_with_no_scheduler_and_a_mistake_in_tls_are_named(monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    missing = Tls(ca_file=(missing := tmp_path / "missing.pem"), cert=missing, key=missing)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no Dask scheduler answers at {address}"):
            Cluster(address)
        with pytest.raises(InputError, match="must start with tls://"):
            Cluster(address, tls=missing)
        with pytest.raises(InputError, match=r"TLS cannot use .*missing\.pem"):
            Cluster(address.replace("tcp", "tls"), tls=missing)
