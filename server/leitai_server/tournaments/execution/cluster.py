"""Playing bouts on a Dask cluster, which plays a lost worker's bouts again by itself.

Dask cannot stop a task, so each of its threads plays in a process that can be killed.
"""

import logging
import math
import os
import pickle
import time
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Self

import cloudpickle

from leitai_combat.errors import InputError
from leitai_combat.files.names import printable
from leitai_server.tournaments.engine import engine_digest
from leitai_server.tournaments.execution.jobs import Job, Played
from leitai_server.tournaments.execution.worker import play_for_thread
from leitai_server.tournaments.plan import Location

CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2.0
_SAME_ENGINE = "must have the same Leitai, MuJoCo, Numba, NumPy and SciPy as this machine"

_log = logging.getLogger("leitai")


@dataclass(frozen=True)
class Tls:
    """PEM files, as Dask's own commands take them. Any that is None is left to Dask's settings."""

    ca_file: Location | None = None
    cert: Location | None = None
    key: Location | None = None


@dataclass
class _Task:
    job: bytes
    result: Future[Played]
    workers: frozenset[str] = frozenset()
    """Those that Dask may give it to."""
    running: Any = None
    """Dask's future."""


class Cluster:
    """Workers may come and go. Only those with this very engine are given bouts.

    A bout that takes longer than `patience`, in seconds, is taken for stuck. Each look at `slots`
    takes in the workers that have come or gone.
    """

    is_local = False

    def __init__(self, address: str, patience: float | None = None, tls: Tls | None = None) -> None:
        self._address, self._patience = address, patience
        self._client = _connect(address, tls or Tls())
        self._is_alike: dict[str, bool] = {}
        """For each worker that has answered, whether it has this engine."""
        self._threads: dict[str, int] = {}
        """Of the workers that are given bouts."""
        self._counted = -math.inf
        self._tasks: list[_Task] = []

    def __enter__(self) -> Self:
        self._recount()
        if self._is_alike and not self._threads:
            self._client.close()
            raise InputError(f"cluster: its workers {_SAME_ENGINE}")
        if not self._threads:
            _log.warning("The scheduler at %s has no workers yet; waiting for some.", self._address)
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    @property
    def slots(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            self._recount()
        return max(sum(self._threads.values()), 1)

    def submit(self, job: Job) -> Future[Played]:
        self._check_connection()
        self._tasks.append(task := _Task(job=cloudpickle.dumps(job), result=Future()))
        self._send(task)
        return task.result

    def _recount(self) -> None:
        """A bout whose workers have all gone is sent to the present ones."""
        self._check_connection()
        present = self._client.nthreads()
        if new := [worker for worker in present if worker not in self._is_alike]:
            self._ask_engines(new)
        self._threads = {worker: n for worker, n in present.items() if self._is_alike.get(worker)}
        self._tasks = [task for task in self._tasks if not task.result.done()]
        for task in self._tasks:
            if task.workers.isdisjoint(self._threads):
                self._send(task)
        self._counted = time.monotonic()

    def _ask_engines(self, workers: list[str]) -> None:
        answers = self._client.run(engine_digest, workers=workers, on_error="return")
        for worker, engine in answers.items():
            if isinstance(engine, OSError):  # as if it has just left
                continue
            self._is_alike[worker] = engine == engine_digest()
            if not self._is_alike[worker]:
                _log.warning("Left out the worker %s: it %s.", printable(worker), _SAME_ENGINE)

    def _send(self, task: _Task) -> None:
        def pass_on(running: Any) -> None:
            if running is task.running and task.result.set_running_or_notify_cancel():
                try:
                    task.result.set_result(pickle.loads(running.result()))
                except Exception as error:
                    task.result.set_exception(error)

        if not self._threads:
            return
        earlier, task.workers = task.running, frozenset(self._threads)
        task.running = self._client.submit(
            play_for_thread, task.job, self._patience, workers=list(task.workers), pure=False
        )
        task.running.add_done_callback(pass_on)
        if earlier is not None:
            earlier.cancel()

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise InputError(
                f"cluster: the scheduler at {self._address} has gone; run again to resume"
            )


def _connect(address: str, tls: Tls) -> Any:
    try:
        from distributed import Client, Security
    except ImportError:
        raise InputError("cluster: needs Dask: pip install 'leitai[cluster]'") from None
    given = {"tls_ca_file": tls.ca_file, "tls_client_cert": tls.cert, "tls_client_key": tls.key}
    files = {name: os.fspath(path) for name, path in given.items() if path is not None}
    if files and not address.startswith("tls://"):
        raise InputError(f"cluster: with TLS, the address must start with tls://, unlike {address}")
    try:
        security = Security(**files)
        security.get_connection_args("client")
    except (OSError, ValueError) as error:
        raise InputError(f"cluster: TLS cannot use {', '.join(files.values())}: {error}") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False, security=security)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"cluster: no Dask scheduler answers at {address}: {error}") from None
