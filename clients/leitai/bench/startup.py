"""How long a user waits: for `leitai serve --demo` with nothing compiled yet, and after that."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from statistics import median

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai.bench.server.process import serving
from leitai.client import connect
from leitai_combat.records.replay import Pose

MOVING = 0.5
"""Seconds of the bout that must have arrived."""


def measure_startup(series: Series) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as cache:
        yield Figure("wait for moving fighters, cold caches", _wait(cache), "s", ("<", 90))
        series.progress(1, 2)
        yield Figure("wait for moving fighters, warm caches", _wait(cache), "s")
    yield Figure("leitai --help", _command("--help"), "s", ("<", 0.3))
    shortest = ("fight", "balanced", "balanced", "--seconds", "0.1", "--json")
    yield Figure("a bout of 0.1 s, from launch to exit", _command(*shortest), "s", ("<=", 2))


def _command(*arguments: str) -> float:
    """The median of five runs, after one that fills the caches."""
    seconds = []
    for _ in range(6):
        began = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "leitai", *arguments], capture_output=True, check=True
        )
        seconds.append(time.perf_counter() - began)
    return median(seconds[1:])


def _wait(cache: str) -> float:
    """Empty caches for Numba and for Python's bytecode, and a browser that does nothing."""
    settings = {"NUMBA_CACHE_DIR": cache, "PYTHONPYCACHEPREFIX": cache, "BROWSER": "true"}
    began = time.perf_counter()
    with (
        serving("--demo", **settings) as process,
        connect(process.url) as server,
        server.watch(server.bouts()[0].bout) as stream,
    ):
        if not any(isinstance(item, Pose) and item.time >= MOVING for item in stream):
            raise RuntimeError(f"the bout did not get going: {stream.ended}")
        return time.perf_counter() - began
