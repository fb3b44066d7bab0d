"""Which of a sound bundle's files its strategy reaches."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from leitai_agents.strategy.bundles import Bundle
from leitai_combat.errors import InputError
from leitai_combat.files.settings import MAX_BYTES, parse_table, read_table
from leitai_combat.files.sources import Source


def used_files(bundle: Bundle) -> set[str]:
    """Those that its text names, and those that they name in turn."""
    keys = list(bundle.files)
    # Each file stands for its number here, so that a name leads where it would lead a loader.
    numbers = {key: b"%d" % number for number, key in enumerate(keys)}
    used: set[str] = set()
    waiting = [(Path("strategy.toml"), parse_table(bundle.strategy, "strategy"))]
    while waiting:
        path, table = waiting.pop()
        for name in _names(table, path):
            if not (file := Source(path.parent, numbers) / name).exists():
                continue
            if (key := keys[int(file.read(MAX_BYTES))]) not in used:
                used.add(key)
                if key.lower().endswith(".toml"):
                    with suppress(InputError):  # the loader took the name for something else
                        waiting.append((file.path, read_table(Source(file.path, bundle.files))))
    return used


def _names(table: dict[str, Any], path: Path) -> Iterator[str]:
    """Every text in a file. A role map also has footwork under its own name, unless it says."""
    if "mjcf" in table and not table.get("footwork"):
        yield f"{path.stem}.npz"
    values: list[Any] = [table]
    while values:
        match values.pop():
            case str(text) if Path(text).suffix:
                yield text
            case dict(inner):
                values += inner.values()
            case list(inner):
                values += inner
