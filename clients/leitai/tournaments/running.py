"""Running a tournament from Python."""

from typing import Any, Literal, overload

from leitai.tournaments.estimate import Estimate
from leitai.tournaments.organiser import Entries, Hosting, Organiser, Progress
from leitai.tournaments.report import Report
from leitai_server.isolation.sandbox import Isolation
from leitai_server.tournaments.execution.cluster import Tls
from leitai_server.tournaments.plan import Location


@overload
def tournament(
    entries: Entries,
    out: Location | None = None,
    *,
    dry_run: Literal[True],
    code: Isolation | None = ...,
    workers: int | None = ...,
    cluster: str | None = ...,
    tls_ca_file: Location | None = ...,
    tls_cert: Location | None = ...,
    tls_key: Location | None = ...,
    plans: bool = ...,
    serve: bool = ...,
    host: str = ...,
    port: int = ...,
    progress: Progress | None = ...,
    **settings: Any,
) -> Estimate: ...
@overload
def tournament(
    entries: Entries,
    out: Location | None = None,
    *,
    dry_run: Literal[False] = False,
    code: Isolation | None = ...,
    workers: int | None = ...,
    cluster: str | None = ...,
    tls_ca_file: Location | None = ...,
    tls_cert: Location | None = ...,
    tls_key: Location | None = ...,
    plans: bool = ...,
    serve: bool = ...,
    host: str = ...,
    port: int = ...,
    progress: Progress | None = ...,
    **settings: Any,
) -> Report: ...
def tournament(
    entries: Entries,
    out: Location | None = None,
    *,
    dry_run: bool = False,
    code: Isolation | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    tls_ca_file: Location | None = None,
    tls_cert: Location | None = None,
    tls_key: Location | None = None,
    plans: bool = False,
    serve: bool = False,
    host: str = Hosting.host,
    port: int = Hosting.port,
    progress: Progress | None = None,
    **settings: Any,
) -> Report | Estimate:
    """Play or resume a tournament, and report on it.

    `entries` is a folder of them, a tournament file, or a list of `Strategy` objects, built-in
    names and paths. `settings` are the keys of a tournament file, such as `format`, `bouts`,
    `seconds`, `seed`, `rules` and `opponents`. Results, replays and the site are kept in the folder
    `out`; with none, nothing is kept. `plans` publishes what the fighters were thinking, and so
    their strategies. Bots take part only if `code` is "sandbox" or "trusted".

    Bouts are played by `workers` processes, by default one for each core, or by the Dask scheduler
    at the address `cluster`, with the `tls_` files that Dask's commands take. A server listens on
    `host` and `port` if there are `remote` entries, or to `serve` live bouts and standings.
    `progress` is called with the bouts done and their total. A `dry_run` plays none, and returns
    an estimate of the time that they would take.

    If any bouts could not be played, the report counts them as `unplayed`, and has no `winner`.
    """
    hosting = Hosting(
        code=code,
        workers=workers,
        cluster=cluster,
        tls=Tls(ca_file=tls_ca_file, cert=tls_cert, key=tls_key),
        plans=plans,
        serve=serve,
        host=host,
        port=port,
    )
    organiser = Organiser(entries, out, settings, hosting)
    if dry_run:
        return organiser.estimate()
    with organiser.run(progress) as report:
        return report
