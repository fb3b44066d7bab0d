"""`leitai ablate`: what each part of a strategy is worth."""

from pathlib import Path

from leitai.cli.studies.options import Playing, Words, folder_for, keywords
from leitai.cli.studies.output import show


def ablate(
    strategy: str,
    /,
    *variations: str,
    against: Words = None,
    out: Path | None = None,
    bouts: int = 40,
    seed: int = 0,
    json: bool = False,
    playing: Playing | None = None,
) -> None:
    """Compare a strategy with variations of it, in a table and a plot with intervals.

    Parameters
    ----------
    strategy
        A built-in name, a strategy's file, or an entry's folder or zip.
    variations
        Each is a change, such as `weights.defence=0`; several, joined by commas; or another
        strategy.
    against
        Their opponents. By default, the strategy as it is.
    out
        The folder for the table, the plot and the bouts: by default NAME-ablation. Run again to
        resume.
    bouts
        For each variation against each opponent, half from each corner.
    seed
        The first seed.
    json
        Print the result as JSON, and nothing else.
    """
    from leitai.studies import ablation

    out = out or folder_for(strategy, "ablation")
    with keywords(playing) as shared:
        result = ablation.ablate(
            strategy, variations, against=against, out=out, bouts=bouts, seed=seed, **shared
        )
    show(result, json, f"{result.played} bouts played now. The plot is {out / ablation.PLOT}")
