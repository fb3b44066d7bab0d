"""`leitai train`: rebuilding the shipped weights."""

import os
from importlib.util import find_spec
from pathlib import Path

from cyclopts import App

from leitai.cli.progress import progress_bar
from leitai_combat.errors import InputError
from leitai_combat.outputs import check_writable

train = App(name="train", help="Rebuild learned weights.")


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
        Seeds the network and the drills.
    workers
        Threads, by default one for each core.
    """
    if find_spec("torch") is None or find_spec("skrl") is None:
        raise InputError("training needs torch and skrl: in a clone, run pip install '.[train]'")
    workers = (os.cpu_count() or 1) if workers is None else workers
    updates = (1600 if start is None else 150) if updates is None else updates
    for name, value, least in (("updates", updates, 1), ("workers", workers, 1), ("seed", seed, 0)):
        if value < least:
            raise InputError(f"{name}: must be {least} or more, not {value}")

    from leitai_agents.footwork.transfer import shares_legs, transfer
    from leitai_agents.footwork.weights import footwork_of
    from leitai_combat.bodies import footwork_file, load_body
    from leitai_combat.sources import Source

    pupil, network = load_body(body), None
    if start is not None:
        teacher = load_body(start)
        if not shares_legs(teacher, pupil):
            raise InputError(f"start: the legs of {teacher.name!r} have other joint names")
        network = transfer(footwork_of(teacher).network, teacher, pupil)
    if out is None:
        out = Path("footwork.npz") if pupil.built_in else footwork_file(Source() / body).path
        if pupil.footwork is not None and not out.with_suffix(".checkpoint").exists():
            raise InputError(f"{out}: exists already; to replace it, name it with --out")
    check_writable(out)

    # Torch's idle threads would otherwise spin on the cores that the simulation needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    from leitai_agents.footwork.training import train_footwork

    with progress_bar("Training") as progress:
        for update in train_footwork(pupil, out, updates, seed, workers, start=network):
            progress(update.done, updates)
            if update.done % 50 == 0:
                print(
                    f"update {update.done}: reward {update.reward:.3f}, velocity error "
                    f"{update.speed_error:.2f} m/s, {update.falls_per_minute:.2f} falls a minute",
                    flush=True,
                )
    print(f"Wrote {out}. Measure it: leitai bench footwork --body {body} --weights {out}")
