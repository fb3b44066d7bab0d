"""A bout's result as a tournament reports it."""

from collections.abc import Sequence

from leitai_combat.records.events import Reason
from leitai_server.breakdown import Breakdown
from leitai_server.result import Result, Scorecard


class Outcome(Result, frozen=True):
    key: str = ""
    """A hash of the entries, rules, seed and engine, under which the result is stored."""
    stage: int = 1
    """The round of a Swiss or knockout tournament."""
    replay: str | None = None
    """Its replay's path from the tournament's folder, if one was kept."""
    note: str = ""
    """Why it was not fought to a verdict."""
    breakdowns: tuple[Breakdown, ...] = ()
    """By seat, if it was fought."""
    logs: tuple[str | None, ...] = ()
    """By seat, what a bot printed and how it failed, which is for its author; or else None."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(card.strategy for card in self.fighters)

    @property
    def counts(self) -> bool:
        """A no-contest is neither won, drawn nor lost, nor is a bout that both seats failed."""
        return self.winner is not None or self.reason == "draw"

    @property
    def is_unplayed(self) -> bool:
        """Through no seat's fault, so that nothing may be decided without it."""
        return self.reason == "no_contest"

    @property
    def is_final(self) -> bool:
        """Whether a later run keeps it. What stopped the others may have been mended since."""
        return self.reason not in ("no_contest", "forfeit", "timeout", "failure")

    def points(self, name: str) -> float:
        """One for a win and a half for a draw."""
        if self.winner is None:
            return 0.5 * self.counts
        return float(self.fighters[self.winner].strategy == name)


def unfought(
    names: Sequence[str], seed: int, winner: int | None, reason: Reason, note: str
) -> Outcome:
    cards = tuple(
        Scorecard(
            strategy=name,
            score=0.0,
            thrown=0,
            kicks=0,
            landed=0,
            blocks=0,
            falls=0,
            slips=0,
            fouls=0,
            health=1.0,
            rollouts=0,
            team=seat,
        )
        for seat, name in enumerate(names)
    )
    return Outcome(
        seed=seed,
        seconds=0.0,
        wall_seconds=0.0,
        winner=winner,
        winners=() if winner is None else (winner,),
        reason=reason,
        digest="",
        fighters=cards,
        hits=(),
        note=note,
    )
