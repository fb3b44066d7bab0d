"""What a tournament showed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from leitai.tournaments.cycles import Cycle, find_cycles
from leitai.tournaments.punches import Punches, count_punches
from leitai_combat.compiled import Floats
from leitai_server.tournaments.formats import Conclusion
from leitai_server.tournaments.outcome import Outcome
from leitai_server.tournaments.plan import Format
from leitai_server.tournaments.ratings import RESAMPLES, rate
from leitai_server.tournaments.roster import LeftOut
from leitai_server.tournaments.schedule import Schedule

VERSION = 1


class Standing(msgspec.Struct, frozen=True):
    rank: int
    strategy: str
    rating: float
    low: float
    high: float
    """With `low`, the rating's 95% interval."""
    won: int
    drawn: int
    lost: int
    no_contests: int
    knockouts: int
    """Wins by knockout, technical ones included."""
    forfeits: int
    """Bouts in which its client took no seat."""
    timeouts: int
    """Bouts in which its client ran out of time."""
    falls: int
    fouls: int
    punches: Punches


@dataclass(frozen=True)
class Report:
    name: str
    format: Format
    winner: str | None
    """Nobody, if the first place is shared or a comparison names no one."""
    verdict: str
    standings: tuple[Standing, ...]
    payoff: tuple[tuple[float | None, ...], ...] = field(repr=False)
    """The share of the points that each row took from each column, both in standing order."""
    cycles: tuple[Cycle, ...]
    left_out: tuple[LeftOut, ...]
    bouts: tuple[Outcome, ...] = field(repr=False)
    played: int = 0
    """How many bouts this run played. The others were in the store."""

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and dictionaries, as `leitai tournament --json` prints them."""
        plain: dict[str, Any] = msgspec.json.decode(b"".join(self.json_chunks()))
        return plain

    def json_chunks(self) -> Iterator[bytes]:
        """One line for each bout, so that the whole is never in memory."""
        keys = ("name", "format", "winner", "verdict", "standings", "payoff", "cycles", "left_out")
        head = {"version": VERSION} | {key: getattr(self, key) for key in keys}
        yield msgspec.json.encode(head)[:-1] + b',"bouts":['
        for index, bout in enumerate(self.bouts):
            yield (b",\n" if index else b"\n") + msgspec.json.encode(bout)
        yield b"\n]}\n"

    def __str__(self) -> str:
        from leitai.tournaments.terminal import as_text

        return as_text(self)


def make_report(
    schedule: Schedule,
    bouts: Sequence[Outcome],
    conclusion: Conclusion,
    played: int = 0,
    resamples: int = RESAMPLES,
) -> Report:
    """Entries rank by rating, after the stage that they reached in a knockout."""
    names = sorted(entry.name for entry in schedule.roster.everyone)
    points = tally(names, bouts)
    fit = rate(points, resamples, adaptive=schedule.plan.format == "swiss")
    ratings = dict(zip(names, np.round(fit, 1).T.tolist(), strict=True))
    merit = {name: (conclusion.reached.get(name, 0), ratings[name][0]) for name in names}
    ranked = sorted(names, key=merit.__getitem__, reverse=True)
    ranks = {name: 1 + sum(other > merit[name] for other in merit.values()) for name in names}

    seated = defaultdict(list)
    for bout in bouts:
        for seat, name in enumerate(bout.names):
            seated[name].append((bout, seat))
    standings = tuple(_standing(ranks[n], n, ratings[n], seated[n]) for n in ranked)
    order = [names.index(name) for name in ranked]
    points = points[np.ix_(order, order)]
    payoff = tuple(
        tuple(round(a / (a + b), 4) if a + b else None for a, b in zip(row, column, strict=True))
        for row, column in zip(points.tolist(), points.T.tolist(), strict=True)
    )
    plan, winner = schedule.plan, conclusion.winner
    if plan.format not in ("knockout", "compare") and standings[1].rank > 1:
        winner = ranked[0]
    return Report(
        name=plan.name,
        format=plan.format,
        winner=winner,
        verdict=conclusion.verdict,
        standings=standings,
        payoff=payoff,
        cycles=tuple(find_cycles(ranked, points)),
        left_out=tuple(schedule.roster.left_out),
        bouts=tuple(bouts),
        played=played,
    )


def tally(names: Sequence[str], bouts: Sequence[Outcome]) -> Floats:
    """[i, j] is what i took from j."""
    index = {name: at for at, name in enumerate(names)}
    points = np.zeros((len(names), len(names)))
    for bout in bouts:
        for one, other in (bout.names, bout.names[::-1]):
            points[index[one], index[other]] += bout.points(one)
    return points


def _standing(
    rank: int, name: str, ratings: list[float], bouts: list[tuple[Outcome, int]]
) -> Standing:
    wins = [bout for bout, seat in bouts if bout.winner == seat]
    losses = [bout for bout, seat in bouts if bout.winner not in (None, seat)]
    undecided = [bout for bout, _ in bouts if bout.winner is None]
    rating, low, high = ratings
    return Standing(
        rank=rank,
        strategy=name,
        rating=rating,
        low=low,
        high=high,
        won=len(wins),
        drawn=sum(bout.counts for bout in undecided),
        lost=len(losses),
        no_contests=sum(not bout.counts for bout in undecided),
        knockouts=sum(bout.reason.endswith("knockout") for bout in wins),
        forfeits=sum(bout.reason == "forfeit" for bout in losses + undecided),
        timeouts=sum(bout.reason == "timeout" for bout in losses + undecided),
        falls=sum(bout.fighters[seat].falls for bout, seat in bouts),
        fouls=sum(bout.fighters[seat].fouls for bout, seat in bouts),
        punches=count_punches(bouts),
    )
