"""`leitai fight`: one headless bout."""

import sys
from contextlib import redirect_stdout
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING

import leitai
from leitai.cli.progress import progress_bar

if TYPE_CHECKING:
    from leitai_server.result import Result


def fight(
    *fighters: str,
    seed: int = 0,
    seconds: float | None = None,
    rules: str | None = None,
    arena: str | None = None,
    teams: str | None = None,
    workers: int | None = None,
    replay: Path | None = None,
    trace: Path | None = None,
    json: bool = False,
) -> None:
    """Play one bout without a window, and print the scorecard.

    Parameters
    ----------
    fighters
        Two to four: TOML files, bots' .py files, or balanced, brawler, counter, defender, giant,
        guard, kickboxer, poster, scripted or whole_body.
    seed
        The same seed gives the same bout.
    seconds
        The length of the bout. By default the rules set it: 30.
    rules
        A TOML file of changes to the default rules, or "unlimited" to lift the planning cap.
    arena
        ring, slope, steps, rough or platform. The seed shapes the ground.
    teams
        Team sizes in the order of the fighters, such as 2v2. By default each fights for itself.
    workers
        Planning threads, by default one for each fighter. They never change the outcome.
    replay
        Write a replay here, for `leitai watch` and `leitai export`.
    trace
        Write every 5 ms step to this NPZ file, to audit in plain MuJoCo.
    json
        Print the result as JSON, and nothing else.
    """
    prints = sys.stderr if json else sys.stdout  # of a bot
    with redirect_stdout(prints), progress_bar("Boxing") as progress:
        result = leitai.fight(
            *fighters,
            seed=seed,
            seconds=seconds,
            rules=rules,
            arena=arena,
            teams=teams,
            workers=workers,
            replay=replay,
            trace=trace,
            progress=progress,
        )
    if json:
        print(dumps(result.to_dict()))
    else:
        print_scorecard(result)


def print_scorecard(result: "Result") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from leitai_server.result import COLOURS, scorecard_rows, verdict

    table = Table("", box=box.SIMPLE_HEAD)
    for card in result.fighters:
        table.add_column(Text(card.strategy, COLOURS[card.team]), justify="right")
    for label, cells in scorecard_rows(result).items():
        table.add_row(label, *cells)
    console = Console(highlight=False)
    console.print(table)
    console.print(Text(f"{verdict(result)}.", "bold"))
    footer = f"Seed {result.seed}, played in {result.wall_seconds:g} s, digest {result.digest[:16]}"
    console.print(footer, style="dim")
