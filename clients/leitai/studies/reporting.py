"""Explaining a replay, or an entry's tournament."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from rich.console import Group, RenderableType

from leitai.arguments import as_path
from leitai.studies.printing import Printable, line, table
from leitai.tournaments import findings
from leitai.tournaments.accounts import Account, Appearance, entry_account, make_account
from leitai.tournaments.site import RESULTS
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.names import check_name
from leitai_combat.records.migrations import migrate_result
from leitai_combat.records.replay import Replay, load_replay
from leitai_combat.world.scene import MAX_SEATS
from leitai_server.breakdown import break_down_replay
from leitai_server.tournaments.outcome import Outcome

MAX_RESULTS_BYTES = 4 * 2**30
_OPENINGS, _PENALTIES = 8, 12
"""Rows on a terminal."""
_BARS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Explanation(Printable):
    fighters: tuple[Account, ...]

    def __rich__(self) -> RenderableType:
        return Group(*(part for account in self.fighters for part in _tables(account)))


class _Results(msgspec.Struct):
    version: int
    bouts: list[msgspec.Raw] = []


def report(source: Replay | str | os.PathLike[str], entry: str | None = None) -> Explanation:
    """Explain the points of each fighter in a replay, or each entry in a tournament's folder.

    With `entry`, only the fighter of that name. The result prints as tables, and its `fighters`
    hold the points won and lost by move, the moves in which each was hit, and each foul's reason.
    """
    if isinstance(source, Replay):
        return _of_replay(source, entry, "the replay")
    path = as_path("source", source)
    if os.path.isdir(path):  # noqa: PTH112 (never raises on odd names)
        path /= RESULTS
    if path.suffix.lower() == ".json":
        return _of_tournament(path, entry)
    return _of_replay(load_replay(path), entry, path)


def _of_replay(replay: Replay, entry: str | None, source: object) -> Explanation:
    scene = replay.scene
    if len(scene.seats) > MAX_SEATS:
        raise InputError(f"{source}: has more than the limit of {MAX_SEATS} seats")
    try:
        breakdowns = break_down_replay(replay)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{source}: its rules are damaged: {error!r:.200}") from None
    chosen, accounts = _chosen([seat.strategy for seat in scene.seats], entry), []
    for seat, (one, breakdown) in enumerate(zip(scene.seats, breakdowns, strict=True)):
        against = ", ".join(other.strategy for other in scene.seats if other.team != one.team)
        bout = Appearance(breakdown=breakdown, against=against, seed=scene.seed, seat=seat)
        accounts += [make_account(one.strategy, [bout])] if one.strategy in chosen else []
    return Explanation(tuple(accounts))


def _of_tournament(path: Path, entry: str | None) -> Explanation:
    bouts = _read_bouts(path)
    if not any(bout.breakdowns for bout in bouts):
        raise InputError(
            f"{path}: has no bout with a breakdown of its points; run the tournament again, "
            "or name one of its replays"
        )
    names = _chosen(sorted({name for bout in bouts for name in bout.names}), entry)
    return Explanation(tuple(entry_account(name, bouts) for name in names))


def _read_bouts(path: Path) -> list[Outcome]:
    """Without their hits, which take most of the room."""
    try:
        if path.stat().st_size > MAX_RESULTS_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_RESULTS_BYTES // 2**30} GB")
        results = msgspec.json.decode(path.read_bytes(), type=_Results)
        if results.version > findings.VERSION:
            raise InputError(f"{path}: results format {results.version} needs a newer Leitai")
        tables = map(msgspec.json.Decoder(dict[str, Any]).decode, results.bouts)
        bouts = [msgspec.convert(migrate_result(one | {"hits": []}), Outcome) for one in tables]
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read: {error.strerror}; give a replay, or the folder of a "
            "tournament that has ended"
        ) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: is not a tournament's results: {error!s:.200}") from None
    if any(len(bout.fighters) != 2 or len(bout.breakdowns) > 2 for bout in bouts):
        raise InputError(f"{path}: is not a tournament's results: a bout has two fighters")
    return bouts


def _chosen(names: Sequence[str], entry: str | None) -> Sequence[str]:
    if entry is None:
        return names

    def plain(name: str) -> str:
        return unicodedata.normalize("NFKC", name).casefold()

    if found := [name for name in names if plain(name) == plain(check_name(entry, "entry"))]:
        return found
    raise InputError(unknown("entry", entry, dict.fromkeys(names)))


def _tables(account: Account) -> Iterator[RenderableType]:
    bouts = f" in {account.bouts} bouts" * (account.bouts != 1)
    yield line(f"{account.strategy} scored {account.score:.1f}{bouts}", "bold")
    yield line(
        f"For it:     {account.hits_won:.1f} in hits, {account.knockdowns_won:g} in knockdowns, "
        f"less {account.penalised:g} in penalties"
    )
    yield line(
        f"Against it: {account.hits_lost:.1f} in hits, {account.knockdowns_lost:g} in knockdowns"
    )
    if account.flaws:
        flaws = (f"{count} {flaw.replace('_', ' ')}" for flaw, count in account.flaws.items())
        yield line(f"Its flaws:  {', '.join(flaws)}")
    if account.stamina:
        bars = "".join(
            _BARS[round(min(max(one, 0), 1) * (len(_BARS) - 1))] for one in account.stamina
        )
        least, last = min(account.stamina), account.stamina[-1]
        yield line(f"Stamina:    {bars}  {least:.0%} at the least, and {last:.0%} at the end")
    yield table(
        ["move"],
        ["time", "landed", "blocked", "won", "blocks", "taken", "lost", "net"],
        [
            [
                *(row.move, f"{row.seconds / (account.seconds or 1):.0%}"),
                *(str(row.landed), str(row.blocked), f"{row.won:.1f}"),
                *(str(row.blocks), str(row.taken), f"{row.lost:.1f}", f"{row.won - row.lost:+.1f}"),
            ]
            for row in account.moves
        ],
    )
    if account.openings:
        yield table(
            ["hit during its", "by their"],
            ["hits", "on the head", "traded", "points"],
            [
                [
                    row.during,
                    row.by,
                    *map(str, (row.hits, row.head, row.traded)),
                    f"{row.points:.1f}",
                ]
                for row in account.openings[:_OPENINGS]
            ],
        )
    for one in account.penalties[:_PENALTIES]:
        bout = f" against {one.against} (seed {one.seed}, seat {one.seat})" * (account.bouts > 1)
        yield line(
            f"-{one.points:g} for {'a ' * (one.offence == 'slip')}{one.offence} at "
            f"{one.time:.1f} s{bout}, during {one.during}: {one.reason}.",
            "yellow",
        )
    if (more := len(account.penalties) - _PENALTIES) > 0:
        yield line(f"And {more} more, which --json lists.", "yellow")
    if account.penalties:
        yield line("")
