"""How long a new user waits for `leitai serve --demo`, with nothing compiled yet."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import msgpack
from websockets.sync.client import connect

from leitai.bench.figure import Figure
from leitai.bench.series import Series

PATIENCE = 300.0
MOVING = 0.5
"""Seconds of the bout that must have arrived."""


def measure_startup(series: Series) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as cache:
        yield Figure("wait for moving fighters, cold caches", _wait(cache), "s", ("<", 90))
        series.progress(1, 2)
        yield Figure("wait for moving fighters, warm caches", _wait(cache), "s")


def _wait(cache: str) -> float:
    """Empty caches for Numba and for Python's bytecode, and a browser that does nothing."""
    settings = {"NUMBA_CACHE_DIR": cache, "PYTHONPYCACHEPREFIX": cache, "BROWSER": "true"}
    command = [sys.executable, "-m", "leitai", "serve", "--demo", "--port", "0"]
    began = time.perf_counter()
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout is not None
            address = re.search(r"http://([\d.:]+)", server.stdout.readline().decode())
            if address is None:
                raise RuntimeError("the server did not start")
            _watch(f"ws://{address[1]}/ws")
            return time.perf_counter() - began
        finally:
            server.terminate()


def _watch(url: str) -> None:
    with connect(url, proxy=None) as socket:
        watching = False
        while True:
            message = msgpack.unpackb(socket.recv(PATIENCE))
            if message["type"] == "bouts" and message["bouts"] and not watching:
                socket.send(msgpack.packb({"type": "watch", "bout": message["bouts"][0]["bout"]}))
                watching = True
            if any(pose["time"] >= MOVING for pose in message.get("poses", ())):
                return
