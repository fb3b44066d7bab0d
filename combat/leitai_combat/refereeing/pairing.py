"""Who is up against whom, in a bout of three or four."""

import math

from leitai_combat.refereeing.cards import Card
from leitai_combat.world.arena import Arena

# Each counts as this many metres of distance.
_PRESENT = -0.25  # the opponent of the moment
_PROVOKED = -0.35  # one who has just struck us
_BUSY = 0.45  # one who is up against somebody else
_GRUDGE_SECONDS = 1.0


def pair_off(arena: Arena, cards: list[Card]) -> None:
    """Give each fighter the nearest opponent, with a leaning that keeps pairs together."""
    for seat, card in enumerate(cards):
        lately = card.struck and arena.time - card.struck[0] < _GRUDGE_SECONDS and card.struck
        costs = {
            other: math.dist(arena.qpos[seat][:2], arena.qpos[other][:2])
            + _PRESENT * (other == card.opponent)
            + _PROVOKED * bool(lately and lately[1] == other)
            + _BUSY * (theirs.opponent != seat)
            for other, theirs in enumerate(cards)
            if arena.teams[other] != arena.teams[seat] and not theirs.out
        }
        card.opponent = min(costs, key=costs.__getitem__, default=card.opponent)


def first_opponent(teams: tuple[int, ...], seat: int) -> int:
    """The seat at the other end of the list if it is on another side; else the first that is."""
    order = (len(teams) - 1 - seat, *range(len(teams)))
    return next(other for other in order if teams[other] != teams[seat])
