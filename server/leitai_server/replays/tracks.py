"""A replay's entries as viewers get them: encoded once, and sorted into tracks."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from leitai_combat.records.replay import Command, Entry, Events, Inspector, Pose
from leitai_server.protocol.common import encode
from leitai_server.public_moves import for_spectators

BATCH_BYTES = 64 * 1024
"""A message ends with the item that takes it past this size."""


class Track(NamedTuple):
    name: Literal["events", "notes", "commands", "poses"]
    """Both the type of its messages and their field."""
    seat: int | None = None
    """Whose secret it is."""


EVENTS, POSES = Track("events"), Track("poses")

Item: TypeAlias = tuple[Track, bytes]


def items_of(entries: Iterable[Entry]) -> list[Item]:
    """Only the channels named here reach a client. A checkpoint holds every seat's strategy."""
    items = []
    for entry in entries:
        match entry:
            case Pose():
                items.append((POSES, encode(entry)))
            case Events(events):
                items += [(EVENTS, encode(for_spectators(event))) for event in events]
            case Inspector(seat=seat):
                items.append((Track("notes", seat), encode(entry)))
            case Command(seat=seat):
                items.append((Track("commands", seat), encode(entry)))
    return items


def sort_items(items: Iterable[Item]) -> dict[Track, list[bytes]]:
    """Events come first, so that no pose is sent ahead of its restart."""
    tracks: dict[Track, list[bytes]] = {EVENTS: []}
    for track, item in items:
        tracks.setdefault(track, []).append(item)
    return tracks


def batches(bout: str, track: Track, items: Iterable[bytes]) -> Iterator[bytes]:
    """The messages that carry `items`."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item)
        if size >= BATCH_BYTES:
            yield pack(bout, track, batch)
            batch, size = [], 0
    if batch:
        yield pack(bout, track, batch)


def pack(bout: str, track: Track, items: Iterable[bytes]) -> bytes:
    return encode({"type": track.name, "bout": bout, track.name: list(map(msgspec.Raw, items))})
