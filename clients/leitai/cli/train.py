"""`leitai train`: rebuilding the shipped weights."""

import os
import time
from importlib.util import find_spec
from pathlib import Path

from cyclopts import App

from leitai.cli.progress import progress_bar
from leitai_combat.cores import usable_cores
from leitai_combat.errors import InputError
from leitai_combat.files.kinds import FileKind
from leitai_combat.files.outputs import check_writable

train = App(name="train", help="Rebuild learned weights.", help_format="markdown")


@train.command
def footwork(
    *,
    body: str = "boxer",
    start: str | None = None,
    out: Path | None = None,
    updates: int | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> None:
    """Train the footwork tracker by PPO. Run it again to resume after an interruption.

    Parameters
    ----------
    body
        A built-in body, or a role map.
    start
        A body whose footwork to start from, which is far quicker. Its legs' joints must have
        the same names.
    out
        Where the weights go: by default where the role map looks for them, or footwork.npz for
        a built-in body. The checkpoint lies beside them until training ends.
    updates
        PPO updates, of 24,576 samples each: 1600 by default, or 150 with --start.
    seed
        Seeds the network and the training tasks.
    workers
        Threads, by default one for each core.
    """
    updates = (1600 if start is None else 150) if updates is None else updates
    workers = _prepare(workers, seed, updates=updates)

    from leitai_agents.footwork.weights import footwork_of
    from leitai_agents.training.transfer import shares_legs, transfer
    from leitai_combat.body.loading import footwork_file, load_body
    from leitai_combat.files.sources import Source

    trainee, network, stepper = load_body(body), None, None
    if start is not None:
        source = load_body(start)
        if not shares_legs(source, trainee):
            raise InputError(f"start: the legs of {source.name!r} have other joint names")
        network = transfer(footwork_of(source).network, source, trainee)
        stepper = footwork_of(source).gait.stepper
    if out is None:
        out = Path("footwork.npz") if trainee.built_in else footwork_file(Source() / body).path
        if trainee.footwork is not None and not out.with_suffix(".checkpoint").exists():
            raise InputError(f"{out}: exists already; to replace it, name it with --out")
    check_writable(out, FileKind.FOOTWORK)
    check_writable(out.with_suffix(".checkpoint"), FileKind.TRAINING, keep=[out])

    from leitai_agents.training.ppo import train_footwork

    with progress_bar("Training") as progress:
        for update in train_footwork(
            trainee, out, updates, seed, workers, start=network, stepper=stepper
        ):
            progress(update.done, updates)
            if update.done % 50 == 0:
                print(
                    f"update {update.done}: reward {update.reward:.3f}, velocity error "
                    f"{update.speed_error:.2f} m/s, {update.falls_per_minute:.2f} falls a minute",
                    flush=True,
                )
    print(f"Wrote {out}. Measure it: leitai bench footwork --body {body} --weights {out}")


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
        PPO updates in each, of 15,360 samples: 230 by default.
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
    if not all(map(find_spec, ("torch", "skrl", "matplotlib"))):
        raise InputError("training needs the train extra: in a clone, run pip install '.[train]'")
    workers = usable_cores() if workers is None else workers
    for name, value in {**counts, "workers": workers, "seed": seed}.items():
        if value < (least := int(name != "seed")):
            raise InputError(f"{name}: must be {least} or more, not {value}")
    # Torch's idle threads would otherwise spin on the cores that the simulation needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    return workers
