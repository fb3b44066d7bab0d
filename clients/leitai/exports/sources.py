"""Telling a replay, a reference motion and a graph apart, and loading them."""

import os
from pathlib import Path
from typing import TypeAlias

from leitai.arguments import as_path
from leitai.render.footage import Footage, reference_footage, replay_footage
from leitai_agents.graphs.authoring import BUILT_IN, load_graph
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.mocap.reference import load_reference
from leitai_combat.errors import InputError
from leitai_combat.files.kinds import FileKind, file_kind
from leitai_combat.files.settings import fold
from leitai_combat.records.replay import Replay, load_replay

Source: TypeAlias = Replay | ControlGraph | str | os.PathLike[str]


def load_source(source: Source) -> Footage | ControlGraph:
    if isinstance(source, ControlGraph):
        return source
    if isinstance(source, Replay):
        return replay_footage(source)
    path = as_path("source", source)
    suffix = path.suffix.lower()
    if fold(str(source)) in BUILT_IN and not path.is_file():
        return load_graph(str(source))
    if suffix == ".toml" or (suffix == ".npz" and _holds_a_graph(path)):
        return load_graph(path)
    loaded = load_reference(path) if suffix == ".npz" else load_replay(path)
    try:
        if isinstance(loaded, Replay):
            return replay_footage(loaded)
        return reference_footage(loaded, path.stem)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _holds_a_graph(path: Path) -> bool:
    """Learned graphs and reference motions are both NPZ files."""
    try:
        return file_kind(path) is FileKind.GRAPH
    except OSError:
        return False
