"""One fighter's points over one bout or many: what `leitai report` and an entry's page show."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from leitai_server.breakdown import UNKNOWN, Breakdown, MoveTally, Opening, Penalty, combine
from leitai_server.public_moves import public_moves
from leitai_server.tournaments.outcome import Outcome


class BoutPenalty(Penalty, frozen=True, kw_only=True):
    """With the bout in which it was given."""

    against: str
    seed: int
    seat: int


class Account(msgspec.Struct, frozen=True, kw_only=True):
    """All but `strategy`, `bouts` and `seconds` is in points, or as in a `Breakdown`."""

    strategy: str
    bouts: int
    seconds: float
    score: float
    hits_won: float
    hits_lost: float
    knockdowns_won: float
    knockdowns_lost: float
    penalised: float
    moves: tuple[MoveTally, ...]
    openings: tuple[Opening, ...]
    penalties: tuple[BoutPenalty, ...]
    flaws: dict[str, int]
    stamina: tuple[float, ...]


class Appearance(NamedTuple):
    """A fighter's part in one bout."""

    breakdown: Breakdown
    against: str
    seed: int
    seat: int


def make_account(strategy: str, bouts: Sequence[Appearance]) -> Account:
    whole = combine([bout.breakdown for bout in bouts])
    won = sum((move.won for move in whole.moves), 0.0)
    penalised = sum((penalty.points for penalty in whole.penalties), 0.0)
    return Account(
        strategy=strategy,
        bouts=len(bouts),
        seconds=round(sum((move.seconds for move in whole.moves), 0.0), 2),
        score=round(won + whole.knockdowns_won - penalised, 2),
        hits_won=round(won, 2),
        hits_lost=round(sum((move.lost for move in whole.moves), 0.0), 2),
        knockdowns_won=whole.knockdowns_won,
        knockdowns_lost=whole.knockdowns_lost,
        penalised=penalised,
        moves=whole.moves,
        openings=whole.openings,
        flaws=whole.flaws,
        stamina=whole.stamina,
        penalties=tuple(
            BoutPenalty(**asdict(penalty), against=bout.against, seed=bout.seed, seat=bout.seat)
            for bout in bouts
            for penalty in bout.breakdown.penalties
        ),
    )


def entry_account(name: str, bouts: Iterable[Outcome]) -> Account:
    """Over those of a tournament's bouts that the entry fought."""
    fought = [
        Appearance(breakdown=breakdown, against=bout.names[1 - seat], seed=bout.seed, seat=seat)
        for bout in bouts
        for seat, breakdown in enumerate(bout.breakdowns)
        if bout.names[seat] == name
    ]
    return make_account(name, fought)


def without_own_names(account: Account) -> Account:
    """For publishing: a move that no built-in graph has gets a number in place of its name."""

    def numbered(moves: Iterable[str], label: str) -> dict[str, str]:
        private = [move for move in dict.fromkeys(moves) if move not in _public_moves()]
        return _public_moves() | {move: f"{label} {n}" for n, move in enumerate(private, 1)}

    during = (penalty.during for penalty in account.penalties)
    ours = numbered([*(row.move for row in account.moves), *during], "own move")
    theirs = numbered((row.by for row in account.openings), "other move")
    return replace(
        account,
        moves=tuple(replace(row, move=ours[row.move]) for row in account.moves),
        openings=tuple(
            replace(row, during=ours[row.during], by=theirs[row.by]) for row in account.openings
        ),
        penalties=tuple(replace(row, during=ours[row.during]) for row in account.penalties),
    )


@cache
def _public_moves() -> dict[str, str]:
    return {move: move for move in (*public_moves(), "stance", UNKNOWN)}
