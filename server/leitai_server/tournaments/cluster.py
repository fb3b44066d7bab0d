"""Playing bouts on a Dask cluster, which plays a lost worker's bouts again by itself."""

import logging
import time
from concurrent.futures import Future
from typing import Any, Self

from leitai_combat.errors import InputError
from leitai_server.tournaments.engine import engine_digest
from leitai_server.tournaments.jobs import Job, Played, play

CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2.0

_log = logging.getLogger("leitai")


class Cluster:
    """Workers may come and go. Those present at the start must have this very engine."""

    is_local = False

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("cluster: needs Dask: pip install 'leitai[cluster]'") from None
        self._address = address
        self._threads, self._counted = 0, -_RECOUNT_SECONDS
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"cluster: no Dask scheduler answers at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)

    def __enter__(self) -> Self:
        engines = self._client.run(engine_digest, on_error="return")
        strangers = sorted(
            worker
            for worker, engine in engines.items()
            if engine != engine_digest() and not isinstance(engine, OSError)  # as if it just left
        )
        if strangers:
            self._client.close()
            raise InputError(
                f"cluster: {', '.join(strangers[:5])} must have the same Leitai, MuJoCo, Numba "
                "and NumPy as this machine"
            )
        if not engines:
            _log.warning("The scheduler at %s has no workers yet; waiting for some.", self._address)
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    @property
    def slots(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            self._check_line()
            self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return max(self._threads, 1)

    def submit(self, job: Job) -> Future[Played]:
        self._check_line()
        future: Future[Played] = self._executor.submit(play, job)
        return future

    def _check_line(self) -> None:
        if self._client.status != "running":
            raise InputError(
                f"cluster: the scheduler at {self._address} has gone; run again to resume"
            )
