"""Playing many bouts: hand out those that the store lacks, and store each as it ends."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Self

from msgspec.structs import replace

from leitai_combat.files.names import printable
from leitai_combat.records.replay import Replay
from leitai_combat.rules import Rules
from leitai_server.tournaments.engine import engine_digest
from leitai_server.tournaments.entries.roster import Entry, content_hash
from leitai_server.tournaments.execution.jobs import Executor, Job, Played
from leitai_server.tournaments.outcome import Outcome, unfought
from leitai_server.tournaments.store import Origin, Store

ATTEMPTS = 3
_AHEAD = 2
"""Bouts handed out for each slot, so that no worker waits for the next."""
_LOOK_SECONDS = 1.0
"""Between looks at an executor that may have gained slots."""

_log = logging.getLogger("leitai")


def make_job(
    entries: tuple[Entry, ...],
    rules: Rules,
    seed: int,
    *,
    record: bool = False,
    publish: Callable[[Replay], bytes] | None = None,
) -> Job:
    """Its key is the hash of all that decides the bout."""
    return Job(
        key=content_hash(_origin(entries, rules, seed)),
        entries=entries,
        rules=rules,
        seed=seed,
        engine=engine_digest(),
        record=record,
        publish=publish,
    )


class Dispatcher:
    """`on_end` gets each newly played bout, once it is stored, with its page if it has one.

    Leaving the `with` block cancels the bouts that are still out.
    """

    def __init__(
        self, store: Store, executor: Executor, on_end: Callable[[Outcome, bytes | None], None]
    ) -> None:
        self._store, self._executor, self._on_end = store, executor, on_end
        self._running: dict[Future[Played], Job] = {}
        self._failures: Counter[str] = Counter()
        self._given_up: dict[str, str] = {}
        self._twins: dict[str, list[Job]] = {}
        """By key, the jobs that share another's bout, because their entries are alike."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for future in self._running:
            future.cancel()

    def play(self, jobs: Sequence[Job]) -> Iterator[Outcome]:
        """In the jobs' order. Bouts are handed out only while the caller waits for one."""
        alike = defaultdict(list)
        for job in jobs:
            alike[job.key].append(job)
        self._twins = {key: same[1:] for key, same in alike.items()}
        waiting = deque(same[0] for key, same in alike.items() if key not in self._store)
        missing = {job.key for job in waiting}
        for job in jobs:
            while job.key in missing:
                self._hand_out(waiting)
                missing -= self._collect(waiting)
            yield self._outcome(job)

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
                origin = _origin(job.entries, job.rules, job.seed)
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
        return replace(outcome, key=job.key)


def _warn(job: Job, what: str) -> None:
    _log.warning("%s, seed %d: %s.", " v ".join(job.names), job.seed, what)


def _origin(entries: Sequence[Entry], rules: Rules, seed: int) -> Origin:
    digests = tuple(entry.digest for entry in entries)
    return Origin(entries=digests, rules=content_hash(rules), engine=engine_digest(), seed=seed)
