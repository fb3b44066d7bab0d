"""Measure the tables of docs/benchmarks.md again: `python -m leitai.bench.page [SECTION...]`.

A table follows a block of shell that holds one `leitai bench` command. Under it, a comment records
what was measured and for how long, so that a run which was cut short goes on where it stopped.
"""

import hashlib
import json
import math
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple

import cyclopts

from leitai.bench.figure import Figure
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.outputs import replace_file

PACKAGES = ("leitai", "leitai_server", "leitai_agents", "leitai_combat")

_PIECES = re.compile(
    r"^#+ (?P<heading>.+)\n"
    r"|^```sh\n(?P<command>leitai bench .+)\n```\n"
    r"(?P<table>(?:\n*\|.*\n)*(?:\n*<!-- (?P<stamp>\w+), (?P<seconds>\d+) s -->\n)?)",
    re.MULTILINE,
)


class Table(NamedTuple):
    heading: str
    command: str
    span: tuple[int, int]
    stamp: str | None
    seconds: int

    @property
    def names(self) -> tuple[str, str]:
        return self.heading.lower(), self.command.split()[2]


def update(*sections: str, page: Path = Path("docs/benchmarks.md"), again: bool = False) -> None:
    """Run the page's commands, and rewrite their tables.

    Parameters
    ----------
    sections
        Headings, or names of benchmarks. By default, all.
    page
        The Markdown file.
    again
        Also run those that have been measured with this code.
    """
    tables, wanted = find_tables(page.read_text("utf-8")), {name.lower() for name in sections}
    known = [name for table in tables for name in table.names]
    for name in wanted.difference(known):
        raise InputError(unknown("section", name, known))
    code, failed = _code_digest(), []
    for table in (one for one in tables if not wanted or wanted.intersection(one.names)):
        stamp = hashlib.sha256(code + table.command.encode()).hexdigest()[:8]
        if again or stamp != table.stamp:
            print(table.command, flush=True)
            try:
                _measure(page, table.command, stamp)
            except KeyError as error:
                print(f"  left as it was, since ${error.args[0]} is not set", flush=True)
            except subprocess.CalledProcessError:
                failed.append(table.command)
    minutes = sum(table.seconds for table in find_tables(page.read_text("utf-8"))) / 60
    print(f"The page's tables took {minutes:.0f} minutes in all.")
    if failed:
        raise InputError("\n  ".join(["these failed, and their tables are unchanged:", *failed]))


def find_tables(text: str) -> list[Table]:
    tables, heading = [], ""
    for found in _PIECES.finditer(text):
        heading = found["heading"] or heading
        if found["command"]:
            table = Table(
                heading=heading,
                command=found["command"],
                span=found.span("table"),
                stamp=found["stamp"],
                seconds=int(found["seconds"] or 0),
            )
            tables.append(table)
    return tables


def tabulate(figures: Sequence[Figure]) -> str:
    """Figures that are named "row: column" make grids, and the rest one list."""
    rows: dict[str, dict[str, str]] = {}
    listed = []
    for figure in figures:
        row, _, name = figure.name.rpartition(": ")
        if row:
            rows.setdefault(row, {})[name] = _cell(figure)
        else:
            listed.append([_capital(name), _cell(figure)])
    grids = [[["Figure", "Measured"], *listed]] * bool(listed) + [*_grids(rows)]
    return "\n".join(map(_markdown, grids))


def _measure(page: Path, command: str, stamp: str) -> None:
    """The page is read again afterwards, as it may have been edited meanwhile."""
    words = [Template(word).substitute(os.environ) for word in shlex.split(command)]
    began = time.monotonic()
    printed = subprocess.check_output([sys.executable, "-m", *words, "--json"])
    note = f"<!-- {stamp}, {time.monotonic() - began:.0f} s -->"
    figures = [
        Figure(one["name"], one["value"], one["unit"]) for one in json.loads(printed)["figures"]
    ]
    text = page.read_text("utf-8")
    for start, end in reversed([one.span for one in find_tables(text) if one.command == command]):
        text = f"{text[:start]}\n{tabulate(figures)}\n{note}\n{text[end:]}"
    replace_file(page, text.encode())


def _code_digest() -> bytes:
    digest = hashlib.sha256()
    for package in PACKAGES:
        for path in sorted(Path(str(files(package))).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.digest()


def _grids(rows: dict[str, dict[str, str]]) -> Iterator[list[list[str]]]:
    """A row joins the first grid that has most of its columns."""
    groups: list[tuple[list[str], list[str]]] = []
    for row, cells in rows.items():
        fits = (one for one in groups if 2 * len(cells.keys() & one[0]) > len(cells))
        if (group := next(fits, None)) is None:
            groups.append(group := ([], []))
        group[0].extend(name for name in cells if name not in group[0])
        group[1].append(row)
    for columns, members in groups:
        body = [[row, *(rows[row].get(name, "") for name in columns)] for row in members]
        yield [["", *map(_capital, columns)], *body]


def _cell(figure: Figure) -> str:
    """To three figures, or to the unit."""
    value, unit = figure.value, re.sub(r"^x\b", "\N{MULTIPLICATION SIGN}", figure.unit)
    number = f"{value:,.0f}" if math.isfinite(value) and abs(value) >= 100 else f"{value:.3g}"
    return number + " " * (unit[:1] not in "%°\N{MULTIPLICATION SIGN}") + unit


def _capital(name: str) -> str:
    return name if name.startswith("leitai") else name[:1].upper() + name[1:]


def _markdown(rows: list[list[str]]) -> str:
    head, *body = ("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |\n" for row in rows)
    return head + "|---" * len(rows[0]) + "|\n" + "".join(body)


if __name__ == "__main__":
    try:
        cyclopts.run(update)
    except InputError as error:
        sys.exit(str(error))
