"""Worker processes, for the server and for tournaments: both the parent's end and the worker's.

A worker is a new interpreter, spoken to through its standard streams, which every system has.
Each message is bytes, after its length. The worker's program is a module with a function
`work(jobs: Iterable[bytes], send: Send)`.
"""

import importlib
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import IO, TypeAlias

Send: TypeAlias = Callable[[bytes], None]

_HEADER_BYTES = 8
_EXIT_SECONDS = 1.0
"""For a worker that has closed its output to exit by itself, which tells how it ended."""


class WorkerProcess:
    """In a process group of its own, which Ctrl-C never reaches. It exits when its parent does."""

    def __init__(self, program: str, environment: Mapping[str, str] | None = None) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,  # which Windows ignores, for the next
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.pid, self.kill = self._process.pid, self._process.kill

    def send(self, job: bytes) -> None:
        """It may block. If the worker has gone, `receive` says so."""
        assert self._process.stdin
        with suppress(OSError, ValueError):
            _write(self._process.stdin, job)

    def receive(self) -> bytes | None:
        """Wait for the next message. None means that the worker has gone."""
        assert self._process.stdout
        return _read(self._process.stdout)

    def close(self) -> str:
        """Once the worker has gone or been killed. Returns how it ended."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        with suppress(OSError), self._process:  # a job may be half sent
            self.kill()
        code = self._process.wait()
        return f"was killed by signal {-code}" if code < 0 else f"stopped with exit code {code}"


def _write(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(_HEADER_BYTES) + message)
    stream.flush()


def _read(stream: IO[bytes]) -> bytes | None:
    with suppress(OSError, ValueError):  # another thread has closed the stream
        if header := stream.read(_HEADER_BYTES):
            message = stream.read(size := int.from_bytes(header))
            return message if len(message) == size else None
    return None


def _main(program: str) -> None:
    """The two streams are moved, out of reach of a user's `input` and `print`."""
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)
    sys.stdout = sys.stderr
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        """The input closes however the parent ends, and even a busy worker then ends too."""
        try:
            while (job := _read(source)) is not None:
                jobs.put(job)
        finally:
            os._exit(0)

    def send(message: bytes) -> None:
        try:
            _write(sink, message)
        except OSError:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    importlib.import_module(program).work(iter(jobs.get, None), send)


if __name__ == "__main__":
    try:
        _main(sys.argv[1])
    except BaseException as error:  # a usual exit would wait on the stream that is being read
        sys.excepthook(type(error), error, error.__traceback__)
        os._exit(1)
