"""`leitai tournament`: from a folder of strategies to standings."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import leitai
from leitai_combat.errors import InputError

_LOG_SECONDS = 30
"""Between lines of progress, when standard error is no terminal."""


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
    plans: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    dry_run: bool = False,
    json: bool = False,
) -> None:
    """Play or resume a tournament, and print the standings.

    Parameters
    ----------
    folder_or_file
        A folder of entries (strategy files, folders and zips), or a tournament's TOML file.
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
    plans
        Publish the fighters' plans and strategies with the site's replays.
    workers
        Processes, by default one for each core. They never change a result.
    cluster
        Play on the Dask scheduler at this address.
    dry_run
        Only estimate how long it would take.
    json
        Print the report as JSON, and nothing else.
    """
    import msgspec
    from rich.console import Console

    from leitai.tournaments.terminal import as_tables

    options: dict[str, Any] = {
        "format": format,
        "opponents": opponents,
        "preset": preset,
        "bouts": bouts,
        "seconds": seconds,
        "seed": seed,
        "rules": rules,
        "replays": replays,
        "plans": plans,
        "workers": workers,
        "cluster": cluster,
    }
    if dry_run:
        estimate = leitai.tournament(folder_or_file, out, dry_run=True, **options)
        print(msgspec.json.encode(estimate).decode() if json else estimate)
        return
    if out is None:
        raise InputError("--out: name a folder for the results")
    with _progress() as progress:
        report = leitai.tournament(folder_or_file, out, dry_run=False, progress=progress, **options)
    if json:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(report.json_chunks())
        return
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(as_tables(report))
    footer = f"{len(report.bouts)} bouts, {report.played} played now. Open {out}/site/index.html"
    console.print(footer, style="dim", soft_wrap=True)


@contextmanager
def _progress() -> Iterator[Callable[[float, float], None]]:
    """A bar on a terminal, and a line now and then in a log. Stored bouts do not set the pace."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

    from leitai.tournaments.estimate import duration

    console = Console(stderr=True, highlight=False)
    columns = (SpinnerColumn(), BarColumn(), TextColumn("{task.description}"))
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("Reading the entries", total=None)
    began = logged = time.monotonic()
    stored = None

    def show(done: float, total: float) -> None:
        nonlocal began, logged, stored
        now, text = time.monotonic(), f"{done:.0f} of {total:.0f} bouts"
        if stored is None:
            began, stored = now, done
        elif done > stored:
            text += f", about {duration((now - began) * (total - done) / (done - stored))} left"
        bar.update(task, completed=done, total=total, description=text)
        if not console.is_terminal and now - logged >= _LOG_SECONDS:
            logged = now
            console.print(text)

    with bar:
        yield show
