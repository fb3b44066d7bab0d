"""Playing bouts in single-threaded processes on this machine.

`ProcessPoolExecutor` gives up all its work when one process dies, cannot stop a stuck one, and
runs the caller's script again in each. Here every process is a new interpreter with a keeper of
its own, so a loss costs one bout and a script needs no `__main__` guard.
"""

import os
import queue
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Self

import cloudpickle

from leitai_combat.rules import Rules
from leitai_server.tournaments.jobs import Job, Played

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class WorkerError(Exception):
    """A worker died, hung or could not play its bout."""


def patience(rules: Rules) -> float:
    """Ten minutes to compile, and some forty times what a bout at the planning cap should take."""
    return 600 + rules.rounds * rules.round_seconds * (2 + rules.planning.steps_per_second / 400)


class Pool:
    """Processes start when they are first needed, and are killed on leaving the `with` block.

    One that takes longer over a bout than `patience`, in seconds, is taken for stuck.
    """

    is_local = True

    def __init__(self, slots: int, patience: float | None = None) -> None:
        self.slots, self._patience = slots, patience
        self._waiting: queue.SimpleQueue[tuple[Job, Future[Played]] | None] = queue.SimpleQueue()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._closed, self._lock = False, threading.Lock()
        self._keepers = [threading.Thread(target=self._keep, daemon=True) for _ in range(slots)]

    def __enter__(self) -> Self:
        for keeper in self._keepers:
            keeper.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
        for process in self._processes:
            process.kill()
        for _keeper in self._keepers:
            self._waiting.put(None)
        for keeper in self._keepers:
            keeper.join()

    def submit(self, job: Job) -> Future[Played]:
        future: Future[Played] = Future()
        self._waiting.put((job, future))
        return future

    def _keep(self) -> None:
        """Feed one process, and replace it whenever it is lost."""
        worker = None
        for job, future in iter(self._waiting.get, None):
            if not future.set_running_or_notify_cancel():
                continue
            try:
                worker = worker or self._start()
                future.set_result(self._ask(*worker, job))
            except Exception as error:
                future.set_exception(error)
                if worker and worker[0].poll() is not None:
                    _stop(*worker)
                    worker = None
        if worker:
            _stop(*worker)

    def _start(self) -> tuple[subprocess.Popen[bytes], Connection]:
        """In a session of its own, so that Ctrl-C reaches only the parent."""
        with self._lock:
            if self._closed:
                raise WorkerError("the pool is closed")
            ours, theirs = Pipe()
            with theirs:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", f"{__package__}.worker", str(theirs.fileno())],
                    stdin=subprocess.PIPE,
                    env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )
            self._processes.append(process)
            return process, ours

    def _ask(self, process: subprocess.Popen[bytes], line: Connection, job: Job) -> Played:
        try:
            line.send_bytes(cloudpickle.dumps(job))
            if not line.poll(self._patience):
                _stop(process, line)
                raise WorkerError(f"its worker was stopped after {self._patience:.0f} s")
            reply: Played | str = line.recv()
        except (EOFError, OSError):
            raise WorkerError(f"its worker {_fate(process.wait())}") from None
        if isinstance(reply, str):
            raise WorkerError(reply)
        return reply


def _stop(process: subprocess.Popen[bytes], line: Connection) -> None:
    line.close()
    with process:
        process.kill()


def _fate(status: int) -> str:
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name}"
    return f"exited with status {status}"
