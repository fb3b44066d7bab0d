"""The one error that Leitai raises on purpose, and the wording of its common causes."""

import difflib
import os
from collections.abc import Iterable
from pathlib import Path


class InputError(ValueError):
    """A file, name or argument that cannot be used. The message says which one, and why."""


def unknown(kind: str, name: str, valid: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, with the nearest match and the valid choices."""
    choices = list(valid)
    close = difflib.get_close_matches(name, choices, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    return f"unknown {kind} {name[:80]!r}{hint}; choose from: {', '.join(choices)}"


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
