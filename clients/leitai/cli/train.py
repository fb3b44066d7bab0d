"""`leitai train`: rebuilding the shipped weights."""

import os
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import App

from leitai.cli.progress import progress_bar
from leitai_combat.cores import usable_cores
from leitai_combat.errors import InputError
from leitai_combat.files.kinds import FileKind
from leitai_combat.files.outputs import check_writable, replace_file

if TYPE_CHECKING:
    from leitai_agents.training.ppo import Update
    from leitai_combat.body.body import Body

train = App(name="train", help="Rebuild learned weights.", help_format="markdown")


@train.command
def footwork(
    *,
    body: str = "boxer",
    start: str | None = None,
    graph: str | None = None,
    out: Path | None = None,
    updates: int | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> None:
    """Train the tracker, which moves the whole body. Run it again to resume.

    Parameters
    ----------
    body
        A built-in body, or a role map.
    start
        A body whose tracker to start from, which is far quicker, or `nothing`. By default a
        role map starts from `boxer`, and a built-in body from nothing.
    graph
        Fine-tune on this graph's moves, starting from the body's own tracker.
    out
        Where the weights go: by default where the role map looks for them, or footwork.npz for
        a built-in body. The checkpoint lies beside them until training ends.
    updates
        PPO updates, of 32,000 samples each: by default 1400, or 500 from a body that has the
        same legs.
    seed
        Seeds the network and the training tasks.
    workers
        Threads, by default one for each core.
    """
    from leitai_combat.body.loading import BUILT_IN
    from leitai_combat.files.settings import fold

    if start is None:
        start = body if graph is not None else "nothing" if fold(body) in BUILT_IN else "boxer"
    start = None if fold(start) == "nothing" else start
    workers = _prepare(workers, seed, updates=1 if updates is None else updates)

    from leitai_agents.graphs.authoring import find_graph
    from leitai_agents.training.refitting import footwork_to_start_from
    from leitai_combat.body.loading import footwork_file, load_body
    from leitai_combat.files.sources import Source

    trainee, source = load_body(body), None if start is None else load_body(start)
    begun = None if source is None else footwork_to_start_from(source, trainee)
    own = None if graph is None else find_graph(graph, Source(), trainee)
    if out is None:
        out = Path("footwork.npz") if trainee.built_in else footwork_file(Source() / body).path
        if trainee.footwork is not None and not out.with_suffix(".checkpoint").exists():
            raise InputError(f"{out}: exists already; to replace it, name it with --out")
    check_writable(out, FileKind.FOOTWORK)
    check_writable(out.with_suffix(".checkpoint"), FileKind.TRAINING, keep=[out])

    from leitai_agents.training.runs import train_footwork, usual_updates

    updates = updates or usual_updates(trainee, source)
    _show(train_footwork(trainee, out, updates, seed, workers, start=begun, graph=own), updates)
    print(f"Wrote {out}. Measure it: leitai bench tracking --body {body} --weights {out}")
    if graph is not None and trainee.built_in:
        _write_role_map(trainee, out)


@train.command
def rising(
    *,
    body: str = "boxer",
    start: str | None = None,
    weights: Path | None = None,
    updates: int | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> None:
    """Teach a body to get up, and add that to its footwork. Run it again to resume.

    Parameters
    ----------
    body
        A built-in body, or a role map that has the boxer's joints.
    start
        A body whose way of getting up to start from, which is quicker.
    weights
        The footwork file to add it to: by default the one that the role map names.
    updates
        PPO updates, of 32,000 samples each: 1300 by default, or 400 with --start.
    seed
        Seeds the network and the falls.
    workers
        Threads, by default one for each core.
    """
    updates = (1300 if start is None else 400) if updates is None else updates
    workers = _prepare(workers, seed, updates=updates)

    from leitai_agents.footwork.weights import footwork_of, load_footwork
    from leitai_combat.body.loading import footwork_file, load_body
    from leitai_combat.files.sources import Source

    trainee, begun = (
        load_body(body),
        None if start is None else footwork_of(load_body(start)).rising,
    )
    if start is not None and begun is None:
        raise InputError(f"start: {start!r} cannot get up by itself")
    if weights is None and trainee.built_in:
        raise InputError(
            "weights: name a footwork file, since a built-in body's own is not changed"
        )
    known = footwork_of(trainee) if weights is None else load_footwork(weights, trainee)
    weights = weights or footwork_file(Source() / body).path
    check_writable(weights, FileKind.FOOTWORK)
    check_writable(weights.with_suffix(".rising.checkpoint"), FileKind.TRAINING, keep=[weights])

    from leitai_agents.training.runs import train_rising

    _show(train_rising(trainee, known, weights, updates, seed, workers, start=begun), updates)
    print(f"Wrote {weights}")


def _show(run: Iterator["Update"], updates: int) -> None:
    with progress_bar("Training") as progress:
        for update in run:
            progress(update.done, updates)
            if update.done % 50 == 0:
                figures = "".join(
                    f"; {name}: {value:.3g}" for name, value in update.figures.items()
                )
                print(f"update {update.done}: reward {update.reward:.3f}{figures}", flush=True)


def _write_role_map(body: "Body", weights: Path) -> None:
    """A built-in body always has its shipped weights, so other ones need a copy of it."""
    from msgspec import to_builtins

    from leitai_agents.strategy.template import write_table

    roles, mjcf = (weights.with_name(f"{weights.stem}-body{end}") for end in (".toml", ".xml"))
    table = to_builtins(body.roles) | {"mjcf": mjcf.name, "footwork": weights.name}
    for path, text in ((roles, write_table(table)), (mjcf, body.mjcf)):
        if not path.exists():
            replace_file(path, text.encode())
    print(f'To fight with it, give a strategy the line: body = "{roles.as_posix()}"')


@train.command
def terrain(
    *,
    out: Path = Path("terrain-run"),
    body: str = "boxer",
    iterations: int | None = None,
    updates: int | None = None,
    seed: int = 0,
    compare: bool = False,
    tiny: bool = False,
    device: str = "cpu",
    workers: int | None = None,
) -> None:
    """Grow a body's footwork for uneven ground. Run it again to resume after an interruption.

    Parameters
    ----------
    out
        The folder for the run's motions, weights, checkpoints and plots.
    body
        A built-in body, or a role map that has footwork.
    iterations
        Rounds of generating, tracking and keeping: 4 by default.
    updates
        PPO updates in each, of 32,000 samples: 350 by default.
    seed
        Seeds the ground, the networks and the training tasks.
    compare
        Also train the baselines: a generator without physics correction, and plain PPO.
    tiny
        Pass through every stage in seconds, and learn nothing.
    device
        Where torch trains, such as cpu or cuda. Physics always runs on the CPU.
    workers
        Threads, by default one for each core.
    """
    changes = {"iterations": iterations, "updates": updates}
    given = {name: value for name, value in changes.items() if value is not None}
    workers = _prepare(workers, seed, **given)

    from msgspec.structs import replace

    from leitai.cli.charts import plot_run
    from leitai_agents.training.terrain.loop import train_terrain
    from leitai_agents.training.terrain.run import TINY, Recipe, RunFolder
    from leitai_agents.training.terrain.tracker_stage import Machine
    from leitai_combat.body.loading import load_body

    trainee, run, usual = load_body(body), RunFolder(out), TINY if tiny else Recipe()
    recipe = replace(usual, body=trainee.name, seed=seed, **given)
    recipe = replace(recipe, plain_updates=usual.plain_updates + recipe.updates - usual.updates)
    with progress_bar("Training") as progress:
        wall, work = time.monotonic(), time.process_time()
        for stage in train_terrain(trainee, recipe, run, Machine(workers, device), compare):
            progress(stage.done, stage.total)
            if stage.log is not None:
                took = f"{time.monotonic() - wall:.0f} s, {time.process_time() - work:.0f} s of CPU"
                metrics = "".join(
                    f"; {key}: {value:.4g}" for key, value in stage.log.metrics.items()
                )
                print(f"{stage.stage}: {took}{metrics}", flush=True)
                plot_run(run.read(), out / "progress.png")
                wall, work = time.monotonic(), time.process_time()
    print(
        f"Wrote {run.footwork(recipe.iterations)}. "
        f"Measure it: leitai bench terrain --body {body} --weights {out}"
    )


def _prepare(workers: int | None, seed: int, **counts: int) -> int:
    """Check what all training needs, and return the number of threads."""
    if not all(map(find_spec, ("torch", "matplotlib"))):
        raise InputError("training needs the train extra: in a clone, run pip install '.[train]'")
    workers = usable_cores() if workers is None else workers
    for name, value in {**counts, "workers": workers, "seed": seed}.items():
        if value < (least := int(name != "seed")):
            raise InputError(f"{name}: must be {least} or more, not {value}")
    # Torch's idle threads would otherwise spin on the cores that the simulation needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    return workers
