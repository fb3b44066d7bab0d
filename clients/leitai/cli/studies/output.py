"""Printing a study's result."""

import sys
from typing import TYPE_CHECKING

from leitai_combat.files.names import printable

if TYPE_CHECKING:
    from leitai.studies.printing import Printable


def show(result: "Printable", json: bool, footer: str = "") -> None:
    from rich.console import Console

    if json:
        sys.stdout.flush()
        sys.stdout.buffer.write(result.to_json())
        return
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(result)
    if footer:
        console.print(printable(footer), style="dim", soft_wrap=True)
