"""A real Dask scheduler and two workers, all on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from distributed import Client
from msgspec.structs import replace

from leitai_combat.errors import InputError
from leitai_combat.replay import load_replay
from leitai_server.tournaments import cluster, schedule
from leitai_server.tournaments.cluster import Cluster
from leitai_server.tournaments.pool import Pool

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def dask(tmp_path_factory):
    with ExitStack() as stack:

        def start(*arguments):
            folder = tmp_path_factory.mktemp(arguments[0])
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder))
            stack.callback(process.kill)
            return process, folder

        scheduler, folder = start("scheduler", "--port", "0", "--scheduler-file", "found.json")
        found = folder / "found.json"
        while not (found.exists() and found.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(found.read_text())["address"]
        flags = ("--nthreads", "1", "--no-nanny", "--local-directory", ".")
        workers = [start("worker", address, *flags)[0] for _ in range(2)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=workers)


def test_a_cluster_that_loses_a_worker_gives_the_local_results(
    dask, hold, jinxed, tmp_path, monkeypatch
):
    def results(executor, out):
        bouts = hold(entries, executor, tmp_path / out, seconds=2).bouts
        return [replace(bout, wall_seconds=0) for bout in bouts]

    entries = ["guard", jinxed, "scripted"]
    with Cluster(dask.address) as executor:
        assert executor.slots == 2
        distant = results(executor, "distant")
        assert {worker.poll() for worker in dask.workers} == {None, -signal.SIGKILL}
        with Pool(1) as pool:
            assert distant == results(pool, "local")
        assert all(bout.counts for bout in distant)
        assert load_replay(tmp_path / "distant" / distant[0].replay).times[-1] == pytest.approx(2)

        monkeypatch.setattr(schedule, "engine_digest", lambda: "another")
        assert "another version of Leitai" in hold(entries[:2], executor).bouts[0].note
        monkeypatch.setattr(cluster, "engine_digest", os.getpid)
        with pytest.raises(InputError, match="must have the same Leitai"), Cluster(dask.address):
            pass
        monkeypatch.undo()

        dask.scheduler.terminate()
        with pytest.raises(InputError, match="has gone; run again to resume"):
            hold(["guard", "scripted"], executor, seconds=600)


def test_an_address_with_no_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no Dask scheduler answers at {address}"):
            Cluster(address)
