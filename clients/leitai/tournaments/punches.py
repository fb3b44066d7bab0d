"""How an entry fights, over all its bouts."""

from collections.abc import Sequence
from statistics import fmean, median

import msgspec

from leitai_server.result import Result


class Punches(msgspec.Struct, frozen=True):
    """Kicks count as punches. A figure is None if there is nothing to take it from."""

    thrown: int
    landed: int
    accuracy: float | None
    thrown_per_minute: float | None
    landed_per_minute: float | None
    taken_per_minute: float | None
    blocks_per_minute: float | None
    median_speed: float | None
    """Of those that landed, in m/s."""
    mean_impulse: float | None
    """In N·s."""
    head_share: float | None
    """Of those that landed, the share on the head or neck."""


def count_punches(bouts: Sequence[tuple[Result, int]]) -> Punches:
    """Each bout comes with the entry's seat in it."""
    cards = [result.fighters[seat] for result, seat in bouts]
    hits = [hit for result, seat in bouts for hit in result.hits if hit.by == seat]
    taken = sum(hit.on == seat for result, seat in bouts for hit in result.hits)
    thrown = sum(card.thrown + card.kicks for card in cards)
    minutes = sum(result.seconds for result, _ in bouts) / 60
    return Punches(
        thrown=thrown,
        landed=len(hits),
        accuracy=_ratio(len(hits), thrown),
        thrown_per_minute=_ratio(thrown, minutes),
        landed_per_minute=_ratio(len(hits), minutes),
        taken_per_minute=_ratio(taken, minutes),
        blocks_per_minute=_ratio(sum(card.blocks for card in cards), minutes),
        median_speed=round(median(hit.speed for hit in hits), 2) if hits else None,
        mean_impulse=round(fmean(hit.impulse for hit in hits), 2) if hits else None,
        head_share=_ratio(sum(hit.part in ("head", "neck") for hit in hits), len(hits)),
    )


def _ratio(part: float, whole: float) -> float | None:
    return round(part / whole, 3) if whole else None
