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
    out: Path = Path("footwork.npz"),
    updates: int = 1600,
    seed: int = 0,
    workers: int | None = None,
) -> None:
    """Train the footwork tracker by PPO. Run it again to resume after an interruption.

    Parameters
    ----------
    out
        Where the weights go. The checkpoint lies beside them until training ends.
    updates
        PPO updates, of 24,576 samples each.
    seed
        Seeds the network and the drills.
    workers
        Threads, by default one for each core.
    """
    if find_spec("torch") is None or find_spec("skrl") is None:
        raise InputError("training needs torch and skrl: in a clone, run pip install '.[train]'")
    workers = (os.cpu_count() or 1) if workers is None else workers
    for name, value, least in (("updates", updates, 1), ("workers", workers, 1), ("seed", seed, 0)):
        if value < least:
            raise InputError(f"{name}: must be {least} or more, not {value}")
    check_writable(out)

    # Torch's idle threads would otherwise spin on the cores that the simulation needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    from leitai_agents.footwork.training import train_footwork
    from leitai_combat.body import boxer

    with progress_bar("Training") as progress:
        for update in train_footwork(boxer(), out, updates, seed, workers):
            progress(update.done, updates)
            if update.done % 50 == 0:
                print(
                    f"update {update.done}: reward {update.reward:.3f}, velocity error "
                    f"{update.speed_error:.2f} m/s, {update.falls_per_minute:.2f} falls a minute",
                    flush=True,
                )
    print(f"Wrote {out}. Measure it: leitai bench footwork --weights {out}")
