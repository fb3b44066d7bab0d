"""From a tournament's bouts to its report."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from leitai.tournaments.cycles import find_cycles
from leitai.tournaments.findings import Findings, Standing
from leitai.tournaments.punches import count_punches
from leitai.tournaments.terminal import as_tables, as_text
from leitai_combat.arrays import Floats
from leitai_combat.files.names import printable
from leitai_server.tournaments.formats import Conclusion
from leitai_server.tournaments.outcome import Outcome
from leitai_server.tournaments.ratings import RESAMPLES, rate
from leitai_server.tournaments.schedule import Schedule


class Report(Findings):
    """Findings that print as tables."""

    def __str__(self) -> str:
        return as_text(as_tables(self))

    def __repr__(self) -> str:
        size = f"{len(self.standings)} entries, {len(self.bouts)} bouts"
        winner = "no winner" if self.winner is None else f"won by {self.winner}"
        return printable(f"<Report of {self.name}: {size}, {winner}>")

    def _repr_html_(self) -> str:
        """The standings, for Jupyter."""
        from leitai.tournaments.pages import render  # which imports this module

        return render("notebook.html", report=self).decode()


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
    is_whole = not any(bout.is_unplayed for bout in bouts)
    if is_whole and plan.format not in ("knockout", "compare") and standings[1].rank > 1:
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
        remarks=tuple(schedule.roster.remarks),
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
        failures=sum(bout.reason == "failure" for bout in losses + undecided),
        punches=count_punches(bouts),
    )
