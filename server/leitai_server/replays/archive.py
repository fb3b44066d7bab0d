"""The folder in which a server keeps its bouts. Several servers may share one.

Each bout is a replay, `ID.leitai`, and a label, `ID.json`. While it is fought, its server holds
`ID.lock`, and no other lists it. Only a replay whose label calls it expendable is ever deleted.
"""

import errno
import logging
import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import BaseFileLock, FileLock

from leitai_combat.errors import InputError
from leitai_combat.files.outputs import replace_file
from leitai_combat.records.migrations import migrate_label
from leitai_server.protocol.common import RequestError
from leitai_server.protocol.messages import Ended, Listing
from leitai_server.replays.recording import Lock, Recording

FORMAT = 1
MEGABYTES = 1000
MAX_LABEL_BYTES = 4 * 2**20

_log = logging.getLogger("leitai.server")


class _Header(msgspec.Struct, frozen=True):
    leitai_label: int


class _Label(_Header, frozen=True):
    listing: Listing
    ended: Ended
    locks: tuple[Lock, ...]
    expendable: bool


class _SavedBout(msgspec.Struct, frozen=True):
    recording: Recording
    size: int
    expendable: bool


class Archive:
    """It holds `megabytes`, of which each of `players`, and the operator, has an equal share."""

    def __init__(self, folder: Path, megabytes: float = MEGABYTES, players: int = 0) -> None:
        self.folder = folder.absolute()
        self._capacity = megabytes * 1e6
        self._share = self._capacity / (players + 1)
        self._saved: dict[str, _SavedBout] = {}
        self._skipped: set[str] = set()
        """The stems of `.json` files that are no label of ours, or whose replay is gone."""
        self._file_locks: dict[str, BaseFileLock] = {}
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not os.access(folder, os.R_OK | os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        except OSError as error:
            raise InputError(
                f"{folder}: cannot hold replays: {error.strerror}; choose another with --replays"
            ) from None
        self._scan()

    @property
    def recordings(self) -> list[Recording]:
        return [one.recording for one in self._saved.values()]

    def get(self, bout: str) -> Recording | None:
        return self._saved[bout].recording if bout in self._saved else None

    def path(self, bout: str) -> Path:
        return self.folder / f"{bout}.leitai"

    def check_room(self, owner: str | None) -> None:
        """What a player's last bouts took past its share counts against nobody else."""
        self._scan()
        used = Counter[str | None]()
        for one in self._saved.values():
            used[one.recording.listing.owner] += 0 if one.expendable else one.size
        total = sum(min(size, self._share) if name else size for name, size in used.items())
        if total >= self._capacity:
            why = f"the server's store of bouts is full, at {self._capacity / 1e6:g} MB"
        elif owner and used[owner] >= self._share:
            why = f"your share of the server's store of bouts is full, at {self._share / 1e6:g} MB"
        else:
            return
        remedy = "its operator can move bouts out of its folder, or raise --replay-megabytes"
        raise RequestError("busy", f"{why}; {remedy}")

    def begin(self, crashed: Recording, expendable: bool) -> None:
        """Hold a bout as live. `crashed` is what will be listed if this server is killed."""
        bout = crashed.listing.bout
        lock = self._file_lock(bout)
        try:
            self.folder.mkdir(mode=0o700, exist_ok=True)  # or filelock would, for all to read
            lock.acquire()
        except OSError as error:
            _log.warning("A bout will be listed only if it ends: %s", error)
        else:
            self._file_locks[bout] = lock
            self._write_label(crashed, expendable)

    def keep(self, recording: Recording, expendable: bool) -> None:
        """List a bout that has ended. The oldest expendable ones make room for it."""
        bout = recording.listing.bout
        self._hold(self._write_label(recording, expendable))
        if lock := self._file_locks.pop(bout, None):
            _remove(lock)
        self._scan()
        saved = self._saved
        excess = sum(one.size for one in saved.values()) - self._capacity
        spare = [old for old in saved if saved[old].expendable and old != bout]
        for old in sorted(spare, key=lambda old: saved[old].recording.listing.created):
            if excess > 0:
                excess -= saved.pop(old).size
                self._delete(old)

    def _scan(self) -> None:
        """Catch up with what people and other servers have done to the folder."""
        try:
            names = {path.name for path in self.folder.iterdir()}
        except OSError as error:
            _log.warning("The saved bouts cannot be listed: %s", error)
            return
        self._saved = {b: held for b, held in self._saved.items() if f"{b}.leitai" in names}
        labelled = {name.removesuffix(".json") for name in names if name.endswith(".json")}
        for bout in labelled - self._saved.keys() - self._skipped:
            if not self._is_live(bout):
                if label := _read_label(self._files(bout)[1]):
                    self._hold(label)
                if bout not in self._saved:
                    self._skipped.add(bout)

    def _is_live(self, bout: str) -> bool:
        lock = self._file_lock(bout)
        try:
            if Path(lock.lock_file).exists() and _read_label(self._files(bout)[1]):
                lock.acquire()
                _remove(lock)  # its server was killed
        except OSError:  # of which filelock's `Timeout` is one
            return True
        return False

    def _file_lock(self, bout: str) -> BaseFileLock:
        return FileLock(self.folder / f"{bout}.lock", timeout=0, thread_local=False)

    def _files(self, bout: str) -> tuple[Path, Path]:
        return self.path(bout), self.folder / f"{bout}.json"

    def _write_label(self, recording: Recording, expendable: bool) -> _Label:
        label = _Label(
            leitai_label=FORMAT,
            listing=recording.listing,
            ended=recording.ended,
            locks=recording.locks,
            expendable=expendable,
        )
        try:
            replace_file(self._files(label.listing.bout)[1], msgspec.json.encode(label))
        except InputError as error:
            _log.warning("A bout will not be listed after a restart: %s", error)
        return label

    def _hold(self, label: _Label) -> None:
        bout = label.listing.bout
        recording = Recording(
            listing=label.listing, ended=label.ended, path=self.path(bout), locks=label.locks
        )
        with suppress(OSError):  # someone has taken the replay away
            size = sum(path.stat().st_size for path in self._files(bout))
            self._saved[bout] = _SavedBout(recording, size, label.expendable)

    def _delete(self, bout: str) -> None:
        try:
            for path in self._files(bout):
                path.unlink(missing_ok=True)
        except OSError as error:
            _log.warning("An old replay could not be deleted: %s", error)


def _remove(lock: BaseFileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()


def _read_label(path: Path) -> _Label | None:
    with suppress(OSError, ValueError, RecursionError, msgspec.DecodeError):
        if path.is_file() and path.stat().st_size <= MAX_LABEL_BYTES:
            plain = migrate_label(msgspec.json.decode(path.read_bytes()))
            if (version := msgspec.convert(plain, _Header).leitai_label) > FORMAT:
                _log.warning("%s: label format %d needs a newer Leitai", path, version)
            elif (label := msgspec.convert(plain, _Label)).listing.bout == path.stem:
                return label
    return None
