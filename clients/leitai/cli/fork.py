"""`leitai fork`: what another strategy would have made of a recorded bout."""

from json import dumps
from pathlib import Path

import leitai
from leitai.cli.progress import progress_bar


def fork(
    replay: Path,
    /,
    *strategies: str,
    at: float,
    seat: int = 0,
    seeds: int = 10,
    seconds: float | None = None,
    workers: int | None = None,
    replays: Path | None = None,
    json: bool = False,
) -> None:
    """Play a replay on from one moment with other strategies, and compare the outcomes.

    Parameters
    ----------
    replay
        The recorded bout.
    strategies
        Built-in names or files. Each takes over the seat, and is set against the recorded one.
    at
        Seconds into the bout. The last checkpoint up to then is used; there is one a second.
    seat
        The seat to take over, from 0.
    seeds
        How many times to play each.
    seconds
        Judge each fork on points after this long. By default it runs to the bout's end.
    workers
        Forks played at once, by default one for each core.
    replays
        A folder for the forks' replays, named BRANCH-SEED.leitai. If a name is taken, this run's
        are BRANCH-SEED.2.leitai, and so on.
    json
        Print the branches as JSON, and nothing else.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    with progress_bar("Forking") as progress:
        branches = leitai.fork(
            replay,
            *strategies,
            at=at,
            seat=seat,
            seeds=seeds,
            seconds=seconds,
            workers=workers,
            replays=replays,
            progress=progress,
        )
    if json:
        print(dumps({"branches": [branch.to_dict() for branch in branches]}))
        return
    table = Table(f"seat {seat} from {branches[0].time:g} s", box=box.SIMPLE_HEAD)
    for heading in ("wins", "margin", "gain"):
        table.add_column(heading, justify="right")
    for index, branch in enumerate(branches):
        error = "" if branch.gain_error is None else f" ± {branch.gain_error:.1f}"
        gain = f"{branch.gain:+.1f}{error}" if index else "as recorded"
        table.add_row(
            Text(branch.strategy), f"{branch.wins} / {seeds}", f"{branch.margin:+.1f}", gain
        )
    Console(highlight=False).print(table)
    if replays is not None:
        print(f"Wrote {branches[0].replays[0]} to {branches[-1].replays[-1]}")
