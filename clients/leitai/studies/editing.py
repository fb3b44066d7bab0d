"""A strategy's settings, and those of its graph's file, by dotted names.

Items of a list are counted from one, as in `moves.jab.keys.2.left_elbow`.
"""

import copy
import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, reduce
from operator import getitem
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import tomli_w
from msgspec.structs import replace

from leitai_agents.graphs.authoring import BUILT_IN, LIBRARY, MAX_EXTENDS, make_graph
from leitai_agents.graphs.store import MAX_BYTES, graph_bytes
from leitai_agents.strategy.bundles import BODY_FILE, bundle_strategy
from leitai_agents.strategy.schema import Strategy, as_table
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.settings import fold, overlay, read_table
from leitai_combat.files.sources import Source

STRATEGY_FILE, MOVES_FILE, LEARNED_FILE = "strategy.toml", "moves.toml", "learned.npz"
GRAPH_PARTS = ("moves", "rules")

Place: TypeAlias = tuple[Any, ...]
"""The keys and indices that lead to a value."""


class Number(NamedTuple):
    place: Place
    value: float


class Editor:
    """Makes copies of a strategy with other values."""

    def __init__(self, strategy: Strategy) -> None:
        self.strategy = strategy

    @cached_property
    def settings(self) -> dict[str, Number]:
        table = as_table(self.strategy)
        del table["version"]
        return numbers_in(table)

    @cached_property
    def graph_settings(self) -> dict[str, Number]:
        """Those that the graph's files spell out."""
        if self.graph_table is None:
            raise InputError(
                f"{self.strategy.name}: its graph has no key poses to change; give a strategy's "
                ".toml file, whose `graph.source` is built in or is a .toml file"
            )
        return numbers_in({part: self.graph_table.get(part, {}) for part in GRAPH_PARTS})

    @cached_property
    def graph_table(self) -> dict[str, Any] | None:
        """The graph as one file would give it, if it has files that still do."""
        graph = self.strategy.graph.load()
        with suppress(InputError):
            table = _flattened(_graph_file(graph.name, Source()), 0) | {"body": graph.body}
            if graph_bytes(make_graph("edited", **table)) == graph_bytes(graph):
                return table
        return None

    def edited(self, values: Mapping[str, Any]) -> Strategy:
        changes: dict[str, Any] = {}
        for name in (name for name in values if not is_in_graph(name)):
            place = self.settings[name].place if name in self.settings else name.split(".")
            nested = reduce(lambda inner, key: {key: inner}, reversed(place), values[name])
            changes = overlay(changes, nested)
        if any(map(is_in_graph, values)):
            graph = make_graph("edited", **self._graph_with(values))
            changes = overlay(changes, {"graph": {"source": graph}})
        return self.strategy.changed(**changes)

    def files(self, values: Mapping[str, Any]) -> dict[str, bytes]:
        """A folder that holds all of the edited strategy, with key poses as text if it can."""
        strategy, files = self.edited(values), {}
        if not isinstance(graph := strategy.graph.source, str) and self.graph_table is not None:
            table, body = self._graph_with(values), graph.body
            keyed = not any("clip" in move for move in table["moves"].values())
            if keyed and (body.built_in or body.name == strategy.body.name):
                table["body"] = body.name if body.built_in else BODY_FILE
                if "learned" in table:
                    files[LEARNED_FILE] = Source(table["learned"]).read(MAX_BYTES)
                    table["learned"] = LEARNED_FILE
                files[MOVES_FILE] = tomli_w.dumps(table).encode()
                strategy = replace(strategy, graph=replace(strategy.graph, source=MOVES_FILE))
        bundle = bundle_strategy(replace(strategy, body=_in_one_folder(strategy.body)))
        return files | bundle.files | {STRATEGY_FILE: bundle.strategy.encode()}

    def _graph_with(self, values: Mapping[str, Any]) -> dict[str, Any]:
        known, whole = self.graph_settings, self.graph_table or {}
        table = whole | {part: copy.deepcopy(whole[part]) for part in GRAPH_PARTS if part in whole}
        for name in filter(is_in_graph, values):
            if name not in known:
                raise InputError(unknown("setting", name, known))
            *way, last = known[name].place
            reduce(getitem, way, table)[last] = values[name]
        return table


def is_in_graph(name: str) -> bool:
    return name.partition(".")[0] in GRAPH_PARTS


def setting_name(text: str) -> str:
    """Spelled as the keys of a file are."""
    return ".".join(map(fold, text.split(".")))


def numbers_in(table: dict[str, Any]) -> dict[str, Number]:
    return {
        ".".join(key if isinstance(key, str) else str(key + 1) for key in number.place): number
        for number in _numbers(table, ())
    }


def _numbers(value: Any, place: Place) -> Iterator[Number]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _numbers(item, (*place, key))
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield Number(place, value)


def _in_one_folder(body: Body) -> Body:
    """A role map may name its files by any path, such as one that leads out of the folder."""
    if body.built_in:
        return body
    footwork = body.roles.footwork if body.footwork is None else "body.npz"
    return dataclasses.replace(body, roles=replace(body.roles, mjcf="body.xml", footwork=footwork))


def _graph_file(name: str, folder: Source) -> Source:
    return Source(LIBRARY / f"{fold(name)}.toml") if fold(name) in BUILT_IN else folder / name


def _flattened(file: Source, depth: int) -> dict[str, Any]:
    table = read_table(file)
    if "learned" in table:
        table["learned"] = Path((file.parent / table["learned"]).path)
    if not isinstance(parent := table.pop("extends", None), str) or depth > MAX_EXTENDS:
        return table
    base = _flattened(_graph_file(parent, file.parent), depth + 1)
    return overlay(base, table) | {"rules": [*table.get("rules", ()), *base.get("rules", ())]}
