"""`leitai dataset`: many bouts as motion data."""

import sys
from pathlib import Path
from typing import Any

from leitai.cli.studies.options import Playing, Words, keywords
from leitai.cli.studies.output import show
from leitai.cli.tournament import UNPLAYED


def dataset(
    *fighters: str,
    out: Path,
    bouts: int = 120,
    formats: Words = None,
    arenas: Words = None,
    splits: tuple[float, float, float] = (80, 10, 10),
    seed: int = 0,
    json: bool = False,
    playing: Playing | None = None,
) -> None:
    """Play many varied bouts, and export them with a manifest, splits and a table of strikes.

    If any bouts could not be played, it exits with status 1.

    Parameters
    ----------
    fighters
        Built-in names or paths: by default balanced, brawler and counter. Each meets every one,
        itself included.
    out
        The data set's folder. Run again with it to resume, or to add bouts or formats.
    bouts
        How many in all.
    formats
        Any that `leitai export` writes, such as npz (the default) and bvh.
    arenas
        By default all: ring, slope, steps, rough and platform.
    splits
        The proportions of the bouts for training, validation and testing.
    seed
        Another gives other bouts.
    json
        Print the manifest, and nothing else.
    """
    from leitai.datasets import making

    lists = {"fighters": fighters, "formats": formats, "arenas": arenas}
    given: dict[str, Any] = {name: value for name, value in lists.items() if value}
    with keywords(playing) as shared:
        made = making.dataset(out=out, bouts=bouts, splits=splits, seed=seed, **given, **shared)
    show(made, json, f"{made.played} bouts played now. See {out / 'manifest.json'}")
    if made.unplayed:
        sys.exit(UNPLAYED)
