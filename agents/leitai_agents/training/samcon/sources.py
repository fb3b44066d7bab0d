"""From the files that a user names to the graph that is to be learned."""

from collections.abc import Sequence
from pathlib import Path

from leitai_agents.graphs.authoring import load_unlearned
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.mocap.reference import load_reference
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.files.settings import fold


def graph_to_learn(sources: Sequence[str]) -> ControlGraph:
    """One graph of key poses as it is, or the motion graph of reference motions."""
    paths = [Path(source) for source in sources]
    for path in paths:
        if path.suffix.lower() == ".bvh":
            raise InputError(f"{path}: retarget it first: leitai retarget {path} {path.stem}.npz")
    keyed = [path for path in paths if path.suffix.lower() != ".npz"]
    if not paths or (keyed and len(paths) > 1):
        raise InputError("sources: give one TOML graph, or one or more .npz reference motions")
    if keyed:
        return load_unlearned(sources[0])
    names = [fold(path.stem)[:100] for path in paths]
    for path, name in zip(paths, names, strict=True):
        if names.count(name) > 1:
            raise InputError(f"{path}: two references would both be the move {name!r}; rename one")
    from leitai_agents.training.samcon.motion_graph import motion_graph  # scikit-learn loads slowly

    references = [load_reference(path, boxer()) for path in paths]
    return motion_graph(
        ", ".join(sources), boxer(), dict(zip(names, references, strict=True))
    ).graph
