"""Playing a study's bouts with a tournament's store, workers and retries."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias, TypedDict

from leitai.arguments import as_int, as_path, as_strategy, check_callback
from leitai.tournaments.organiser import Hosting, Progress, check_unused
from leitai_agents.strategy.schema import BUILT_IN, Strategy
from leitai_combat.errors import InputError, check_range, unknown
from leitai_combat.files.settings import fold
from leitai_combat.rules import Rules
from leitai_server.tournaments.dispatcher import Dispatcher
from leitai_server.tournaments.entries.roster import Entry, enrol
from leitai_server.tournaments.entries.submissions import read_submission
from leitai_server.tournaments.execution.jobs import Executor, Job
from leitai_server.tournaments.outcome import Outcome
from leitai_server.tournaments.plan import MAX_ENTRIES, Location, Plan
from leitai_server.tournaments.schedule import MAX_BOUTS
from leitai_server.tournaments.store import Store, open_store

Entrant: TypeAlias = Strategy | Location
"""A strategy, a built-in one's name, or the path of a file, a folder or a zip."""
OnPage: TypeAlias = Callable[[Outcome, bytes], None]


class WorkerOptions(TypedDict, total=False):
    """As for a tournament."""

    workers: int | None
    cluster: str | None
    tls_ca_file: Location | None
    tls_cert: Location | None
    tls_key: Location | None


class Session:
    def __init__(
        self, store: Store, executor: Executor, total: int, progress: Progress | None
    ) -> None:
        self._store, self._executor = store, executor
        self._done, self._total, self._progress = 0, total, progress
        self.played = 0
        """The bouts that were not in the store."""

    def play(self, jobs: Sequence[Job], on_page: OnPage | None = None) -> Iterator[Outcome]:
        """In the jobs' order. `on_page` gets what a job's `publish` made, as its bout ends."""

        def on_end(outcome: Outcome, page: bytes | None) -> None:
            if on_page is not None and page is not None:
                on_page(outcome, page)
            self.played += 1
            self._advance(1)

        self._advance(sum(job.key in self._store for job in jobs))
        with Dispatcher(self._store, self._executor, on_end) as dispatcher:
            yield from dispatcher.play(jobs)

    def _advance(self, bouts: int) -> None:
        self._done += bouts
        if self._progress is not None:
            self._progress(self._done, self._total)


@contextmanager
def open_session(
    folder: Path | None, rules: Rules, total: int, progress: Progress | None, options: WorkerOptions
) -> Iterator[Session]:
    """For `total` bouts, which are stored in `folder`."""
    for name in options.keys() - WorkerOptions.__annotations__.keys():
        raise InputError(unknown("option", name, WorkerOptions.__annotations__))
    if total > MAX_BOUTS:
        raise InputError(f"bouts: {total:,} in all is more than the limit of {MAX_BOUTS:,}")
    check_callback("progress", progress)
    with Hosting.take(dict(options)).executor(rules) as executor, open_store(folder) as store:
        yield Session(store, executor, total, progress)


def as_folder(out: Location | None, outputs: Iterable[str]) -> Path | None:
    if out is None:
        return None
    check_unused(folder := as_path("out", out), outputs, "study")
    return folder


def as_count(name: str, value: object, low: int, high: int) -> int:
    check_range(name, count := as_int(name, value), low, high)
    return count


def as_entrant(source: object) -> Strategy:
    """A folder or a zip is read as a tournament's entry is."""
    is_built_in = isinstance(source, str) and fold(source) in BUILT_IN
    if isinstance(source, str | os.PathLike) and not is_built_in:
        path = Path(os.fspath(source).strip())
        if path.name and (os.path.isdir(path) or path.suffix.lower() == ".zip"):  # noqa: PTH112
            return read_submission(path)
    return as_strategy(source)


def enter_all(
    name: str, sources: Entrant | Iterable[Entrant], rules: Rules, most: int = MAX_ENTRIES
) -> list[Entry]:
    is_one = isinstance(sources, str | os.PathLike | Strategy) or not isinstance(sources, Iterable)
    listed = [sources] if is_one else list(sources)  # type: ignore[arg-type]
    if not 1 <= len(listed) <= most:
        raise InputError(f"{name}: takes from 1 to {most} strategies, not {len(listed)}")
    return [enter(as_entrant(source), rules) for source in listed]


def enter(strategy: Strategy, rules: Rules) -> Entry:
    """Unlike a tournament, a study cannot go on without it."""
    roster = enrol(Plan(entries=(strategy,), rules=rules))
    for left_out in roster.left_out:
        raise InputError(f"{left_out.entry}: {left_out.reason}")
    return roster.entries[0]
