"""Who meets whom. A format is a function that calls `play` for each stage, and concludes."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from leitai_server.tournaments.entries.roster import Entry, Roster
from leitai_server.tournaments.outcome import Outcome
from leitai_server.tournaments.plan import Format, Plan
from leitai_server.tournaments.sequential import decide

Pairing: TypeAlias = tuple[Entry, Entry]
Play: TypeAlias = Callable[[Sequence[Pairing]], Iterator[Outcome]]
"""Yields each pairing's bouts in turn: seed by seed, from both corners. A format may stop early."""


@dataclass(frozen=True)
class Conclusion:
    """What a format decides, besides the ratings."""

    winner: str | None = None
    verdict: str = ""
    reached: dict[str, int] = field(default_factory=dict)
    """The last stage of each entry in a knockout, which ranks ahead of its rating."""


def round_robin(plan: Plan, roster: Roster, play: Play) -> Conclusion:
    """By the circle method, so that all have fought about as often at any moment."""
    circle = _evened(roster.entries)
    pairings = []
    for _ in circle[1:]:
        pairings += _folded(circle)
        circle.insert(1, circle.pop())
    list(play(_without_byes(pairings)))
    return Conclusion()


def gauntlet(plan: Plan, roster: Roster, play: Play) -> Conclusion:
    list(play([(entry, opponent) for opponent in roster.opponents for entry in roster.entries]))
    return Conclusion()


def swiss(plan: Plan, roster: Roster, play: Play) -> Conclusion:
    """Neighbours in points meet, never twice. A bye is worth as much as winning every bout."""
    field = _evened(roster.entries)
    rounds = plan.swiss.rounds or min(math.ceil(math.log2(len(field))) + 2, len(field) - 1)
    points: Counter[Entry | None] = Counter({None: -1})
    met: set[frozenset[Entry | None]] = set()
    by_name = {entry.name: entry for entry in roster.entries}
    for played in range(rounds):
        pairings = _pair_neighbours(sorted(field, key=lambda entry: -points[entry]), met)
        if pairings is None:
            return Conclusion(verdict=f"Ended after {played} rounds, to avoid rematches.")
        met.update(map(frozenset, pairings))
        for first, second in pairings:
            if first is None or second is None:
                points[first or second] += 4 * len(plan.seeds)
        for outcome in play(_without_byes(pairings)):
            for name in outcome.names:
                points[by_name[name]] += round(2 * outcome.points(name))  # in halves
    return Conclusion()


def knockout(plan: Plan, roster: Roster, play: Play) -> Conclusion:
    """Seeded in the order of entry. Most wins go through, then most score, then the better seed.

    Where no bout of a tie counts, because both entries failed each, neither goes through.
    """
    seeds = [0]
    while len(seeds) < len(roster.entries):  # neighbours meet, and the best seeds meet last
        seeds = [one for seed in seeds for one in (seed, 2 * len(seeds) - 1 - seed)]
    bracket = [dict(enumerate(roster.entries)).get(seed) for seed in seeds]
    reached: Counter[str] = Counter()
    draws: list[_Draw] = []
    while True:
        reached.update(entry.name for entry in bracket if entry)
        if len(bracket) == 1:
            return _conclude_final(bracket[0], draws[0], reached)
        tally = {entry.name: [0.0, 0.0, -seed] for seed, entry in enumerate(roster.entries)}
        draws = list(zip(bracket[::2], bracket[1::2], strict=True))
        idle = {entry.name for pairing in _without_byes(draws) for entry in pairing}
        for outcome in play(_without_byes(draws)):
            for card in outcome.fighters if outcome.counts else ():
                idle.discard(card.strategy)
                tally[card.strategy][0] += outcome.points(card.strategy)
                tally[card.strategy][1] += round(100 * card.score)
        remaining = ([entry for entry in two if entry and entry.name not in idle] for two in draws)
        bracket = [max(two, key=lambda e: tally[e.name]) if two else None for two in remaining]


def compare(plan: Plan, roster: Roster, play: Play) -> Conclusion:
    """The test is consulted after each seed, in their order, so workers cannot sway it."""
    first, second = roster.entries
    outcomes, won, lost = play([(first, second)]), 0.0, 0.0
    for pair in zip(outcomes, outcomes, strict=True):
        won += sum(outcome.points(first.name) for outcome in pair)
        lost += sum(outcome.points(second.name) for outcome in pair)
        if decision := decide(won, lost, plan.compare):
            break
    score = f"{max(won, lost):g} to {min(won, lost):g}"
    risk = f"at an error rate of {100 * plan.compare.error:g}%"
    if decision is None:
        return Conclusion(verdict=f"Undecided at {score}; allow more bouts to go on.")
    if decision == "neither":
        margin = f"{plan.compare.margin:g} rating points"
        return Conclusion(verdict=f"They are within {margin} of each other: {score}, {risk}.")
    winner, loser = (first, second) if decision == "first" else (second, first)
    return Conclusion(winner.name, f"{winner.name} is stronger than {loser.name}: {score}, {risk}.")


FORMATS: dict[Format, Callable[[Plan, Roster, Play], Conclusion]] = {
    "round_robin": round_robin,
    "gauntlet": gauntlet,
    "swiss": swiss,
    "knockout": knockout,
    "compare": compare,
}

_Draw: TypeAlias = tuple[Entry | None, Entry | None]
"""A pairing in which None stands for a bye."""


def _conclude_final(winner: Entry | None, final: _Draw, reached: dict[str, int]) -> Conclusion:
    if winner is None:
        return Conclusion(verdict="No winner: nobody fought the final.", reached=reached)
    loser = final[final[0] is winner]
    how = f"beat {loser.name}" if loser else "had no opponent"
    return Conclusion(winner.name, f"{winner.name} {how} in the final.", reached)


def _evened(entries: Sequence[Entry]) -> list[Entry | None]:
    return [*entries, *[None] * (len(entries) % 2)]


def _folded(entries: Sequence[Entry | None]) -> list[_Draw]:
    """The first with the last, the second with the last but one, and so on."""
    return [(entries[index], entries[-1 - index]) for index in range(len(entries) // 2)]


def _without_byes(draws: Iterable[_Draw]) -> list[Pairing]:
    return [(first, second) for first, second in draws if first and second]


def _pair_neighbours(
    waiting: list[Entry | None], met: set[frozenset[Entry | None]]
) -> list[_Draw] | None:
    """Give each the nearest stranger; two who are left over swap partners with the nearest pair.

    While each has met fewer than half of the others, such a pair exists (as in Dirac's theorem).
    """

    def new(*draws: _Draw) -> bool:
        return met.isdisjoint(map(frozenset, draws))

    draws: list[_Draw] = []
    while waiting:
        first, *waiting = waiting
        second = next((other for other in waiting if new((first, other))), waiting[0])
        waiting.remove(second)
        if new((first, second)):
            draws.append((first, second))
            continue
        swaps = (
            (index, (a, first), (b, second))
            for index in reversed(range(len(draws)))
            for a, b in (draws[index], draws[index][::-1])
        )
        if (swap := next((swap for swap in swaps if new(*swap[1:])), None)) is None:
            return None
        draws[swap[0] : swap[0] + 1] = swap[1:]
    return draws
