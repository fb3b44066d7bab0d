"""Running a tournament: hand out the bouts that the store lacks, and store each as it ends."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from msgspec.structs import replace

from leitai_combat.files.names import printable
from leitai_server.tournaments.execution.jobs import Executor, Job, Played
from leitai_server.tournaments.formats import FORMATS, Conclusion, Pairing
from leitai_server.tournaments.outcome import Outcome, unfought
from leitai_server.tournaments.schedule import Schedule
from leitai_server.tournaments.store import Store

ATTEMPTS = 3
_AHEAD = 2
"""Bouts handed out for each slot, so that no worker waits for the next."""
_LOOK_SECONDS = 1.0
"""Between looks at an executor that may have gained slots."""

_log = logging.getLogger("leitai")


class _UnplayedError(Exception):
    """The next stage would be drawn from the results of bouts that were not played."""


class Director:
    """`on_end` gets each newly played bout, once it is stored, with its page if it has one."""

    def __init__(
        self,
        schedule: Schedule,
        store: Store,
        executor: Executor,
        on_end: Callable[[Outcome, bytes | None], None],
    ) -> None:
        self._schedule, self._store = schedule, store
        self._executor, self._on_end = executor, on_end
        self.outcomes: list[Outcome] = []
        """In the format's order, whatever the order in which they ended."""
        self._stage = 0
        self._running: dict[Future[Played], Job] = {}
        self._failures: Counter[str] = Counter()
        self._given_up: dict[str, str] = {}
        self._twins: dict[str, list[Job]] = {}
        """By key, the jobs that share another's bout, because their entries are alike."""

    def run(self) -> Conclusion:
        """Nothing is concluded over unplayed bouts."""
        plan = self._schedule.plan
        try:
            conclusion = FORMATS[plan.format](plan, self._schedule.roster, self._play)
            self._check_played()
        except _UnplayedError as error:
            return Conclusion(verdict=str(error))
        finally:
            for future in self._running:
                future.cancel()
        return conclusion

    def _check_played(self) -> None:
        if count := sum(outcome.is_unplayed for outcome in self.outcomes):
            bouts = "1 bout" if count == 1 else f"{count} bouts"
            raise _UnplayedError(f"No winner: {bouts} could not be played. Run again to go on.")

    def _play(self, pairings: Sequence[Pairing]) -> Iterator[Outcome]:
        """Bouts are handed out only while the format waits for one, so it may stop early."""
        self._check_played()
        self._stage += 1
        jobs, alike = self._schedule.jobs(pairings), defaultdict(list)
        for job in jobs:
            alike[job.key].append(job)
        self._twins = {key: same[1:] for key, same in alike.items()}
        waiting = deque(same[0] for key, same in alike.items() if key not in self._store)
        missing = {job.key for job in waiting}
        for job in jobs:
            while job.key in missing:
                self._hand_out(waiting)
                missing -= self._collect(waiting)
            self.outcomes.append(self._outcome(job))
            yield self.outcomes[-1]

    def _hand_out(self, waiting: deque[Job]) -> None:
        """A bout with a remote seat waits for its client, and so takes no worker's place."""
        room = _AHEAD * self._executor.slots
        room -= sum(not job.is_remote for job in self._running.values())
        while waiting and room > 0:
            job = waiting.popleft()
            self._running[self._executor.submit(job)] = job
            room -= not job.is_remote

    def _collect(self, waiting: deque[Job]) -> set[str]:
        """Store the bouts that have ended, and return their keys. Failures go back to wait."""
        settled = set()
        for future in wait(self._running, _LOOK_SECONDS, FIRST_COMPLETED).done:
            job = self._running.pop(future)
            try:
                played = future.result()
            except Exception as error:
                if self._may_retry(job, printable(str(error)) or type(error).__name__):
                    waiting.appendleft(job)
                    continue
                self._on_end(self._outcome(job), None)
            else:
                origin = self._schedule.origin(job)
                replay = played.replay if job.record else None
                self._store.put(job.key, origin, played.outcome, replay)
                self._on_end(replace(played.outcome, key=job.key), played.page)
                if played.outcome.reason in ("failure", "no_contest"):
                    _warn(job, played.outcome.note or "a seat failed")
            for twin in self._twins[job.key]:
                self._on_end(self._outcome(twin), None)
            settled.add(job.key)
        return settled

    def _may_retry(self, job: Job, why: str) -> bool:
        self._failures[job.key] += 1
        if not (again := self._failures[job.key] < ATTEMPTS):
            self._given_up[job.key] = why
        then = "playing it again" if again else "it is a no-contest until the next run"
        _warn(job, f"{why}; {then}")
        return again

    def _outcome(self, job: Job) -> Outcome:
        outcome = self._store.get(job.key, job.names) or unfought(
            job.names, job.seed, None, "no_contest", self._given_up[job.key]
        )
        return replace(outcome, key=job.key, stage=self._stage)


def _warn(job: Job, what: str) -> None:
    _log.warning("%s, seed %d: %s.", " v ".join(job.names), job.seed, what)
