"""The learned graph file: a whole control graph as an NPZ file of plain arrays plus JSON."""

import io
import json
import math
import zipfile
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from leitai_agents.graphs.graph import MAX_MOVES, MAX_RULES, ControlGraph, Feedback, Move
from leitai_agents.graphs.rules import Rule
from leitai_combat.arrays import Floats
from leitai_combat.body.body import MAX_JOINTS, ROOT_QPOS, Body
from leitai_combat.body.loading import BUILT_IN, boxer, load_body
from leitai_combat.errors import InputError
from leitai_combat.files.archives import DAMAGE, archive_bytes, open_archive, read_array
from leitai_combat.files.names import MAX_KEY, check_name
from leitai_combat.files.outputs import replace_file
from leitai_combat.files.settings import Settings, convert
from leitai_combat.files.sources import Source

VERSION = 2
MAX_BYTES = 32 * 2**20
"""The limit on a file, and on its arrays unpacked."""
MAX_JSON_BYTES = 2**20
MAX_NUMBER = 1e4
"""No angle, position or gain is larger, so that the targets made from them stay finite."""

_Name = Annotated[str, Meta(min_length=1, max_length=MAX_KEY)]
_Tick = Annotated[int, Meta(ge=0, le=2**20)]
_Speed = Annotated[float, Meta(ge=-1, le=1)]


class _Entry(Settings, frozen=True):
    """The fields of a move that are not arrays."""

    name: _Name
    cuts: tuple[_Tick, ...]
    next: Annotated[tuple[_Name, ...], Meta(max_length=MAX_MOVES)]
    leave_from: _Tick
    action: tuple[_Tick, _Tick]
    whole_body: bool
    striker: _Name | None
    target: _Name | None
    step: tuple[_Speed, _Speed, _Speed]


class _Contents(Settings, frozen=True):
    body: _Name
    joints: Annotated[tuple[_Name, ...], Meta(max_length=MAX_JOINTS)]
    moves: Annotated[tuple[_Entry, ...], Meta(max_length=MAX_MOVES)]
    rules: Annotated[tuple[Rule, ...], Meta(max_length=MAX_RULES)]


def graph_bytes(graph: ControlGraph) -> bytes:
    """The contents of the file for `graph`. They do not depend on the graph's name."""
    contents = {
        "body": graph.body.name,
        "joints": graph.body.joints,
        "moves": [
            {field: getattr(move, field) for field in _Entry.__struct_fields__}
            for move in graph.moves
        ],
        "rules": [_without_open_bounds(rule) for rule in graph.rules],
    }
    text = json.dumps(contents, default=lambda number: number.item())
    arrays: dict[str, Any] = {"graph": np.frombuffer(text.encode(), np.uint8)}
    for index, move in enumerate(graph.moves):
        own = {"poses": move.poses, "carriage": move.carriage, "reference": move.reference}
        for name, array in (own | (move.feedback._asdict() if move.feedback else {})).items():
            if array is not None:
                arrays[f"{index}.{name}"] = np.ascontiguousarray(array, np.float64)
    return archive_bytes(VERSION, **arrays)


def save_graph(path: Path, graph: ControlGraph) -> None:
    replace_file(path, graph_bytes(graph))


def open_graph(source: Source, body: Body | None = None) -> ControlGraph:
    return read_graph(source.read(MAX_BYTES), str(source), body)


def read_graph(data: bytes, name: str, body: Body | None = None) -> ControlGraph:
    """Check `data`, which may come from anyone, and make the graph for `body` or a built-in one."""
    body = body or boxer()
    if len(data) > MAX_BYTES:
        raise InputError(f"{name}: larger than the limit of {MAX_BYTES // 2**20} MB")
    try:
        with open_archive(io.BytesIO(data), MAX_BYTES) as archive:
            if "qpos.npy" in archive.namelist():
                raise ValueError("it holds a motion; `leitai learn` makes a graph from one")
            version = int(read_array(archive, "version", "i", 0))
            if version > VERSION:
                raise InputError(f"{name}: learned graph format {version} needs a newer Leitai")
            contents = convert(_read_json(archive), _Contents, name)
            made_for = check_name(contents.body, f"{name}: body")
            if made_for != body.name and made_for in BUILT_IN:
                body = load_body(made_for)
            if (made_for, contents.joints) != (body.name, body.joints):
                raise InputError(
                    f"{name}: made for the body {made_for!r}, not for this {body.name!r}"
                )
            moves = tuple(_read_move(archive, *entry, body) for entry in enumerate(contents.moves))
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"{name}: not a learned graph: {error}") from None
    return ControlGraph(name=name, body=body, moves=moves, rules=contents.rules)


def _without_open_bounds(rule: Rule) -> dict[str, Any]:
    """JSON has no infinity."""
    table: dict[str, Any] = msgspec.to_builtins(rule)
    table["when"] = {
        sense: {side: value for side, value in bounds.items() if math.isfinite(value)}
        for sense, bounds in table.get("when", {}).items()
    }
    return table


def _read_json(archive: zipfile.ZipFile) -> dict[str, Any]:
    text = read_array(archive, "graph", "u", 1).tobytes()
    if len(text) > MAX_JSON_BYTES:
        raise ValueError(f"its JSON is larger than the limit of {MAX_JSON_BYTES // 2**20} MB")
    return msgspec.json.decode(text, type=dict[str, Any])


def _read_move(archive: zipfile.ZipFile, index: int, entry: _Entry, body: Body) -> Move:
    def numbers(name: str, dimensions: int) -> Floats:
        array = read_array(archive, f"{index}.{name}", "f", dimensions)
        if not (np.abs(array) <= MAX_NUMBER).all():
            raise ValueError(
                f"moves.{entry.name}: {name}: holds a number that is not finite, "
                f"or is past the limit of {MAX_NUMBER:g}"
            )
        return np.array(array, np.float64, order="C")

    poses, feedback, reference = numbers("poses", 2), None, None
    if f"{index}.gains.npy" in archive.namelist():
        feedback = Feedback(numbers("gains", 3), numbers("states", 2), numbers("offsets", 2))
    if f"{index}.reference.npy" in archive.namelist():
        reference = numbers("reference", 2)
        if reference.shape != (len(poses), ROOT_QPOS + len(body.joints)):
            raise ValueError(f"moves.{entry.name}: its reference does not fit its poses")
    carriage = numbers("carriage", 3) if f"{index}.carriage.npy" in archive.namelist() else None
    fields = msgspec.structs.asdict(entry)
    return Move(poses=poses, carriage=carriage, feedback=feedback, reference=reference, **fields)
