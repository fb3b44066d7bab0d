"""The one way to write an output, so that no file of a user's is lost.

An output goes to a draft of its own, which is synced and then renamed. It replaces only an empty
file or one of its own kind. A symbolic link is written through, and permissions are kept.
"""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from leitai_combat.errors import InputError
from leitai_combat.files.kinds import FileKind, file_kind


class WriteError(InputError, OSError):
    """The system refused a write. `strerror` says why, without the path that the message has."""


def check_writable(path: Path, kind: FileKind | None = None, keep: Iterable[Path] = ()) -> None:
    """Refuse an output that cannot be written, or would replace another `kind` or one of `keep`.

    Call it before long work, so that a mistyped path does not cost the result.
    """
    with writing(path):
        target = _followed(path)
        if target.is_dir():
            raise InputError(f"{path}: cannot be written: it is a folder")
        if not target.parent.is_dir():
            raise InputError(f"{path}: cannot be written: there is no folder {path.parent}")
        if any(target == _followed(other) for other in keep):
            raise InputError(f"{path}: is in use for something else here; choose another name")
        exists = target.exists()
        if exists and not target.is_file():
            raise InputError(f"{path}: cannot be written: it is not an ordinary file")
        if not os.access(target.parent, os.W_OK) or (exists and not os.access(target, os.W_OK)):
            raise InputError(f"{path}: cannot be written: permission denied")
        if kind and exists and target.stat().st_size and (found := file_kind(target)) is not kind:
            raise InputError(
                f"{path}: is {found.value}, which {kind.value} may not replace; choose another name"
            )


def replace_file(path: Path, content: bytes) -> None:
    with draft(path) as file:
        file.write(content)


@contextmanager
def draft(path: Path) -> Iterator[BinaryIO]:
    """A file to write to. It becomes `path` if the block ends well, and is deleted if not."""
    check_writable(path)
    with writing(path):
        file = open_beside(path, f".leitai-{secrets.token_hex(8)}.part")
        try:
            yield file
            move_into_place(file, path)
        finally:
            discard(file)


def unfinished_name(path: Path) -> str:
    """A name of its own for as much as there is of an output, while `path` keeps the old one."""
    return f"{path.stem[:48]}.unfinished-{secrets.token_hex(4)}{path.suffix[:8]}"


def open_beside(path: Path, name: str) -> BinaryIO:
    """A new file with the folder and the permissions of `path`."""
    target = _followed(path)
    file = target.with_name(name).open("xb")
    with suppress(OSError):  # there is no earlier file, or this file system has no permissions
        shutil.copymode(target, file.name)
    return file


def move_into_place(file: BinaryIO, path: Path) -> None:
    """Sync and close a file from `open_beside`, and give it the name `path`."""
    sync_and_close(file)
    check_writable(path, file_kind(Path(file.name)))
    Path(file.name).replace(_followed(path))


def sync_and_close(file: BinaryIO) -> None:
    with file:
        file.flush()
        os.fsync(file.fileno())


def discard(file: BinaryIO) -> None:
    with suppress(OSError):  # what could not be written is tried once more
        file.close()
    Path(file.name).unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusals into one line about `path`."""
    try:
        yield
    except OSError as error:
        refusal = WriteError(f"{path}: cannot be written: {error.strerror or error}")
        refusal.strerror = error.strerror
        raise refusal from None


def _followed(path: Path) -> Path:
    return Path(os.path.realpath(path))
