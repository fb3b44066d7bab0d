"""What each variation of a strategy gains or loses, on the same seeds."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeAlias, Unpack

import msgspec
from msgspec.structs import astuple
from rich.console import Group, RenderableType

from leitai.arguments import as_rules
from leitai.studies.editing import Editor, setting_name
from leitai.studies.printing import Printable, line, table
from leitai.studies.session import (
    Entrant,
    WorkerOptions,
    as_count,
    as_entrant,
    as_folder,
    enter,
    enter_all,
    open_session,
)
from leitai.studies.shares import (
    Interval,
    check_played,
    gain_of,
    paired_seeds,
    run_gauntlet,
    share_of,
)
from leitai.tournaments.organiser import Progress
from leitai.tournaments.pages import render
from leitai.tournaments.sheets import encode_csv
from leitai_agents.strategy.schema import Strategy
from leitai_combat.errors import InputError
from leitai_combat.files.names import MAX_KEY, check_name
from leitai_combat.files.outputs import replace_file
from leitai_combat.rules import Rules
from leitai_server.tournaments.plan import Location

MAX_VARIATIONS = 200
TABLE, PLOT, RESULTS = "ablation.csv", "ablation.svg", "ablation.json"

Variation: TypeAlias = Entrant | Mapping[str, Any]
"""A strategy, changes as for `Strategy.changed`, or text such as "weights.defence=0"."""

_NEXT_CHANGE = re.compile(r",(?=[^,=\[\]{}]+=)(?![^{]*})")
"""A comma before a name and its equals sign, outside any table."""


class Variant(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    share: Interval
    change: Interval | None
    """From the share of the unchanged strategy, whose own is None."""
    won: int
    drawn: int
    lost: int


@dataclass(frozen=True, kw_only=True)
class Ablation(Printable):
    against: tuple[str, ...]
    bouts: int
    """Of each variant against each opponent."""
    seed: int
    variants: tuple[Variant, ...]
    """The unchanged strategy first."""
    played: int = field(metadata={"json": False})

    def __rich__(self) -> RenderableType:
        rows = [
            [
                *(one.name, f"{one.share}", "" if one.change is None else f"{one.change:+}"),
                f"{one.won}-{one.drawn}-{one.lost}",
            ]
            for one in self.variants
        ]
        return Group(
            table([""], ["% of the points", "change", "W-D-L"], rows),
            line(f"{self.bouts} bouts each against {', '.join(self.against)}, with 95% intervals."),
        )

    def to_svg(self) -> bytes:
        """A plot of the shares and the changes."""
        return render("ablation.svg", ablation=self)

    def to_csv(self) -> bytes:
        header = ("name", "share", "low", "high", "change", "change_low", "change_high")
        rows = [
            (
                *(one.name, *astuple(one.share)),
                *(astuple(one.change) if one.change else [None] * 3),
                *(one.won, one.drawn, one.lost),
            )
            for one in self.variants
        ]
        return encode_csv([(*header, "won", "drawn", "lost"), *rows])


def ablate(
    strategy: Entrant,
    variations: Iterable[Variation] | Mapping[str, Variation],
    *,
    against: Entrant | Iterable[Entrant] | None = None,
    out: Location | None = None,
    bouts: int = 40,
    seconds: float | None = None,
    rules: Rules | Location | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    **workers: Unpack[WorkerOptions],
) -> Ablation:
    """Measure the share of the points that a strategy, and each of its `variations`, takes.

    A variation is text such as "weights.defence=0,style.distance=1", a table of changes as for
    `Strategy.changed`, or another strategy. A dictionary gives them names. All play `bouts`, on
    the same seeds and from both corners, `against` each opponent: by default the strategy itself.

    The folder `out` keeps a table, a plot, and the bouts from which a rerun resumes. `workers`,
    `cluster`, the `tls_` files and `progress` are as for a tournament.
    """
    rules, original = as_rules(rules, seconds), as_entrant(strategy)
    first = as_count("seed", seed, 0, 2**62)
    seeds = range(first, first + paired_seeds("bouts", bouts, 4))
    folder = as_folder(out, (TABLE, PLOT, RESULTS))
    named = [(original.name, original), *_varied(Editor(original), variations)]
    entries = [enter(varied, rules) for _, varied in named]
    opponents = entries[:1] if against is None else enter_all("against", against, rules)
    total = 2 * len(seeds) * len(entries) * len(opponents)
    with open_session(folder, rules, total, progress, workers) as session:
        check_played(records := run_gauntlet(session, entries, opponents, rules, seeds))
        ablation = Ablation(
            against=tuple(opponent.name for opponent in opponents),
            bouts=2 * len(seeds),
            seed=first,
            variants=tuple(
                Variant(
                    name=name,
                    share=share_of(record),
                    change=None if record is records[0] else gain_of(record, records[0]),
                    won=int((record.wins == 1).sum()),
                    drawn=int((record.wins == 0.5).sum()),
                    lost=int((record.wins == 0).sum()),
                )
                for (name, _), record in zip(named, records, strict=True)
            ),
            played=session.played,
        )
        if folder is not None:
            replace_file(folder / RESULTS, ablation.to_json())
            replace_file(folder / TABLE, ablation.to_csv())
            replace_file(folder / PLOT, ablation.to_svg())
    return ablation


def _varied(
    editor: Editor, variations: Iterable[Variation] | Mapping[str, Variation]
) -> Iterator[tuple[str, Strategy]]:
    listed: list[tuple[str | None, Variation]]
    if isinstance(variations, Mapping):
        listed = list(variations.items())
    elif isinstance(variations, Iterable) and not isinstance(variations, str):
        listed = [(None, variation) for variation in variations]
    else:
        listed = [(None, variations)]
    if not 1 <= len(listed) <= MAX_VARIATIONS:
        raise InputError(
            f"variations: takes from 1 to {MAX_VARIATIONS}, such as weights.defence=0, "
            f"not {len(listed)}"
        )
    for name, variation in listed:
        label, strategy = _variant(editor, variation)
        yield check_name(label[:MAX_KEY] if name is None else name, "a name", MAX_KEY), strategy


def _variant(editor: Editor, variation: Variation) -> tuple[str, Strategy]:
    if isinstance(variation, Mapping):
        changes = dict(_dotted(variation))
    elif isinstance(variation, str) and "=" in variation and not os.path.lexists(variation):
        pairs = (change.partition("=") for change in _NEXT_CHANGE.split(variation))
        changes = {setting_name(name): _value(text.strip()) for name, _, text in pairs}
    else:
        strategy = as_entrant(variation)
        return strategy.name, strategy
    label = ", ".join(f"{name} = {_shown(value)}" for name, value in changes.items()) or "no change"
    try:
        return label, editor.edited(changes)
    except InputError as error:
        why = str(error).removeprefix(f"{editor.strategy.name}: ")
        raise InputError(f"{label:.200}: {why}") from None


def _dotted(changes: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Of the outer two levels. Any deeper table is laid over the strategy's as it is."""
    for key, value in changes.items():
        inner = value.items() if isinstance(value, Mapping) else ()
        yield from ((setting_name(f"{key}.{name}"), item) for name, item in inner)
        if not isinstance(value, Mapping):
            yield setting_name(str(key)), value


def _value(text: str) -> Any:
    """As TOML reads it, except that text needs no quotes, nor a fraction its zero."""
    text = text.lower() if text.lower() in ("true", "false") else text
    for read in (int, float, lambda text: tomllib.loads(f"value = {text}")["value"]):
        with suppress(ValueError, RecursionError):
            return read(text)
    return text


def _shown(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(getattr(value, "name", value))
