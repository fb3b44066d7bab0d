"""The one error that Leitai raises on purpose, and the wording of its common causes."""

import difflib
from collections.abc import Iterable

_MAX_LISTED = 1500  # characters


class InputError(ValueError):
    """A file, name or argument that cannot be used. The message says which one, and why."""


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name}: must be from {low} to {high}, not {value}")


def unknown(kind: str, name: str, valid: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, with the nearest match and the valid choices."""
    choices, name = list(valid), str(name)[:80]
    close = difflib.get_close_matches(name, choices, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    listed = ", ".join(choices)
    listed = listed if len(listed) <= _MAX_LISTED else f"{listed[:_MAX_LISTED]}..."
    return f"unknown {kind} {name!r}{hint}; choose from: {listed}"
