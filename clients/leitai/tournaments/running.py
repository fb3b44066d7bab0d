"""Running a tournament from Python."""

import logging
import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Literal, overload

from msgspec.structs import replace

from leitai.tournaments import sheets
from leitai.tournaments.estimate import Estimate, estimate
from leitai.tournaments.report import Report, make_report
from leitai.tournaments.site import RESULTS, SITE, Site, publisher
from leitai_agents.strategy import Strategy
from leitai_combat.errors import InputError
from leitai_combat.rules import Rules
from leitai_server.tournaments.cluster import Cluster
from leitai_server.tournaments.director import Director
from leitai_server.tournaments.jobs import Executor
from leitai_server.tournaments.outcome import Outcome
from leitai_server.tournaments.plan import Location, load_plan
from leitai_server.tournaments.pool import Pool, usable_cores
from leitai_server.tournaments.roster import enrol
from leitai_server.tournaments.schedule import Schedule
from leitai_server.tournaments.store import DATABASE, Store, open_store, peek_store

MAX_WORKERS = 1024

_Entries = Location | Iterable[Strategy | Location]
_log = logging.getLogger("leitai")


@overload
def tournament(
    entries: _Entries, out: Location | None = None, *, dry_run: Literal[True], **settings: Any
) -> Estimate: ...
@overload
def tournament(
    entries: _Entries,
    out: Location | None = None,
    *,
    dry_run: Literal[False] = False,
    **settings: Any,
) -> Report: ...
def tournament(
    entries: _Entries,
    out: Location | None = None,
    *,
    dry_run: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    plans: bool = False,
    progress: Callable[[float, float], None] | None = None,
    **settings: Any,
) -> Report | Estimate:
    """Play or resume a tournament, and report on it.

    `entries` is a folder of them, a tournament file, or a list of `Strategy` objects, built-in
    names and paths. `settings` are the keys of a tournament file, such as `format`, `bouts`,
    `seconds`, `seed`, `rules` and `opponents`. Results, replays and the site are kept in the folder
    `out`; with none, nothing is kept. `plans` publishes what the fighters were thinking, and so
    their strategies.

    Bouts are played by `workers` processes, by default one for each core, or by the Dask scheduler
    at the address `cluster`. `progress` is called with the bouts done and their total. A `dry_run`
    plays none, and returns an estimate of the time that they would take.
    """
    if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MAX_WORKERS):
        raise InputError(f"workers: must be from 1 to {MAX_WORKERS}, not {workers!r}")
    if workers is not None and cluster is not None:
        raise InputError("workers: counts local processes, so it does not go with a cluster")
    plan, folder = load_plan(entries, settings), None if out is None else Path(out)
    if folder is None:
        plan = replace(plan, replays="none")
    else:
        plan = replace(plan, entries=tuple(e for e in plan.entries if not _is_same(e, folder)))
        _check_folder(folder, plan.entries)
    roster = enrol(plan)
    for left_out in roster.left_out:
        _log.warning("Left out %s: %s", left_out.entry, left_out.reason)
    schedule = Schedule(plan, roster, publisher(plans))

    if dry_run:
        with peek_store(folder) as store, _executor(workers, cluster, plan.rules) as executor:
            return estimate(schedule, schedule.forecast(store), executor.slots)
    with open_store(folder) as store, _executor(workers, cluster, plan.rules) as executor:
        return conduct(schedule, store, executor, plans, progress or (lambda done, total: None))


def conduct(
    schedule: Schedule,
    store: Store,
    executor: Executor,
    plans: bool,
    progress: Callable[[float, float], None],
) -> Report:
    """Play what the store lacks, and write the report beside it."""
    site = None if store.folder is None else Site(store.folder, plans)
    forecast, played = schedule.forecast(store), 0

    def on_end(bout: Outcome, page: bytes | None) -> None:
        nonlocal played
        played += 1
        if site is not None and page is not None:
            site.keep(bout, page)
        progress(min(forecast.stored + played, forecast.total), forecast.total)

    progress(forecast.stored, forecast.total)
    director = Director(schedule, store, executor, on_end)
    conclusion = director.run()
    report = make_report(schedule, director.outcomes, conclusion, played)
    if site is not None:
        site.write(report, schedule.plan)
    return report


def _executor(
    workers: int | None, cluster: str | None, rules: Rules
) -> AbstractContextManager[Executor]:
    if cluster is not None:
        return Cluster(cluster)
    # Ten minutes to compile, and some forty times what a bout at the planning cap should take.
    seconds = rules.rounds * rules.round_seconds
    patience = 600 + seconds * (2 + rules.planning.steps_per_second / 400)
    return Pool(workers or usable_cores(), patience)


def _is_same(candidate: object, folder: Path) -> bool:
    return isinstance(candidate, Path) and os.path.realpath(candidate) == os.path.realpath(folder)


def _check_folder(folder: Path, candidates: Iterable[object]) -> None:
    """Nothing is overwritten but what a tournament wrote."""
    if any(isinstance(one, Path) and _is_same(one.parent, folder) for one in candidates):
        raise InputError(f"{folder}: holds the entries; give the results a folder of their own")
    if not os.path.lexists(folder / DATABASE):
        for name in (RESULTS, SITE, *sheets.NAMES):
            if os.path.lexists(folder / name):
                raise InputError(
                    f"{folder / name}: exists, and is no tournament's; use another folder"
                )
