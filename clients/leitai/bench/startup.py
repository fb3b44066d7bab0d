"""How long a user waits: for `leitai serve --demo` with nothing compiled yet, and after that."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from statistics import median

import psutil

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai.bench.server.process import serving
from leitai.client import connect
from leitai.client.blocking import Client
from leitai_combat.records.replay import Pose

MOVING = 0.5
"""Seconds of a bout that must have arrived."""
SHORTEST = ("fight", "balanced", "balanced", "--seconds", "0.1", "--json")
POLL_SECONDS = 0.05


def measure_startup(series: Series) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as cache:
        moving, live = _demo_waits(cache)
        yield Figure("wait for moving fighters, cold caches", moving, "s", ("<=", 10))
        yield Figure("wait for the first live bout, cold caches", live, "s")
        series.progress(1, 3)
        yield Figure("wait for the first live bout, warm caches", _demo_waits(cache)[1], "s")
    yield Figure("compiling a default bout from cold", _compiling(), "core-seconds")
    series.progress(2, 3)
    yield Figure("leitai --help", _command("--help"), "s", ("<", 0.3))
    yield Figure("a bout of 0.1 s, from launch to exit", _command(*SHORTEST), "s", ("<=", 2))


def _run(*arguments: str, **settings: str) -> None:
    command = [sys.executable, "-m", "leitai", *arguments]
    subprocess.run(command, env=os.environ | settings, capture_output=True, check=True)


def _command(*arguments: str) -> float:
    """The median of five runs, after one that fills the caches."""
    seconds = []
    for _ in range(6):
        began = time.perf_counter()
        _run(*arguments)
        seconds.append(time.perf_counter() - began)
    return median(seconds[1:])


def _compiling() -> float:
    """What a short bout takes with no machine code in the cache, less what it takes with it."""

    def cost(cache: str) -> float:
        before = psutil.Process().cpu_times()
        _run(*SHORTEST, NUMBA_CACHE_DIR=cache)
        after = psutil.Process().cpu_times()
        user = after.children_user - before.children_user
        return user + after.children_system - before.children_system

    with tempfile.TemporaryDirectory() as cache:
        cold = cost(cache)
        return cold - cost(cache)


def _demo_waits(cache: str) -> tuple[float, float]:
    """Until any fighters move, and until live ones do. `cache` holds machine code and bytecode."""
    caches = {"NUMBA_CACHE_DIR": cache, "PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
    began = time.perf_counter()
    with serving("--demo", BROWSER="true", **caches) as process, connect(process.url) as server:
        live = server.bouts()[0].bout
        first = _first_shown(server, live)
        shown = first != live and _moves(server, first)  # a recording goes once it is not needed
        moving = time.perf_counter() - began
        if not _moves(server, live):
            raise RuntimeError("the demo's bout did not get going")
        moving = moving if shown else time.perf_counter() - began
        return moving, time.perf_counter() - began


def _first_shown(server: Client, live: str) -> str:
    """The recording, or the `live` bout if it runs for a while with no need of one."""
    running = 0.0
    while running < MOVING:
        listings = server.bouts()
        if recording := next((one for one in listings if one.recorded), None):
            return recording.bout
        if listings[0].state not in ("queued", "starting", "compiling"):
            running += POLL_SECONDS
        time.sleep(POLL_SECONDS)
    return live


def _moves(server: Client, bout: str) -> bool:
    with server.watch(bout) as stream:
        return any(isinstance(item, Pose) and item.time >= MOVING for item in stream)
