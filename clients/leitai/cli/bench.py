"""`leitai bench`: the figures in the docs."""

from json import dumps
from pathlib import Path
from typing import Literal

from leitai.cli.progress import progress_bar
from leitai_combat.cores import usable_cores
from leitai_combat.errors import InputError, check_range
from leitai_combat.files.names import printable


def bench(
    name: Literal[
        "footwork",
        "tracking",
        "boxing",
        "form",
        "rising",
        "defence",
        "principles",
        "styles",
        "tricks",
        "graph",
        "kicks",
        "blending",
        "speed",
        "audit",
        "startup",
        "walk",
        "clips",
        "motion",
        "server",
        "tournament",
        "ratings",
        "tuning",
        "dataset",
        "bodies",
        "humanoids",
        "whole-body",
        "terms",
        "teams",
        "rl",
        "environments",
        "terrain",
        "planner",
        "rollouts",
        "shortcuts",
        "samplers",
        "budgets",
        "scaling",
        "engine",
        "cost",
        "bots",
        "why",
    ],
    /,
    *,
    bouts: int = 10,
    seconds: float = 30.0,
    seed: int = 1000,
    workers: int | None = None,
    body: str | None = None,
    weights: Path | None = None,
    clips: Path | None = None,
    entries: Path | None = None,
    plot: Path | None = None,
    json: bool = False,
) -> None:
    """Measure one group of the figures in docs/benchmarks.md.

    Parameters
    ----------
    name
        The group.
    bouts
        Bouts for each pairing, or footwork runs.
    seconds
        The length of each.
    seed
        The first bout's seed. Tuning uses none from 1000 to 9999.
    workers
        Bouts played at once, by default one for each core. Timed bouts are played alone.
    body
        The body whose tracker to measure: a built-in one, or a role map. For humanoids, a
        published file to convert.
    weights
        A file of weights to measure instead of the usual ones, for footwork, tracking, terrain
        and rl.
    clips
        A folder of motion-capture clips: those that the clips benchmark learns, or any .bvh and
        retargeted .npz files for the form benchmark to measure beside its bouts. The motion
        benchmark does the same with .bvh files, and the tracking benchmark plays their strikes.
    entries
        The folder of tricks, each a folder with a strategy.toml, for the tricks benchmark.
    plot
        The SVG file in which the budgets benchmark draws its ratings.
    json
        Print the figures as JSON, and nothing else.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from leitai.bench import measure
    from leitai.bench.series import Series

    workers = usable_cores() if workers is None else workers
    check_range("bouts", bouts, 1, 10_000)
    check_range("seconds", seconds, 1, 3600)
    check_range("workers", workers, 1, 256)
    check_range("seed", seed, 0, 2**62)
    if weights is not None and name not in ("footwork", "tracking", "terrain", "rl"):
        raise InputError(
            "weights: only the footwork, tracking, terrain and rl benchmarks take them"
        )
    if body is not None and name not in ("footwork", "tracking", "terrain", "rising", "humanoids"):
        raise InputError("body: only footwork, tracking, terrain, rising and humanoids take one")
    if plot is not None and name != "budgets":
        raise InputError("plot: only the budgets benchmark draws one")
    if (entries is None) == (name == "tricks"):
        raise InputError("entries: the tricks benchmark needs this folder, and no other takes it")
    if clips is None and name == "clips":
        raise InputError("clips: the clips benchmark needs this folder")
    if clips is not None and name not in ("clips", "form", "motion", "tracking"):
        raise InputError("clips: only the clips, form, motion and tracking benchmarks take them")
    with progress_bar(f"Measuring {name}") as progress:
        series = Series(range(seed, seed + bouts), seconds, workers, progress, body or "boxer")
        paths = (weights, clips) if name == "tracking" else (weights or clips or entries or plot,)
        figures = measure(name.replace("-", "_"), series, *paths)

    if json:
        rows = [
            {"name": f.name, "value": f.value, "unit": f.unit, "goal": f.goal, "met": f.met}
            for f in figures
        ]
        setup = {"bench": name, "bouts": bouts, "seconds": seconds, "seed": seed}
        print(dumps(setup | {"figures": rows}))
        return
    table = Table("figure", "measured", "goal", "", box=box.SIMPLE_HEAD)
    for figure in figures:
        goal = "" if figure.goal is None else f"{figure.goal[0]} {figure.goal[1]:g}"
        mark = {None: "", True: "[green]met", False: "[red]missed"}[figure.met]
        table.add_row(Text(printable(figure.name)), f"{figure.value:.4g} {figure.unit}", goal, mark)
    Console().print(table)
