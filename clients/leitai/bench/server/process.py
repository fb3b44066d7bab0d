"""`leitai serve` on loopback, as the server benchmarks start it and look at it from outside."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class ServerProcess:
    url: str
    pid: int

    def workers(self) -> dict[int, float]:
        """The resident megabytes of each, by process id."""
        return {pid: size for pid, parent, size in _processes() if parent == self.pid}

    def megabytes(self) -> float:
        return next(size for pid, _, size in _processes() if pid == self.pid)


@contextmanager
def serving(*flags: str, **settings: str) -> Iterator[ServerProcess]:
    """`settings` are for its environment. Its log is shown only if the block raises."""
    settings = os.environ | {"LEITAI_TOKEN": ""} | settings
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        command = [sys.executable, "-m", "leitai", "serve", "--port", "0", "--replays", folder]
        with subprocess.Popen(
            [*command, *flags], env=settings, stdout=subprocess.PIPE, stderr=log
        ) as server:
            try:
                assert server.stdout is not None
                if not (url := re.search(r"http://\S+", server.stdout.readline().decode())):
                    raise RuntimeError("the server did not start")
                yield ServerProcess(url[0], server.pid)
            except Exception as error:
                log.seek(0)
                error.add_note(f"The server's log:\n{log.read()}")
                raise
            finally:
                server.terminate()
                server.communicate()


def _processes() -> list[tuple[int, int, float]]:
    """`ps` says the same on Linux and macOS."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "rss="])
    rows = (map(int, row.split()) for row in table.splitlines())
    return [(pid, parent, kibibytes * 1024 / 1e6) for pid, parent, kibibytes in rows]
