"""Where the files that name one another are read from: the disk, or a set that stands in for it."""

import os
import posixpath
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from leitai_combat.errors import InputError, unknown

MAX_PATH = 4096
"""Characters."""


@dataclass(frozen=True)
class Source:
    """A path. With `files`, it and all paths reached from it lead there, and never to the disk."""

    path: Path = Path()
    files: Mapping[str, bytes] | None = None

    def __str__(self) -> str:
        return str(self.path)

    def __truediv__(self, name: str | os.PathLike[str]) -> "Source":
        if not isinstance(name, str | os.PathLike):
            raise InputError(f"expected a built-in name or the path of a file, not {name!r:.80}")
        if len(text := os.fspath(name)) > MAX_PATH:
            raise InputError(f"{text:.40}...: longer than the limit of {MAX_PATH} characters")
        path = text.strip().replace("\\", "/") if isinstance(name, str) else name
        return Source(self.path / path, self.files)

    @property
    def parent(self) -> "Source":
        return Source(self.path.parent, self.files)

    def exists(self) -> bool:
        if self.files is None:
            return os.path.isfile(_on_disk(self.path))  # noqa: PTH113 (never raises on odd names)
        return self._find(self.files) is not None

    def on_disk(self) -> Path:
        """The path as the disk spells it, for a reader that opens files itself."""
        return _on_disk(self.path)

    def read(self, limit: int) -> bytes:
        """The contents, cut one byte past `limit` so that the caller can refuse them."""
        if self.files is not None:
            if (content := self._find(self.files)) is None:
                known = unknown("file", str(self), self.files) if self.files else f"{self}: no file"
                raise InputError(f"{known}: only what came with the strategy can be named")
            return content[: limit + 1]
        try:
            with _on_disk(self.path).open("rb") as file:
                return file.read(limit + 1)
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise InputError(f"{self}: cannot be read: {reason}") from None

    def _find(self, files: Mapping[str, bytes]) -> bytes | None:
        """By the whole path; else by the last part alone, since uploads lose their folders."""
        wanted = _plain(str(self.path))
        for part in (_plain, _last):
            found = [content for name, content in files.items() if part(name) == part(wanted)]
            if len(found) == 1:
                return found[0]
        return None


def _on_disk(path: Path) -> Path:
    """`path`, or else the only one that differs in letter case or in how accents are composed."""
    if os.path.lexists(path):
        return path
    found = Path()
    for part in path.parts:
        alike = [found / part]
        if not os.path.lexists(alike[0]):
            with suppress(OSError, ValueError):
                alike = [one for one in found.iterdir() if _plain(one.name) == _plain(part)]
        if len(alike) != 1:
            return path
        found = alike[0]
    return found


def _plain(name: str) -> str:
    path = posixpath.normpath(name.strip().replace("\\", "/"))
    return unicodedata.normalize("NFD", path).casefold()


def _last(name: str) -> str:
    return posixpath.basename(_plain(name))
