"""`leitai tune`: better settings, or a trick."""

from pathlib import Path

from leitai.cli.studies.options import Playing, Words, folder_for, keywords
from leitai.cli.studies.output import show


def tune(
    strategy: str,
    /,
    *,
    against: Words = None,
    settings: Words = None,
    poses: bool = False,
    out: Path | None = None,
    generations: int = 12,
    population: int | None = None,
    bouts: int = 2,
    test_bouts: int = 40,
    spread: float = 0.2,
    seed: int = 0,
    json: bool = False,
    playing: Playing | None = None,
) -> None:
    """Search a strategy's settings or key poses, and measure the gain on fresh seeds.

    Parameters
    ----------
    strategy
        A built-in name, a strategy's file, or an entry's folder.
    against
        Its opponents. By default, the strategy as it is.
    settings
        Names or patterns, each with perhaps a range: `'weights.*'`, `style.distance=0.6:1.2`,
        `'moves.jab.keys.*'`. By default, the weights and the distance.
    poses
        Search every number in the key poses of its graph.
    out
        The folder for the tuned strategy and the bouts: by default NAME-tuning. Run again to
        resume.
    generations
        Rounds of the search. A rerun with more goes on from the last.
    population
        Candidates in each: by default 4 to 19, for 1 to 200 settings.
    bouts
        For each candidate against each opponent, half from each corner.
    test_bouts
        The same, for the strategy before and after.
    spread
        How far the first candidates stray, as a share of each range.
    seed
        Another gives another search, on other bouts.
    json
        Print the result as JSON, and nothing else.
    """
    from leitai.studies import tuning

    out = out or folder_for(strategy, "tuning")
    with keywords(playing) as shared:
        result = tuning.tune(
            strategy,
            settings or (),
            against=against,
            poses=poses,
            out=out,
            generations=generations,
            population=population,
            bouts=bouts,
            test_bouts=test_bouts,
            spread=spread,
            seed=seed,
            **shared,
        )
    written = out / tuning.FOLDER / "strategy.toml"
    show(result, json, f"{result.played} bouts played now. Wrote {written}")
