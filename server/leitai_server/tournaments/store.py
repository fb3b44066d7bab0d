"""A tournament's folder: results in SQLite and replays beside them, both by content hash."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import filelock
import msgspec
from msgspec.structs import replace

from leitai_combat.errors import InputError
from leitai_combat.files.outputs import replace_file, writing
from leitai_combat.records.migrations import migrate_result
from leitai_server.tournaments.outcome import Outcome

VERSION = 1
DATABASE = "results.sqlite"
REPLAYS = "replays"
APPLICATION_ID = int.from_bytes(b"LTAI")
_BUSY_SECONDS = 60
"""For which a write waits for others' reads, and a read for a write."""

_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE bouts (
    key TEXT PRIMARY KEY,   -- a hash of the next four
    entries TEXT NOT NULL,  -- a JSON list of each seat's content hash
    rules TEXT NOT NULL,    -- a hash
    engine TEXT NOT NULL,   -- a hash
    seed INTEGER NOT NULL,
    result TEXT NOT NULL    -- JSON
);
COMMIT;
"""


class Origin(msgspec.Struct, frozen=True):
    """The hashes, and the seed, of all that decides a bout."""

    entries: tuple[str, ...]
    rules: str
    engine: str
    seed: int


class Store:
    """Get one from `open_store` or `peek_store`. Of earlier runs it gives only final results."""

    def __init__(self, connection: sqlite3.Connection, folder: Path | None) -> None:
        self._connection, self.folder = connection, folder
        self._new: set[str] = set()

    def __contains__(self, key: str) -> bool:
        return self._find(key) is not None

    def get(self, key: str, names: Sequence[str]) -> Outcome | None:
        """Under the entries' present names, which may have changed since."""
        if (outcome := self._find(key)) is None:
            return None
        cards = zip(outcome.fighters, names, strict=True)
        fighters = tuple(replace(card, strategy=name) for card, name in cards)
        return replace(outcome, fighters=fighters, key=key, replay=self.replay_of(key))

    def put(self, key: str, origin: Origin, outcome: Outcome, replay: bytes | None) -> None:
        """The replay goes first, so that a crash never leaves a result without it."""
        if self.folder is not None:
            path = self.folder / REPLAYS / f"{key}.leitai"
            if replay is not None:
                replace_file(path, replay)
            elif self._read(key) is not None:  # its replay would pass for this result's
                with writing(path):
                    path.unlink(missing_ok=True)
        entries, result = (msgspec.json.encode(part).decode() for part in (origin.entries, outcome))
        self._connection.execute(
            "INSERT OR REPLACE INTO bouts VALUES (?, ?, ?, ?, ?, ?)",
            [key, entries, origin.rules, origin.engine, origin.seed, result],
        )
        self._new.add(key)

    def replay_of(self, key: str) -> str | None:
        name = f"{REPLAYS}/{key}.leitai"
        return name if self.folder is not None and (self.folder / name).is_file() else None

    def _find(self, key: str) -> Outcome | None:
        outcome = self._read(key)
        return outcome if outcome and (outcome.is_final or key in self._new) else None

    def _read(self, key: str) -> Outcome | None:
        row = self._connection.execute("SELECT result FROM bouts WHERE key = ?", [key]).fetchone()
        if row is None:
            return None
        try:
            return msgspec.convert(migrate_result(msgspec.json.decode(row[0])), Outcome)
        except msgspec.DecodeError as error:
            raise sqlite3.DatabaseError(f"the result with key {key} is damaged: {error}") from None


@contextmanager
def open_store(folder: Path | None) -> Iterator[Store]:
    """Make or reopen the store, for one run at a time. With no folder, it lives in memory."""
    with ExitStack() as stack:
        if folder is not None:
            try:
                (folder / REPLAYS).mkdir(parents=True, exist_ok=True)
                stack.enter_context(filelock.FileLock(folder / ".lock", timeout=0))
            except filelock.Timeout:
                raise InputError(f"{folder}: another tournament is running there") from None
            except OSError as error:
                raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
        connection = stack.enter_context(_connect(folder))
        if not _has_schema(connection, folder):
            connection.executescript(_SCHEMA)
        # A write-ahead log needs shared memory, which a network file system lacks.
        connection.execute("PRAGMA journal_mode = DELETE")
        yield Store(connection, folder)


@contextmanager
def peek_store(folder: Path | None) -> Iterator[Store]:
    """For reading, even during a run. Nothing is made: a missing store reads as an empty one."""
    if folder is not None and (folder / DATABASE).is_file():
        with _connect(folder) as connection:
            if _has_schema(connection, folder):
                yield Store(connection, folder)
                return
    with open_store(None) as store:
        yield store


@contextmanager
def _connect(folder: Path | None) -> Iterator[sqlite3.Connection]:
    path = ":memory:" if folder is None else folder / DATABASE
    try:
        with closing(
            sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
        ) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: cannot be used: {error}") from None


def _has_schema(connection: sqlite3.Connection, folder: Path | None) -> bool:
    owner, version, pages = (
        connection.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("application_id", "user_version", "page_count")
    )
    if pages and owner != APPLICATION_ID:
        raise InputError(f"{folder}/{DATABASE}: is not a tournament's, and was left as it is")
    if version > VERSION:
        raise InputError(f"{folder}/{DATABASE}: store format {version} needs a newer Leitai")
    return bool(pages)
