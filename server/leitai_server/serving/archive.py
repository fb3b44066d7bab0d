"""The folder in which a server keeps its bouts.

Each bout is a replay, `ID.leitai`, and a label, `ID.json`. Only a replay that has a label with its
own id is listed or ever deleted, so other files in the folder are safe.
"""

import errno
import logging
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from leitai_combat.errors import InputError
from leitai_combat.outputs import replace_file
from leitai_server.serving.messages import Ended, Listing
from leitai_server.serving.recording import Lock, Recording

FORMAT = 1
MEGABYTES = 1000
MAX_REPLAYS = 1000
MAX_LABEL_BYTES = 4 * 2**20

_log = logging.getLogger("leitai.server")


class _Header(msgspec.Struct, frozen=True):
    leitai_label: int


class _Label(_Header, frozen=True):
    listing: Listing
    ended: Ended
    locks: tuple[Lock, ...]
    expendable: bool


class _Holding(msgspec.Struct, frozen=True):
    recording: Recording
    size: int
    expendable: bool


class Archive:
    """Past `megabytes` or `MAX_REPLAYS`, the oldest bouts go, and expendable ones first."""

    def __init__(self, folder: Path, megabytes: float = MEGABYTES) -> None:
        self.folder = folder.absolute()
        self._capacity = megabytes * 1e6
        self._holdings: dict[str, _Holding] = {}
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            paths = [path for path in folder.iterdir() if path.suffix == ".json"]
            if not os.access(folder, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        except OSError as error:
            raise InputError(
                f"{folder}: cannot hold replays: {error.strerror}; choose another with --replays"
            ) from None
        for label in filter(None, map(_read_label, paths)):
            self._hold(label)

    @property
    def recordings(self) -> list[Recording]:
        return [holding.recording for holding in self._holdings.values()]

    def get(self, bout: str) -> Recording | None:
        return self._holdings[bout].recording if bout in self._holdings else None

    def path(self, bout: str) -> Path:
        return self.folder / f"{bout}.leitai"

    def label(self, recording: Recording, expendable: bool) -> _Label:
        """Write down what is to be listed of a bout if the server starts again."""
        label = _Label(FORMAT, recording.listing, recording.ended, recording.locks, expendable)
        try:
            replace_file(self._files(label.listing.bout)[1], msgspec.json.encode(label))
        except InputError as error:
            _log.warning("A bout will not be listed after a restart: %s", error)
        return label

    def keep(self, recording: Recording, expendable: bool) -> None:
        """List a bout that has ended, and make room for it."""
        self._hold(self.label(recording, expendable))
        holdings = self._holdings
        excess = sum(holding.size for holding in holdings.values()) - self._capacity
        while len(holdings) > 1 and (excess > 0 or len(holdings) > MAX_REPLAYS):
            bout = min(holdings.keys() - {recording.listing.bout}, key=self._worth)
            excess -= holdings.pop(bout).size
            self._delete(bout)

    def _worth(self, bout: str) -> tuple[bool, float]:
        holding = self._holdings[bout]
        return not holding.expendable, holding.recording.listing.created

    def _files(self, bout: str) -> tuple[Path, Path]:
        return self.path(bout), self.folder / f"{bout}.json"

    def _hold(self, label: _Label) -> None:
        bout = label.listing.bout
        recording = Recording(label.listing, label.ended, self.path(bout), label.locks)
        with suppress(OSError):  # someone has taken the replay away
            size = sum(path.stat().st_size for path in self._files(bout))
            self._holdings[bout] = _Holding(recording, size, label.expendable)

    def _delete(self, bout: str) -> None:
        try:
            for path in self._files(bout):
                path.unlink(missing_ok=True)
        except OSError as error:
            _log.warning("An old replay could not be deleted: %s", error)


def _read_label(path: Path) -> _Label | None:
    with suppress(OSError, ValueError, RecursionError, msgspec.DecodeError):
        if path.is_file() and path.stat().st_size <= MAX_LABEL_BYTES:
            text = path.read_bytes()
            if (version := msgspec.json.decode(text, type=_Header).leitai_label) > FORMAT:
                _log.warning("%s: label format %d needs a newer Leitai", path, version)
            elif (label := msgspec.json.decode(text, type=_Label)).listing.bout == path.stem:
                return label
    return None
