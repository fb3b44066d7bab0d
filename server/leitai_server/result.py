"""How a bout ended."""

import html
from statistics import median
from typing import Any

import msgspec

from leitai_combat.files.names import printable
from leitai_combat.records.events import Hit, Reason

COLOURS = ("red", "blue", "green", "yellow")
"""Each team's, by a name that terminals and browsers both know."""


class Scorecard(msgspec.Struct, frozen=True):
    """One fighter's totals."""

    strategy: str
    score: float
    thrown: int
    """Punches, judged from hand motion alone."""
    kicks: int
    """Kicks thrown, judged from foot motion alone."""
    landed: int
    """Punches and kicks that scored."""
    blocks: int
    """Blows that this fighter's arms stopped."""
    falls: int
    slips: int
    """Falls that no blow caused."""
    fouls: int
    health: float
    rollouts: int
    team: int


class Result(msgspec.Struct, frozen=True):
    """A finished bout. Fighters are listed by seat."""

    seed: int
    seconds: float
    wall_seconds: float
    winner: int | None
    """The top scorer of the winning side."""
    reason: Reason
    digest: str
    """A hash of the whole trajectory: equal digests mean the very same bout."""
    fighters: tuple[Scorecard, ...]
    hits: tuple[Hit, ...]
    winners: tuple[int, ...]
    """Every seat of the winning side."""

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and dictionaries, as `leitai fight --json` prints them."""
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return plain

    def __repr__(self) -> str:
        scores = ", ".join(f"{card.strategy} {card.score:.2f}" for card in self.fighters)
        return printable(f"<Result: {verdict(self)}; {scores}>")

    def _repr_html_(self) -> str:
        """The scorecard, for Jupyter."""
        head = "".join(
            f'<th style="border-bottom: 3px solid {COLOURS[card.team]}">'
            f"<bdi>{html.escape(card.strategy)}</bdi></th>"
            for card in self.fighters
        )
        rows = "".join(
            f"<tr><th>{label}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
            for label, cells in scorecard_rows(self).items()
        )
        table = f"<table><thead><tr><th></th>{head}</tr></thead><tbody>{rows}</tbody></table>"
        return f"{table}<p><b>{html.escape(verdict(self))}.</b> Seed {self.seed}.</p>"


def scorecard_rows(result: Result) -> dict[str, list[str]]:
    """Each row's label, and its cells by seat."""
    cards = result.fighters
    hits = [[hit for hit in result.hits if hit.by == seat] for seat in range(len(cards))]
    return {
        "score": [f"{card.score:.2f}" for card in cards],
        "landed / thrown": [f"{card.landed} / {card.thrown + card.kicks}" for card in cards],
        "median speed": [f"{median(h.speed for h in own):.1f} m/s" if own else "-" for own in hits],
        "blocks": [str(card.blocks) for card in cards],
        "falls": [str(card.falls) for card in cards],
        "fouls": [str(card.fouls) for card in cards],
        "health": [f"{card.health:.0%}" for card in cards],
    }


def verdict(result: Result) -> str:
    """As in "brawler (blue) wins on points after 30 s"."""
    cards, reason = result.fighters, result.reason.replace("_", " ")
    words = reason.capitalize()
    if result.winner is not None:
        names = " and ".join(cards[seat].strategy for seat in result.winners)
        wins, by = "win" + "s" * (len(result.winners) == 1), "on" if reason == "points" else "by"
        words = f"{names} ({COLOURS[cards[result.winner].team]}) {wins} {by} {reason}"
    return f"{words} after {result.seconds:g} s"
