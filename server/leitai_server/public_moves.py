"""The name of a move that no built-in graph has is part of a strategy, and stays with its notes."""

from functools import cache
from typing import TypeVar

from msgspec.structs import replace

from leitai_agents.graphs.authoring import LIBRARY
from leitai_combat.files.settings import read_table
from leitai_combat.records.events import Block, Event, Hit

_Event = TypeVar("_Event", bound=Event)


@cache
def public_moves() -> frozenset[str]:
    graphs = map(read_table, LIBRARY.glob("*.toml"))
    return frozenset(move for graph in graphs for move in graph.get("moves", ()))


def for_spectators(event: _Event) -> _Event:
    if isinstance(event, Hit | Block) and event.move not in public_moves():
        return replace(event, move=None)
    return event
