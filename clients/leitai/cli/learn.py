"""`leitai learn`: reference motions, or key poses, to a control graph."""

from pathlib import Path

from leitai.cli.progress import progress_bar
from leitai_combat.cores import usable_cores
from leitai_combat.errors import InputError, check_range
from leitai_combat.files.kinds import FileKind
from leitai_combat.files.outputs import check_writable


def learn(
    *sources: str,
    out: Path,
    iterations: int | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> None:
    """Learn whole-body moves that keep their own balance. Run it again to resume.

    Parameters
    ----------
    sources
        Reference motions from `leitai retarget`, or one TOML graph with whole_body moves.
    out
        The .npz file to write. A filmstrip goes beside it, and a checkpoint until learning ends.
    iterations
        Of guided SAMCON; 10 by default.
    seed
        Seeds the samples.
    workers
        Threads, by default one for each core. The result does not depend on them.
    """
    workers = usable_cores() if workers is None else workers
    limits = (("iterations", iterations, 1, 1000), ("workers", workers, 1, 256))
    for name, value, low, high in (*limits, ("seed", seed, 0, 2**62)):
        if value is not None:
            check_range(name, value, low, high)
    if out.suffix.lower() != ".npz":
        raise InputError(f"{out}: a learned graph's name must end in .npz")
    picture = out.with_suffix(".filmstrip.png")
    for path, kind in ((out, FileKind.GRAPH), (picture, FileKind.PNG)):
        check_writable(path, kind, keep=map(Path, sources))

    from leitai.learned import draw_report, print_report
    from leitai_agents.graphs.store import save_graph
    from leitai_agents.training.samcon.loop import ITERATIONS, checkpoint_beside, learn_graph
    from leitai_agents.training.samcon.robustness import assess
    from leitai_agents.training.samcon.sources import graph_to_learn

    graph = graph_to_learn(sources)
    checkpoint = checkpoint_beside(out, graph, seed)
    if checkpoint.exists():
        print(f"Resuming from {checkpoint}", flush=True)
    with progress_bar("Learning") as progress:
        graph = learn_graph(
            graph,
            iterations=iterations or ITERATIONS,
            seed=seed,
            workers=workers,
            checkpoint=checkpoint,
            progress=progress,
        )
    save_graph(out, graph)
    checkpoint.unlink()
    print(f"Wrote {out}", flush=True)
    with progress_bar("Trying it out"):
        report = assess(graph, seed, workers)
    print_report(report)
    with progress_bar("Drawing"):
        draw_report(report, graph.body, picture)
    print(f"Wrote {picture}: each move's reference above its simulation")
