"""A report as tables for a terminal. Names are never read as markup."""

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from leitai.tournaments.findings import Findings

MAX_MATRIX = 16
"""Entries whose payoff matrix fits 80 columns."""
_CYCLES = 3


def as_tables(report: Findings) -> Group:
    parts: list[RenderableType] = [_standings(report)]
    if 2 < len(report.standings) <= MAX_MATRIX:
        parts.append(_payoff(report))
    parts += [Text(f"Cycle: {cycle}") for cycle in report.cycles[:_CYCLES]]
    parts += [Text(f"Left out {out.entry}: {out.reason}", "yellow") for out in report.left_out]
    parts += [Text(f"{remark.entry}: {remark.text}", "yellow") for remark in report.remarks]
    if failed := [f"{one.strategy} ({one.failures})" for one in report.standings if one.failures]:
        parts.append(Text(f"Bouts lost by failure: {', '.join(failed)}.", "yellow"))
    if void := sum(not bout.counts for bout in report.bouts):
        parts.append(Text(f"Bouts with no contest, which count for nobody: {void}.", "yellow"))
    if report.verdict:
        parts.append(Text(report.verdict, "bold"))
    return Group(*parts)


def as_text(tables: RenderableType) -> str:
    console = Console(width=100, color_system=None)
    with console.capture() as captured:
        console.print(tables)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _standings(report: Findings) -> Table:
    table = _table("rating", "95%", "W-D-L", "thrown\n/min", "landed\n/min", "taken\n/min")
    for one in report.standings:
        punches = one.punches
        rates = (punches.thrown_per_minute, punches.landed_per_minute, punches.taken_per_minute)
        table.add_row(
            str(one.rank),
            Text(one.strategy),
            Text(f"{one.rating:.0f}", "bold"),
            Text(f"{one.low:.0f} to {one.high:.0f}", "dim"),
            f"{one.won}-{one.drawn}-{one.lost}",
            *("-" if rate is None else f"{rate:.0f}" for rate in rates),
        )
    return table


def _payoff(report: Findings) -> Table:
    """Entries go by their row's number, as ranks may be shared."""
    numbers = [str(number) for number in range(1, len(report.standings) + 1)]
    table = _table(*numbers, title="% taken from")
    table.padding = (0, 0)
    for number, one, row in zip(numbers, report.standings, report.payoff, strict=True):
        table.add_row(number, Text(one.strategy), *map(_share, row))
    return table


def _share(share: float | None) -> Text:
    if share is None:
        return Text("  ·", "dim")
    return Text(f"{100 * share:3.0f}", "green" if share > 0.5 else "red" if share < 0.5 else "")


def _table(*headers: str, title: str = "") -> Table:
    return Table(
        Column(justify="right", no_wrap=True),
        Column(title, overflow="fold"),
        *(Column(header, justify="right", no_wrap=True) for header in headers),
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
    )
