"""Listing what may be entered: the contents of a folder, or names, paths and patterns."""

import glob
import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from leitai_agents.strategy.schema import BUILT_IN, Strategy
from leitai_agents.strategy.scripts import is_bot
from leitai_combat.errors import InputError
from leitai_combat.files.settings import MAX_BYTES, fold
from leitai_combat.files.sources import Source
from leitai_server.tournaments.store import DATABASE

Candidate: TypeAlias = Strategy | str | Path
"""A strategy, a built-in strategy's name, or the path of an entry's file, folder or zip."""


def find_candidates(given: object, folder: Path) -> list[Candidate]:
    """A lone path is a folder of entries. In a list, each item is one entry, or a pattern."""
    if isinstance(given, str | os.PathLike):
        path = _on_disk(folder, os.fspath(given).strip())
        try:
            return _paired(_sifted(path.iterdir()))
        except (OSError, ValueError) as error:
            why = error.strerror if isinstance(error, OSError) else error
            raise InputError(f"{path}: {why}; give a folder of entries, or a list") from None
    if not isinstance(given, Iterable) or isinstance(given, dict):
        raise InputError("must be a folder of entries, or a list")
    return _paired([one for item in given for one in _expand(item, folder)])


def bot_strategies(paths: Iterable[Path]) -> list[Path]:
    """The .toml files that lie beside the bots among `paths`, and have their names."""
    found = []
    for path in paths:
        with suppress(InputError, OSError):  # which reading the entry will report
            if (
                path.suffix.lower() == ".py"
                and path.is_file()
                and is_bot(Source(path).read(MAX_BYTES))
            ):
                name = _caseless(f"{path.stem}.toml")
                found += [
                    one
                    for one in path.parent.iterdir()
                    if _caseless(one.name) == name and one.is_file()
                ]
    return found


def _paired(candidates: list[Candidate]) -> list[Candidate]:
    """A bot's strategy is part of its entry."""
    taken = set(bot_strategies(one for one in candidates if isinstance(one, Path)))
    return [one for one in candidates if not (isinstance(one, Path) and one in taken)]


def _caseless(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _expand(item: object, folder: Path) -> list[Candidate]:
    if isinstance(item, Strategy):
        return [item]
    if not isinstance(item, str | os.PathLike) or "\0" in os.fspath(item):
        raise InputError(f"{item!r:.80} is not a strategy, a name or a path")
    if isinstance(item, str) and fold(item) in BUILT_IN:
        return [fold(item)]
    name = os.fspath(item).strip()
    if os.path.lexists(path := _on_disk(folder, name)) or not set(name) & set("*?["):
        return [path]
    patterns = _spellings(name)
    matches = (match for one in patterns for match in glob.iglob(one, root_dir=folder))  # noqa: PTH207
    if paths := _sifted({unicodedata.normalize("NFC", m): folder / m for m in matches}.values()):
        return paths
    raise InputError(f"nothing matches {name!r}")


def _spellings(name: str) -> list[str]:
    """Files from macOS have decomposed names, which most other systems tell from composed ones."""
    return [name, *{unicodedata.normalize(form, name) for form in ("NFC", "NFD")} - {name}]


def _on_disk(folder: Path, name: str) -> Path:
    return next(filter(os.path.lexists, (folder / one for one in _spellings(name))), folder / name)


def _is_meant(path: Path) -> bool:
    """Not what file managers, editors and earlier tournaments leave in a folder."""
    name = path.name.lower()
    litter = name.startswith((".", "__", "~$", "readme.md", "readme.txt")) or name.endswith("~")
    return not (litter or name in ("thumbs.db", "desktop.ini") or os.path.lexists(path / DATABASE))


def _sifted(paths: Iterable[Path]) -> list[Candidate]:
    """Alphabetically, so that "ann" comes before "ann (1)" and "ann copy"."""
    meant = sorted(filter(_is_meant, paths), key=lambda path: (path.stem.casefold(), path))
    return [*meant]
