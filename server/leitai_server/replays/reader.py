"""Reading a replay a piece at a time, while it may still be growing."""

from pathlib import Path
from typing import Self, get_args

import msgpack
import msgspec

from leitai_combat.errors import InputError
from leitai_combat.records.replay import MAX_ENTRY_BYTES, SIGNATURE, VERSION, Entry

PIECE_BYTES = 64 * 1024

_CHANNELS = tuple(kind.__struct_config__.tag for kind in get_args(Entry))


class ReplayReader:
    """Its errors name no path, since clients are told of them."""

    def __init__(self, path: Path) -> None:
        try:
            self._file = path.open("rb", buffering=0)
        except OSError as error:
            raise InputError(f"its replay cannot be read: {error.strerror}") from None
        self._stream = msgpack.Unpacker(max_buffer_size=MAX_ENTRY_BYTES, strict_map_key=False)
        self._signature = b""
        self._version: int | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def read(self) -> list[Entry]:
        """The next whole entries, or none if the file has no more for now."""
        entries: list[Entry] = []
        try:
            while not entries and (piece := self._file.read(PIECE_BYTES)):
                entries = self._parse(piece)
        except OSError as error:
            raise InputError(f"its replay cannot be read: {error.strerror}") from None
        except (ValueError, TypeError, KeyError, msgpack.UnpackException) as error:
            raise InputError(f"its replay cannot be used: {str(error)[:200]}") from None
        return entries

    def _parse(self, piece: bytes) -> list[Entry]:
        missing = len(SIGNATURE) - len(self._signature)
        self._signature += piece[:missing]
        if not SIGNATURE.startswith(self._signature):
            raise ValueError("it is not a Leitai replay")
        self._stream.feed(piece[missing:])
        if self._version is None:
            self._version = next(self._stream, None)
        if self._version is not None and self._version > VERSION:
            raise ValueError(f"format {self._version} needs a newer Leitai")
        known = (item for item in self._stream if item["channel"] in _CHANNELS)
        return [msgspec.convert(item, Entry) for item in known]
