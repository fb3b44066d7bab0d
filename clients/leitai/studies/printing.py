"""What the results of studies share: tables for a terminal, and JSON."""

from dataclasses import dataclass, fields
from typing import Any

import msgspec
from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from leitai.tournaments.terminal import as_text
from leitai_combat.files.names import printable

VERSION = 1


@dataclass(frozen=True)
class Printable:
    """A result that prints as tables, in Jupyter too. Its JSON has no field marked `json=False`."""

    def __rich__(self) -> RenderableType:
        raise NotImplementedError

    def __str__(self) -> str:
        return as_text(self.__rich__())

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        printer.text(str(self))

    def to_json(self) -> bytes:
        names = (one.name for one in fields(self) if one.metadata.get("json", True))
        values = {"version": VERSION} | {name: getattr(self, name) for name in names}
        return msgspec.json.encode(values) + b"\n"

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and dictionaries, as `--json` prints them."""
        plain: dict[str, Any] = msgspec.json.decode(self.to_json())
        return plain


def table(labels: list[str], figures: list[str], rows: list[list[str]]) -> Table:
    """Columns of words, then of numbers. No cell is read as markup."""
    made = Table(
        *(Column(header, overflow="fold") for header in labels),
        *(Column(header, justify="right", no_wrap=True) for header in figures),
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
    )
    for row in rows:
        made.add_row(*map(line, row))
    return made


def line(text: str, style: str = "") -> Text:
    return Text(printable(text).replace("\n", "\\n"), style)
