"""Writing users' files without losing any."""

import os
from collections.abc import Iterable
from pathlib import Path

from leitai_combat.errors import InputError


def check_writable(path: Path, keep: Iterable[Path] = ()) -> None:
    """Refuse an output that cannot be written, or that would replace a file in `keep`.

    Call it before long work, so that a mistyped path does not cost the result.
    """
    try:
        if path.is_dir():
            raise InputError(f"{path}: cannot be written: it is a folder")
        if not path.parent.is_dir():
            raise InputError(f"{path}: cannot be written: there is no folder {path.parent}")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"{path}: cannot be written: permission denied")
        if any(path.resolve() == other.resolve() for other in keep):
            raise InputError(f"{path}: is in use for something else here; choose another name")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def replace_file(path: Path, content: bytes) -> None:
    """Write `content`, replacing any older file in a single move."""
    draft = path.with_name(f".leitai-{os.getpid()}.part")
    try:
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
