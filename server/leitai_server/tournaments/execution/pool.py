"""Playing bouts in processes on this machine.

`ProcessPoolExecutor` gives up all its work when one process dies, cannot stop a stuck one, and
runs the caller's script again in each. Here every process has a keeper of its own, so a loss costs
one bout and a script needs no `__main__` guard.
"""

import pickle
import queue
import threading
from concurrent.futures import Future
from typing import Self

import cloudpickle

from leitai_combat.rules import Rules
from leitai_server.tournaments.execution.jobs import Job, Played
from leitai_server.tournaments.execution.process import WorkerProcess


def patience(rules: Rules) -> float:
    """Ten minutes to compile, and some forty times what a bout at the planning cap should take."""
    return 600 + rules.rounds * rules.round_seconds * (2 + rules.planning.steps_per_second / 400)


class LocalExecutor:
    """Processes start when they are first needed, and are killed on leaving the `with` block.

    One that takes longer over a bout than `patience`, in seconds, is taken for stuck.
    """

    is_local = True

    def __init__(self, slots: int, patience: float | None = None) -> None:
        self.slots, self._patience = slots, patience
        self._waiting: queue.SimpleQueue[tuple[Job, Future[Played]] | None] = queue.SimpleQueue()
        self._processes = [WorkerProcess() for _ in range(slots)]
        self._keepers = [
            threading.Thread(target=self._keep, args=[process], daemon=True)
            for process in self._processes
        ]

    def __enter__(self) -> Self:
        for keeper in self._keepers:
            keeper.start()
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.close()
            self._waiting.put(None)
        for keeper in self._keepers:
            keeper.join()

    def submit(self, job: Job) -> Future[Played]:
        future: Future[Played] = Future()
        self._waiting.put((job, future))
        return future

    def _keep(self, process: WorkerProcess) -> None:
        for job, future in iter(self._waiting.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    reply = process.play(cloudpickle.dumps(job), self._patience)
                    future.set_result(pickle.loads(reply))
                except Exception as error:
                    future.set_exception(error)
