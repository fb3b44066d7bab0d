"""The names that users give, in any script, and showing users' text on a terminal."""

import re
import unicodedata

from leitai_combat.errors import InputError

MAX_NAME = 64
"""Characters in the name of a strategy, a body, a part of one, or a blend node."""
MAX_KEY = 200
"""Characters in any key of a table, and so in the name of a move."""

_CODES = r"\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff"
_CONTROL = re.compile(f"[{_CODES}]")
"""What acts on a terminal, reorders the text around it, or has no encoding. Not the line feed."""


def check_name(name: str, what: str, limit: int = MAX_NAME) -> str:
    """`name` in Unicode's composed form, with no space around it. An error starts with `what`."""
    if not isinstance(name, str):
        raise InputError(f"{what}: must be text, not {name!r:.80}")
    name = unicodedata.normalize("NFC", name.strip()[: 16 * limit])
    if len(name) > limit:
        raise InputError(f"{what}: longer than the limit of {limit} characters")
    if "\n" in name or _CONTROL.search(name):
        raise InputError(f"{what}: must be printable text on one line, not {name!r}")
    if all(unicodedata.category(letter) in ("Zs", "Cf") for letter in name):
        raise InputError(f"{what}: must not be empty")
    return name


def default_name(stem: str) -> str:
    """What to call a thing that has only its file's name."""
    return unicodedata.normalize("NFC", stem)[:MAX_NAME]


def printable(text: str) -> str:
    r"""`text` with each control code but the line feed spelled out, as `\x1b`."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
