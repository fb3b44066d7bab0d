"""The replay format: a signature, a version, then an append-only stream of msgpack entries.

Each entry is a map whose `channel` names its type. A reader skips channels that it does not know
and stops at an entry that was cut short, so the file of a crashed bout still plays.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, Self, TypeAlias, get_args

import msgpack
import msgspec
import numpy as np

from leitai_combat.arrays import Floats, Singles
from leitai_combat.errors import InputError
from leitai_combat.files import outputs
from leitai_combat.files.kinds import REPLAY_SIGNATURE, FileKind
from leitai_combat.records.events import Event
from leitai_combat.records.migrations import migrate_entry

SIGNATURE = REPLAY_SIGNATURE
VERSION = 2
MAX_ENTRY_BYTES = 16 * 1024 * 1024
_PIECE_BYTES = 64 * 1024


class _Entry(msgspec.Struct, frozen=True, tag_field="channel", tag=str.lower):
    pass


class Entrant(msgspec.Struct, frozen=True, kw_only=True):
    strategy: str
    body: str
    strikers: tuple[str, ...]
    """Geom names, without the seat's prefix (`0/`, `1/` ...), like the next three."""
    head: str = "head"
    chest: str = "thorax"
    feet: tuple[str, ...] = ("left_foot", "right_foot")
    team: int
    colour: str
    """Of its kit, as "#rrggbb"."""


class Scene(_Entry, frozen=True):
    """The first entry: all that is needed to draw the bout."""

    mjcf: str
    seats: tuple[Entrant, ...]
    rules: dict[str, Any]
    seed: int
    engine: str


class Pose(_Entry, frozen=True):
    """The fighters and the scoreboard, every 20 ms."""

    time: float
    qpos: bytes
    """The scene's `qpos`, as little-endian 32-bit floats."""
    round: int
    clock: float
    """Seconds left in the round."""
    scores: tuple[float, ...]
    health: tuple[float, ...]
    stamina: tuple[float, ...] = ()
    """Empty in a bout that was fought under rules with none."""


class Events(_Entry, frozen=True):
    events: tuple[Event, ...]


class Inspector(_Entry, frozen=True):
    """What one seat's agent was thinking. Only the agent knows what `notes` means."""

    time: float
    seat: int
    notes: dict[str, Any]


class Command(_Entry, frozen=True):
    """An order from a seat's corner, and when it took effect."""

    time: float
    seat: int
    order: str
    arguments: tuple[Any, ...]


class Checkpoint(_Entry, frozen=True):
    """A moment from which the bout can be forked."""

    time: float
    events: int
    """How many events came before it."""
    ground_seed: int
    qpos: bytes
    """Little-endian 64-bit floats, like `qvel`."""
    qvel: bytes
    referee: dict[str, Any]
    seats: tuple[dict[str, Any], ...]
    """What only the agents understand. A seat's `strategy` holds until a later one gives it."""


Entry: TypeAlias = Scene | Pose | Events | Inspector | Command | Checkpoint
_CHANNELS = tuple(kind.__struct_config__.tag for kind in get_args(Entry))


class ReplayWriter:
    """Writes a replay as its bout goes, within a `with` block.

    At a new path the file grows in place, for others to follow. An earlier replay stays until the
    block ends well, and meanwhile the new one grows beside it.
    """

    def __init__(self, path: Path) -> None:
        outputs.check_writable(path, FileKind.REPLAY)
        self.playable: Path | None = None
        """Where the bout so far is, once it has a pose."""
        self._path, self._in_place, self._is_whole = path, True, True
        self._destination = path.absolute()  # a script may change its folder in mid-bout
        with outputs.writing(path):
            try:
                self._file: BinaryIO = path.open("xb")
            except FileExistsError:
                self._file = outputs.open_beside(path, outputs.unfinished_name(path))
                self._in_place = False
        self._file.write(SIGNATURE + msgspec.msgpack.encode(VERSION))

    def write(self, entries: list[Entry]) -> None:
        was_whole, self._is_whole = self._is_whole, False
        with outputs.writing(self._path):
            self._file.writelines(map(_encode, entries))
            self._file.flush()
        self._is_whole = was_whole
        if self.playable is None and any(isinstance(entry, Pose) for entry in entries):
            self.playable = Path(self._file.name)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is None and self._is_whole:
            self._finish()
        elif self.playable is None:
            outputs.discard(self._file)
        else:
            with suppress(OSError):  # what is on the disk plays
                outputs.sync_and_close(self._file)

    def _finish(self) -> None:
        with outputs.writing(self._path):
            if self._in_place:
                outputs.sync_and_close(self._file)
            else:
                outputs.move_into_place(self._file, self._destination)
        self.playable = self.playable and self._path


def _encode(entry: Entry) -> bytes:
    if len(encoded := msgspec.msgpack.encode(entry)) > MAX_ENTRY_BYTES:
        raise InputError(
            f"a replay's entry holds at most {MAX_ENTRY_BYTES:,} bytes, and this "
            f"{entry.__struct_config__.tag} has {len(encoded):,}"
        )
    return encoded


class ReplayReader:
    """Reads a replay a piece at a time, while it may still be growing, and brings it up to date.

    Its errors name no path, since a server's clients are told of them.
    """

    def __init__(self, path: Path) -> None:
        with _reading():
            self._file = path.open("rb", buffering=0)
        self.signature = b""
        """As much of it as has been read."""
        self._version: int | None = None
        self._stream = msgpack.Unpacker(max_buffer_size=MAX_ENTRY_BYTES, strict_map_key=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def read(self) -> list[Entry]:
        """The next whole entries, or none if the file has no more for now."""
        entries: list[Entry] = []
        with _reading():
            while not entries and (piece := self._file.read(_PIECE_BYTES)):
                missing = len(SIGNATURE) - len(self.signature)
                self.signature += piece[:missing]
                if not SIGNATURE.startswith(self.signature):
                    raise InputError("not a Leitai replay")
                entries = self._parse(piece[missing:])
        return entries

    def _parse(self, piece: bytes) -> list[Entry]:
        stream = self._stream
        try:
            stream.feed(piece)
            if self._version is None:
                self._version = next((msgspec.convert(item, int) for item in stream), None)
            if self._version is None or self._version <= VERSION:
                known = (item for item in stream if item["channel"] in _CHANNELS)
                return [msgspec.convert(migrate_entry(item), Entry) for item in known]
        except (ValueError, TypeError, KeyError, msgpack.UnpackException) as error:
            at = len(SIGNATURE) + stream.tell()
            raise InputError(f"the replay is damaged near byte {at}: {str(error)[:200]}") from None
        raise InputError(
            f"replay format {self._version} needs a newer Leitai; this one reads up to {VERSION}"
        )


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None


@dataclass(frozen=True)
class Replay:
    """A recorded bout, read whole."""

    scene: Scene
    poses: tuple[Pose, ...]
    events: tuple[Event, ...]
    inspector: tuple[Inspector, ...]
    commands: tuple[Command, ...] = ()
    checkpoints: tuple[Checkpoint, ...] = ()

    @property
    def times(self) -> Floats:
        return np.array([pose.time for pose in self.poses])

    @property
    def qpos(self) -> Singles:
        """(poses, nq) for the model in `scene.mjcf`."""
        return np.array([np.frombuffer(pose.qpos, "<f4") for pose in self.poses])


def load_replay(path: str | os.PathLike[str]) -> Replay:
    """Read a replay file."""
    try:
        with ReplayReader(Path(path)) as reader:
            entries = [entry for batch in iter(reader.read, []) for entry in batch]
        if reader.signature != SIGNATURE:
            raise InputError("not a Leitai replay")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    poses = tuple(entry for entry in entries if isinstance(entry, Pose))
    if not poses or not isinstance(entries[0], Scene):
        raise InputError(f"{path}: the replay ends before its first pose")
    if len({len(pose.qpos) for pose in poses}) > 1 or len(poses[0].qpos) % 4:
        raise InputError(f"{path}: the replay is damaged: its poses differ in size")
    events = (event for entry in entries if isinstance(entry, Events) for event in entry.events)
    notes = (entry for entry in entries if isinstance(entry, Inspector))
    commands = (entry for entry in entries if isinstance(entry, Command))
    return Replay(
        scene=entries[0],
        poses=poses,
        events=tuple(events),
        inspector=tuple(notes),
        commands=tuple(commands),
        checkpoints=tuple(entry for entry in entries if isinstance(entry, Checkpoint)),
    )
