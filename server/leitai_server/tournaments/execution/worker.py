"""Playing a tournament's bouts in a single-threaded process, which is replaced if it is lost."""

import os
import pickle
import sys
import threading
from collections.abc import Iterable

from leitai_server.workers.process import Send, WorkerProcess

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

_of_thread = threading.local()


class WorkerError(Exception):
    """A worker died, hung or could not play its bout."""


class JobWorker:
    """Its process starts when it is first needed. One thread may `play`, and any may `close`."""

    def __init__(self) -> None:
        self._process: WorkerProcess | None = None
        self._closed, self._lock = False, threading.Lock()

    def play(self, job: bytes, patience: float | None) -> bytes:
        """From a pickled `Job` to a pickled `Played`, within `patience` seconds."""
        process, late = self._start(), threading.Event()

        def give_up() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(patience or threading.TIMEOUT_MAX, give_up)
        timer.daemon = True
        timer.start()
        process.send(job)
        message = process.receive()
        timer.cancel()
        if message is None:
            self._process, ending = None, process.close()
            how = f"was stopped after {patience:.0f} s" if late.is_set() else ending
            raise WorkerError(f"its worker {how}")
        reply: bytes | str = pickle.loads(message)
        if isinstance(reply, str):
            raise WorkerError(reply)
        return reply

    def close(self) -> None:
        with self._lock:
            self._closed, process = True, self._process
        if process is not None:
            process.kill()
            process.close()

    def _start(self) -> WorkerProcess:
        with self._lock:
            if self._closed:
                raise WorkerError("its worker was closed")
            environment = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)}
            self._process = self._process or WorkerProcess(__name__, environment)
            return self._process


def play_for_thread(job: bytes, patience: float | None) -> bytes:
    """As `JobWorker.play`, in a process that the calling thread keeps."""
    if not hasattr(_of_thread, "worker"):
        _of_thread.worker = JobWorker()
    worker: JobWorker = _of_thread.worker
    return worker.play(job, patience)


def work(jobs: Iterable[bytes], send: Send) -> None:
    """The worker's program. It answers each job with a pickled `Played`, or with why it failed."""
    from leitai_server.blame import account_of  # Dask's own processes need not load the simulation
    from leitai_server.tournaments.execution.jobs import play

    for job in jobs:
        reply: bytes | str
        try:
            reply = pickle.dumps(play(pickle.loads(job)))
        except Exception as error:
            reply = account_of(error)
        send(pickle.dumps(reply))
