"""A report as HTML. The templates escape all text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from leitai.tournaments.accounts import entry_account, without_own_names
from leitai.tournaments.plots import Axis, scatter
from leitai.tournaments.report import Report, tally
from leitai_server.tournaments.entries.roster import content_hash
from leitai_server.tournaments.outcome import Outcome
from leitai_server.tournaments.plan import Plan


def site_pages(
    report: Report, plan: Plan, replays: Mapping[tuple[str, tuple[str, ...]], str], plans: bool
) -> Iterator[tuple[str, bytes]]:
    """Each page with its path. `replays` has the paths of replays, by bout key and names.

    Only with `plans` do they show what entrants called their own moves.
    """
    names = [standing.strategy for standing in report.standings]
    bouts_of: dict[str, dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    stages: dict[int, dict[frozenset[str], tuple[str, ...]]] = defaultdict(dict)
    for bout in report.bouts:
        stages[bout.stage].setdefault(frozenset(bout.names), bout.names)
        for one, other in (bout.names, bout.names[::-1]):
            bouts_of[one][other].append(bout)

    def replay_of(bout: Outcome) -> str | None:
        return replays.get((bout.key, bout.names))

    def behind(row: str, column: str) -> str | None:
        """The first replay with the row in the red corner, or else in the blue."""
        bouts = sorted(bouts_of[row].get(column, ()), key=lambda bout: bout.names[0] != row)
        return next(filter(None, map(replay_of, bouts)), None)

    points = tally(names, report.bouts).tolist()
    shared = {
        "report": report,
        "plan": plan,
        "links": {name: f"entries/{content_hash(name)[:16]}.html" for name in names},
        "points": {
            name: dict(zip(names, row, strict=True))
            for name, row in zip(names, points, strict=True)
        },
    }
    index = render(
        "index.html",
        root="",
        behind=behind,
        watchable=bool(replays),
        cyclic={link for cycle in report.cycles for link in cycle.links},
        stages=stages,
        ranks={standing.strategy: standing.rank for standing in report.standings},
        **shared,
    )
    yield "index.html", index
    yield "site.css", asset("site.css")
    for standing in report.standings:
        own = bouts_of[standing.strategy]
        fought = [bout for against in own.values() for bout in against]
        account = entry_account(standing.strategy, fought)
        page = render(
            "entry.html",
            root="../",
            standing=standing,
            bouts=own,
            replay_of=replay_of,
            account=account if plans else without_own_names(account),
            **shared,
        )
        yield f"entries/{content_hash(standing.strategy)[:16]}.html", page


def render(template: str, **values: Any) -> bytes:
    return _templates().get_template(template).render(values).encode()


def asset(name: str) -> bytes:
    return (files(__package__) / "templates" / name).read_bytes()


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"axis_over": Axis.over, "scatter": scatter}
    templates.filters |= {"show": _show, "words": lambda name: name.replace("_", " ")}
    return templates


def _show(number: float | None, style: str = "g") -> str:
    return "\N{EN DASH}" if number is None else format(number, style).replace("-", "\N{MINUS SIGN}")
