"""Playing bouts in processes on this machine.

`ProcessPoolExecutor` gives up all its work when one process dies, cannot stop a stuck one, and
runs the caller's script again in each. Here every process has a thread of its own, so a loss costs
one bout and a script needs no `__main__` guard.
"""

import pickle
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

import cloudpickle

from leitai_combat.rules import Rules
from leitai_server.tournaments.execution.jobs import Job, Played
from leitai_server.tournaments.execution.worker import JobWorker


def patience(rules: Rules) -> float:
    """Ten minutes to start, and some hundred times what a bout at the planning cap should take.

    An entry's own Python may be far slower than the compiled planner.
    """
    return 600 + rules.rounds * rules.round_seconds * (2 + rules.planning.steps_per_second / 800)


class LocalExecutor:
    """Processes start when they are first needed, and are killed on leaving the `with` block.

    One that takes longer over a bout than `patience`, in seconds, is taken for stuck.
    """

    is_local = True

    def __init__(self, slots: int, patience: float | None = None) -> None:
        self.slots, self._patience = slots, patience
        self._threads = ThreadPoolExecutor(slots, "leitai worker")
        self._workers = [JobWorker() for _ in range(slots)]
        self._idle = list(self._workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()

    def submit(self, job: Job) -> Future[Played]:
        return self._threads.submit(self._play, job)

    def _play(self, job: Job) -> Played:
        worker = self._idle.pop()  # there is one for each thread
        try:
            played: Played = pickle.loads(worker.play(cloudpickle.dumps(job), self._patience))
        finally:
            self._idle.append(worker)
        return played
