"""What the referee remembers."""

import msgspec

from leitai_combat.records.events import Verdict


class Count(msgspec.Struct):
    """The count over one fallen fighter."""

    ends: float
    """The time at which the referee steps in."""
    limp_ticks: int | None = None
    """Until it may try to rise; None if it may not."""
    upright_ticks: int = 0

    @property
    def limp(self) -> bool:
        return self.limp_ticks != 0


class Card(msgspec.Struct):
    """One fighter's account with the referee."""

    opponent: int
    score: float = 0.0
    health: float = 1.0
    stamina: float = 1.0
    daze: float = 0.0
    falls: int = 0
    round_falls: int = 0
    fouls: int = 0
    count: Count | None = None
    """While the fighter is down."""
    stopped: bool = False
    """Out for the rest of the bout."""
    off: bool = False
    """Off the platform, and so out for the rest of the round."""
    rounds_lost: int = 0
    """In which the fighter's whole side left the platform."""
    struck: tuple[float, int] | None = None
    """When, and by whom, this fighter was last hit or made to block."""
    pressure: float = 0.0
    """Metres lately advanced on the opponent."""
    hugging: float = 0.0
    fleeing: float = 0.0
    flailing: float = 0.0
    """Throws lately made beyond the allowed rate."""
    throws: int = 0

    @property
    def out(self) -> bool:
        return self.stopped or self.off


class Tally(msgspec.Struct):
    """All that the referee remembers."""

    cards: list[Card]
    bell: int
    """The step at which the round ends."""
    round: int = 1
    verdict: Verdict | None = None

    @property
    def counting(self) -> bool:
        return any(card.count is not None for card in self.cards)
