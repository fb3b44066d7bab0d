"""A single-threaded process that plays bouts, and is replaced whenever it dies or hangs.

It is a new interpreter, spoken to through its standard streams, which every system has.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

_of_thread = threading.local()


class WorkerError(Exception):
    """A worker died, hung or could not play its bout."""


class WorkerProcess:
    """It starts when it is first needed. One thread may `play`, and any may `close`."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._closed, self._lock = False, threading.Lock()

    def play(self, job: bytes, patience: float | None) -> bytes:
        """From a pickled `Job` to a pickled `Played`, within `patience` seconds."""
        process, late = self._start(), threading.Event()
        assert process.stdin
        assert process.stdout

        def give_up() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(patience or threading.TIMEOUT_MAX, give_up)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            reply: bytes | str = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self._stop()
            fate = f"was stopped after {patience:.0f} s" if late.is_set() else _fate(process.wait())
            raise WorkerError(f"its worker {fate}") from None
        finally:
            timer.cancel()
        if isinstance(reply, str):
            raise WorkerError(reply)
        return reply

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _start(self) -> subprocess.Popen[bytes]:
        """In a group of its own, so that Ctrl-C reaches only the parent."""
        with self._lock:
            if self._closed:
                raise WorkerError("its worker was closed")
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # which Windows ignores, for the next
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            return self._process

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:  # a job may be half sent
                process.kill()


def play_for_thread(job: bytes, patience: float | None) -> bytes:
    """As `WorkerProcess.play`, in a process that the calling thread keeps."""
    if not hasattr(_of_thread, "process"):
        _of_thread.process = WorkerProcess()
    process: WorkerProcess = _of_thread.process
    return process.play(job, patience)


def _fate(status: int) -> str:
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name}"
    return f"exited with status {status}"
