"""The program that fights a server's bouts, one after another, and checks its uploads.

Its argument is the descriptor of its socket to the server.
"""

import gc
import logging
import os
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from leitai_combat.errors import InputError
from leitai_combat.jit.kernels import on_compile
from leitai_server.workers import pipe
from leitai_server.workers.fighters import admit
from leitai_server.workers.runner import BoutRunner

NICENESS = 5
"""On a busy machine, the server's replies and streams go ahead of the bouts."""

_log = logging.getLogger("leitai.server")


class Program:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._lock = threading.Lock()  # planning threads report too, when they compile
        self._ringside: BoutRunner | None = None

    def run(self) -> None:
        with on_compile(lambda: self._send(pipe.Compiling())):
            for job in self._jobs():
                try:
                    self._do(job)
                except ConnectionError:
                    raise
                except Exception as error:
                    self._send(pipe.Failed(_explain(error)))
                    self._ringside = None

    def _jobs(self) -> Iterator[pipe.Job]:
        decoder: msgspec.msgpack.Decoder[pipe.Job] = msgspec.msgpack.Decoder(pipe.Job)
        with self._connection.makefile("rb") as stream:
            while header := stream.read(pipe.HEADER_BYTES):
                yield decoder.decode(stream.read(int.from_bytes(header)))

    def _do(self, job: pipe.Job) -> None:
        if isinstance(job, pipe.Begin):
            self._ringside = BoutRunner(job)
            self._send(*self._ringside.open(job))
        elif not isinstance(job, pipe.Advance):
            self._send(self._answer(job))
        elif self._ringside is not None and (tick := self._ringside.advance(job)):
            self._send(tick)
        if isinstance(job, pipe.Export) and job.last and self._ringside is not None:
            self._ringside.close()
            self._ringside = None
            gc.collect()  # a bout's models are large, and some are held in cycles
            gc.freeze()  # what is left is mostly Numba's, and would take 40 ms to scan each time

    def _answer(self, question: pipe.Question) -> pipe.Answer:
        """Whatever a question raises is its sender's trouble, and the bout goes on."""
        try:
            if isinstance(question, pipe.Check):
                return pipe.Checked(admit(question.upload, question.rules).profile)
            if self._ringside is None:
                return pipe.Refused("the bout is over")
            if isinstance(question, pipe.Obey):
                return self._ringside.obey(question)
            return self._ringside.export(question)
        except Exception as error:
            return pipe.Refused(_explain(error))

    def _send(self, *reports: pipe.Report) -> None:
        with self._lock:
            self._connection.sendall(b"".join(map(pipe.frame, reports)))


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)[:2000]
    _log.error("A worker raised an error", exc_info=error)
    return f"the worker raised {type(error).__name__}; the server's log has more"


def _exit_with_server() -> None:
    """A killed server cannot end its workers, and one that is compiling reads no socket."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    os.nice(NICENESS)
    threading.Thread(target=_exit_with_server, daemon=True).start()
    gc.freeze()
    with socket.socket(fileno=int(sys.argv[1])) as server, suppress(ConnectionError):
        Program(server).run()
