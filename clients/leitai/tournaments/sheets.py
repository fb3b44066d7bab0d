"""A report as CSV files that are safe to open in a spreadsheet."""

import csv
import io
import unicodedata
from collections.abc import Iterable

from msgspec.structs import astuple

from leitai.tournaments.findings import Standing
from leitai.tournaments.punches import Punches
from leitai.tournaments.report import Report
from leitai_server.result import Scorecard

NAMES = ("standings.csv", "payoff.csv", "bouts.csv")


def sheets(report: Report) -> dict[str, bytes]:
    tables = (_standings(report), _payoff(report), _bouts(report))
    return dict(zip(NAMES, map(encode_csv, tables), strict=True))


def _standings(report: Report) -> Iterable[Iterable[object]]:
    yield *Standing.__struct_fields__[:-1], *Punches.__struct_fields__
    for standing in report.standings:
        yield *astuple(standing)[:-1], *astuple(standing.punches)


def _payoff(report: Report) -> Iterable[Iterable[object]]:
    names = [standing.strategy for standing in report.standings]
    yield "strategy", *names
    for name, row in zip(names, report.payoff, strict=True):
        yield name, *row


def _bouts(report: Report) -> Iterable[Iterable[object]]:
    """One row for each seat of each bout."""
    shared = ("stage", "seed", "seconds", "reason", "key")
    yield "bout", "seat", *Scorecard.__struct_fields__, "opponent", "points", *shared
    for number, bout in enumerate(report.bouts, 1):
        common = [getattr(bout, field) for field in shared]
        for seat, card in enumerate(bout.fighters):
            points = bout.points(card.strategy) if bout.counts else None
            yield number, seat, *astuple(card), bout.names[1 - seat], points, *common


def encode_csv(rows: Iterable[Iterable[object]], *, continued: bool = False) -> bytes:
    """Excel reads UTF-8 only after a byte-order mark, which `continued` rows do not repeat."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode("utf-8" if continued else "utf-8-sig")


def _inert(cell: object) -> object:
    """Text that a spreadsheet would take for a formula gets an apostrophe, as OWASP advises."""
    if not isinstance(cell, str):
        return cell
    formula = unicodedata.normalize("NFKC", cell).lstrip().startswith(("=", "+", "-", "@"))
    # Where the separator is a semicolon, one in the text could begin a new cell.
    return ("'" * formula + cell).replace(";", ",")
