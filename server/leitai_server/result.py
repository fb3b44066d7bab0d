"""How a bout ended."""

from typing import Any

import msgspec

from leitai_combat.records.events import Hit, Reason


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
