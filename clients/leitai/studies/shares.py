"""A strategy's share of the points over paired seeds, and how sure it is."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from scipy import stats

from leitai.studies.session import Session, as_count
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError
from leitai_combat.rules import Rules
from leitai_server.tournaments.dispatcher import make_job
from leitai_server.tournaments.entries.roster import Entry
from leitai_server.tournaments.outcome import Outcome

MAX_BOUTS = 10_000
"""Against one opponent."""


class Interval(msgspec.Struct, frozen=True):
    """In percentage points, from `low` to `high` with 95% confidence."""

    value: float
    low: float
    high: float

    def __format__(self, sign: str) -> str:
        value, low, high = (f"{number:{sign}.1f}" for number in (self.value, self.low, self.high))
        return f"{value} ({low} to {high})"


@dataclass(frozen=True)
class Record:
    """How one strategy did. Each array is (opponents, seeds, corners)."""

    ours: Floats
    theirs: Floats
    """Like `ours`, the points that count towards a share."""
    margins: Floats
    """The differences of the scores as they stood."""
    wins: Floats
    """One for a win and a half for a draw, or NaN for a bout that could not be played."""

    @property
    def unplayed(self) -> int:
        return int(np.isnan(self.wins).sum())

    @property
    def share(self) -> float:
        """In percent. Every opponent counts alike, however many points its bouts have."""
        return float(_percent(self.ours.sum(axis=(1, 2)), self.theirs.sum(axis=(1, 2))))

    def shares_without_each_seed(self) -> Floats:
        ours, theirs = (points.sum(axis=2) for points in (self.ours, self.theirs))
        return _percent(*(one.sum(axis=1, keepdims=True) - one for one in (ours, theirs)))


def paired_seeds(name: str, bouts: object, least: int) -> int:
    """How many seeds make that many bouts."""
    if (count := as_count(name, bouts, least, MAX_BOUTS)) % 2:
        raise InputError(
            f"{name}: must be even, such as {count + 1}: each seed is played from both corners"
        )
    return count // 2


def run_gauntlet(
    session: Session,
    entries: Sequence[Entry],
    opponents: Sequence[Entry],
    rules: Rules,
    seeds: range,
) -> list[Record]:
    """Each entry meets each opponent on the same seeds, from both corners."""
    jobs = [
        make_job(corners, rules, seed)
        for entry in entries
        for opponent in opponents
        for seed in seeds
        for corners in ((entry, opponent), (opponent, entry))
    ]
    rows = np.array([_row(bout, at % 2) for at, bout in enumerate(session.play(jobs))])
    tables = rows.reshape(len(entries), len(opponents), len(seeds), 2, -1)
    return [Record(*np.moveaxis(table, -1, 0)) for table in tables]


def check_played(records: Sequence[Record]) -> None:
    if count := sum(record.unplayed for record in records):
        raise InputError(f"{count} of the bouts could not be played; run again to go on")


def share_of(record: Record) -> Interval:
    return _jackknife(record.share, record.shares_without_each_seed(), least=0)


def gain_of(record: Record, baseline: Record) -> Interval:
    """They played the same seeds, so what the seeds have in common cancels."""
    partial = record.shares_without_each_seed() - baseline.shares_without_each_seed()
    return _jackknife(record.share - baseline.share, partial, least=-100)


def _row(bout: Outcome, seat: int) -> tuple[float, float, float, float]:
    """A score below zero counts as none. Who is stopped while not behind forfeits the points."""
    scores = [bout.fighters[one].score for one in (seat, 1 - seat)]
    ours, theirs = (max(score, 0.0) for score in scores)
    if bout.winner is None:
        return ours, theirs, scores[0] - scores[1], np.nan if bout.is_unplayed else 0.5
    won = bout.winner == seat
    if bout.reason != "points" and (ours <= theirs if won else theirs <= ours):
        stake = max(ours + theirs, 1.0)
        ours, theirs = (stake, 0.0) if won else (0.0, stake)
    return ours, theirs, scores[0] - scores[1], float(won)


def _percent(ours: Floats, theirs: Floats) -> Floats:
    """The mean over opponents, who are the first axis. Where nobody scored, it is a half."""
    both = ours + theirs
    shares = np.divide(ours, both, out=np.full_like(both, 0.5), where=both > 1e-9)
    percent: Floats = 100 * shares.mean(axis=0)
    return percent


def _jackknife(value: float, partial: Floats, least: float) -> Interval:
    """Student's interval, with the standard error that leaving out each seed in turn gives."""
    freedom = len(partial) - 1
    reach = float(stats.t.ppf(0.975, freedom) * np.sqrt(freedom * partial.var()))
    ends = (value, max(value - reach, least), min(value + reach, 100))
    return Interval(*(round(end, 2) + 0.0 for end in ends))
