"""`leitai tournament`: from a folder of strategies to standings."""

import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from leitai.cli.progress import bout_progress, interrupted_by_sigterm
from leitai_combat.errors import InputError
from leitai_combat.files.names import printable

if TYPE_CHECKING:
    from leitai.tournaments.report import Report

UNPLAYED = 1
"""The exit status when bouts could not be played."""

_SETTINGS = ("format", "opponents", "preset", "bouts", "seconds", "seed", "rules", "replays")


def tournament(
    folder_or_file: str,
    /,
    *,
    out: Path | None = None,
    format: str | None = None,
    opponents: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    preset: str | None = None,
    bouts: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    rules: Path | None = None,
    replays: str | None = None,
    code: Literal["sandbox", "trusted"] | None = None,
    plans: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    tls_ca_file: Path | None = None,
    tls_cert: Path | None = None,
    tls_key: Path | None = None,
    serve: bool = False,
    host: str = "127.0.0.1",
    port: int = 8642,
    dry_run: bool = False,
    json: bool = False,
) -> None:
    """Play or resume a tournament, and print the standings.

    If any bouts could not be played, it names no winner and exits with status 1.

    Parameters
    ----------
    folder_or_file
        A folder of entries (strategy files, bots, folders and zips), or a tournament's TOML file.
    out
        The folder for results, replays and the site. Run again with it to resume.
    format
        round_robin (the default), gauntlet, swiss, knockout or compare.
    opponents
        Those whom each entry of a gauntlet meets: built-in names or paths.
    preset
        quick or class: shorter bouts, and less planning.
    bouts
        For each pairing, half from each corner: 4 by default, and up to 400 for a comparison.
    seconds
        The length of a bout. By default the rules set it: 30.
    seed
        The first seed.
    rules
        A TOML file of changes to the default rules.
    replays
        Which to keep: those of the first seed (first, the default), all or none.
    code
        Run the entries that are bots: in a sandbox, which needs bubblewrap, or trusted with your
        files and network. Without it, they are left out.
    plans
        Publish the fighters' plans and strategies with the site's replays.
    workers
        Processes, by default one for each core. They never change a result.
    cluster
        Play on the Dask scheduler at this address.
    tls_ca_file
        For a tls:// address, the certificate of the cluster's authority.
    tls_cert
        Our own certificate, which that authority signed.
    tls_key
        Its private key.
    serve
        Show live bouts and standings in a browser. The final standings stay up until Ctrl-C.
    host
        The address on which to serve spectators and remote entries.
    port
        Their port, or 0 for any free one.
    dry_run
        Only estimate how long it would take.
    json
        Print the report as JSON, and nothing else.
    """
    given = dict(locals())

    import msgspec

    from leitai.tournaments.organiser import Hosting, Organiser

    if out is None and not dry_run:
        raise InputError("--out: name a folder for the results")
    settings, hosting = {name: given[name] for name in _SETTINGS}, Hosting.take(given)
    organiser = Organiser(folder_or_file, out, settings, hosting)
    if dry_run:
        estimate = organiser.estimate()
        print(msgspec.json.encode(estimate).decode() if json else estimate)
        return
    with ExitStack() as stack:
        stack.enter_context(interrupted_by_sigterm())
        with bout_progress() as progress:
            report = stack.enter_context(organiser.run(progress))
        if json:
            sys.stdout.flush()
            sys.stdout.buffer.writelines(report.json_chunks())
        else:
            _print_tables(report, out)
        sys.stdout.flush()
        if serve:
            with suppress(KeyboardInterrupt):
                print("The final standings stay up until Ctrl-C.", file=sys.stderr, flush=True)
                while True:
                    time.sleep(1)
    if report.unplayed:
        sys.exit(UNPLAYED)


def _print_tables(report: "Report", out: Path | None) -> None:
    from rich.console import Console

    from leitai.tournaments.logs import LOGS
    from leitai.tournaments.terminal import as_tables

    console = Console(highlight=False, markup=False, emoji=False)
    console.print(as_tables(report))
    if any(any(bout.logs) for bout in report.bouts):
        console.print(printable(f"Bots' prints and tracebacks are in {out}/{LOGS}"), soft_wrap=True)
    footer = f"{len(report.bouts)} bouts, {report.played} played now. Open {out}/site/index.html"
    console.print(printable(footer), style="dim", soft_wrap=True)
