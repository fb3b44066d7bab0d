"""What the referee remembers."""

import msgspec

from leitai_combat.records.events import Verdict


class Card(msgspec.Struct):
    """One fighter's account with the referee."""

    opponent: int
    score: float = 0.0
    health: float = 1.0
    daze: float = 0.0
    falls: int = 0
    round_falls: int = 0
    fouls: int = 0
    down: bool = False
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
    count_ends: float | None = None
    verdict: Verdict | None = None
