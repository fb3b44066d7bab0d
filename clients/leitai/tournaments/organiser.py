"""Joining a tournament's entries, store, workers, server and report."""

import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self, TypeAlias, get_args

from msgspec.structs import replace

from leitai.tournaments import sheets
from leitai.tournaments.board import STANDINGS, Board
from leitai.tournaments.estimate import Estimate, estimate
from leitai.tournaments.logs import LOGS, write_logs
from leitai.tournaments.report import Report, make_report
from leitai.tournaments.site import RESULTS, SITE, Site, publisher
from leitai_agents.strategy.schema import Strategy
from leitai_combat.cores import usable_cores
from leitai_combat.errors import InputError, unknown
from leitai_combat.rules import Rules
from leitai_server.isolation.process import check_isolation
from leitai_server.isolation.sandbox import Isolation
from leitai_server.tournaments.director import Director
from leitai_server.tournaments.entries.roster import enrol
from leitai_server.tournaments.execution.cluster import Cluster, Tls
from leitai_server.tournaments.execution.hosting import open_tournament_server
from leitai_server.tournaments.execution.jobs import Executor
from leitai_server.tournaments.execution.pool import LocalExecutor, patience
from leitai_server.tournaments.outcome import Outcome
from leitai_server.tournaments.plan import Location, load_plan
from leitai_server.tournaments.schedule import Schedule
from leitai_server.tournaments.store import DATABASE, Store, open_store, peek_store

MAX_WORKERS = 1024

Entries: TypeAlias = Location | Iterable[Strategy | Location]
Progress: TypeAlias = Callable[[float, float], None]

_log = logging.getLogger("leitai")


@dataclass(frozen=True)
class Hosting:
    """Where bouts are played and shown. None of it changes a result."""

    workers: int | None = None
    cluster: str | None = None
    code: Isolation | None = None
    """How bots are run, if at all. No file can say, so that only the organiser does."""
    plans: bool = False
    serve: bool = False
    host: str = "127.0.0.1"
    port: int = 8642
    tls: Tls = field(default_factory=Tls)

    @classmethod
    def take(cls, options: dict[str, Any]) -> Self:
        """Remove its own from a command's options."""
        tls = Tls(**{file.name: options.pop(f"tls_{file.name}", None) for file in fields(Tls)})
        names = (options.keys() - {"tls"}) & cls.__annotations__.keys()
        return cls(tls=tls, **{name: options.pop(name) for name in names})

    def __post_init__(self) -> None:
        if self.code not in (None, *get_args(Isolation)):
            raise InputError(f"code: {unknown('choice', str(self.code), get_args(Isolation))}")
        if self.cluster is None and self.tls != Tls():
            raise InputError("tls: is for the connection to a cluster, and none is given")
        if self.workers is None:
            return
        if not (isinstance(self.workers, int) and 1 <= self.workers <= MAX_WORKERS):
            raise InputError(f"workers: must be from 1 to {MAX_WORKERS}, not {self.workers!r}")
        if self.cluster is not None:
            raise InputError("workers: counts local processes, so it does not go with a cluster")

    def executor(self, rules: Rules) -> AbstractContextManager[Executor]:
        if self.cluster is not None:
            return Cluster(self.cluster, patience(rules), self.tls)
        return LocalExecutor(self.workers or usable_cores(), patience(rules))


class Organiser:
    """Making one reads and checks the entries, and writes nothing."""

    def __init__(
        self, entries: Entries, out: Location | None, settings: dict[str, Any], hosting: Hosting
    ) -> None:
        plan, folder = load_plan(entries, settings), None if out is None else Path(out)
        if folder is None:
            plan = replace(plan, replays="none")
        else:
            plan = replace(plan, entries=tuple(e for e in plan.entries if not _is_same(e, folder)))
            _check_folder(folder, plan.entries)
        roster = enrol(plan, hosting.code)
        for left_out in roster.left_out:
            _log.warning("Left out %s: %s", left_out.entry, left_out.reason)
        self.schedule = Schedule(plan, roster, publisher(hosting.plans))
        self._folder, self._hosting = folder, hosting
        if hosting.code and hosting.cluster is None and any(one.bot for one in roster.everyone):
            check_isolation(hosting.code)

    def estimate(self) -> Estimate:
        with peek_store(self._folder) as store, self._workers() as workers:
            return estimate(self.schedule, self.schedule.forecast(store), workers.slots)

    @contextmanager
    def run(self, progress: Progress | None = None) -> Iterator[Report]:
        """Play to the end. The store and workers are then let go, but a server lasts the block."""
        schedule, hosting = self.schedule, self._hosting
        with ExitStack() as lasting:
            with open_store(self._folder) as store, self._workers() as executor:
                board = Board(schedule, store) if hosting.serve else None
                if board or schedule.roster.remotes:
                    executor = server = lasting.enter_context(
                        open_tournament_server(
                            schedule, executor, hosting.host, hosting.port, board
                        )
                    )
                    if board:
                        _announce(f"Watch at {server.url}{STANDINGS}")
                    if schedule.roster.remotes:
                        _announce(f"Remote entries connect to {server.url}")
                report = self.conduct(store, executor, progress, board)
            yield report

    def conduct(
        self,
        store: Store,
        executor: Executor,
        progress: Progress | None = None,
        board: Board | None = None,
    ) -> Report:
        """Play what the store lacks, and write the report beside it."""
        site = None if store.folder is None else Site(store.folder, self._hosting.plans)
        forecast, played = self.schedule.forecast(store), 0

        def show_progress() -> None:
            if progress is not None:
                progress(min(len(forecast.stored) + played, forecast.total), forecast.total)

        def on_end(bout: Outcome, page: bytes | None) -> None:
            nonlocal played
            played += 1
            if site is not None and page is not None:
                site.keep(bout, page)
            if board is not None:
                board.add(bout)
            show_progress()

        show_progress()
        director = Director(self.schedule, store, executor, on_end)
        conclusion = director.run()
        report = make_report(self.schedule, director.outcomes, conclusion, played)
        if board is not None:
            board.conclude(report)
        if site is not None:
            site.write(report, self.schedule.plan)
        if store.folder is not None:
            write_logs(store.folder, report.bouts)
        return report

    def _workers(self) -> AbstractContextManager[Executor]:
        return self._hosting.executor(self.schedule.plan.rules)


def _announce(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _is_same(candidate: object, folder: Path) -> bool:
    return isinstance(candidate, Path) and os.path.realpath(candidate) == os.path.realpath(folder)


def _check_folder(folder: Path, candidates: Iterable[object]) -> None:
    """Nothing is overwritten but what a tournament wrote."""
    if any(isinstance(one, Path) and _is_same(one.parent, folder) for one in candidates):
        raise InputError(f"{folder}: holds the entries; give the results a folder of their own")
    check_unused(folder, (RESULTS, SITE, LOGS, *sheets.NAMES), "tournament")


def check_unused(folder: Path, outputs: Iterable[str], writer: str) -> None:
    """In a folder with no store, files with the names of `outputs` are somebody else's."""
    for name in () if os.path.lexists(folder / DATABASE) else outputs:
        if os.path.lexists(folder / name):
            raise InputError(f"{folder / name}: exists, and is no {writer}'s; use another folder")
