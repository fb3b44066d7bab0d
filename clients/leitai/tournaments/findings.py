"""What a tournament showed, as plain records."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from leitai.tournaments.cycles import Cycle
from leitai.tournaments.punches import Punches
from leitai_server.tournaments.entries.roster import LeftOut, Remark
from leitai_server.tournaments.outcome import Outcome
from leitai_server.tournaments.plan import Format

VERSION = 1


class Standing(msgspec.Struct, frozen=True):
    rank: int
    strategy: str
    rating: float
    low: float
    high: float
    """With `low`, the rating's 95% interval."""
    won: int
    drawn: int
    lost: int
    no_contests: int
    knockouts: int
    """Wins by knockout, technical ones included."""
    forfeits: int
    """Bouts in which its client took no seat."""
    timeouts: int
    """Bouts in which its client ran out of time."""
    falls: int
    fouls: int
    failures: int
    """Bouts lost because its own code, targets or body failed."""
    punches: Punches


@dataclass(frozen=True)
class Findings:
    name: str
    format: Format
    winner: str | None
    """Nobody, if bouts are unplayed, first place is shared or the format names no one."""
    verdict: str
    standings: tuple[Standing, ...]
    payoff: tuple[tuple[float | None, ...], ...] = field(repr=False)
    """The share of the points that each row took from each column, both in standing order."""
    cycles: tuple[Cycle, ...]
    left_out: tuple[LeftOut, ...]
    remarks: tuple[Remark, ...]
    bouts: tuple[Outcome, ...] = field(repr=False)
    played: int = 0
    """How many bouts this run played. The others were in the store."""

    @property
    def unplayed(self) -> int:
        """How many bouts have no result, through no entry's fault."""
        return sum(bout.is_unplayed for bout in self.bouts)

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and dictionaries, as `leitai tournament --json` prints them."""
        plain: dict[str, Any] = msgspec.json.decode(b"".join(self.json_chunks()))
        return plain

    def json_chunks(self) -> Iterator[bytes]:
        """One line for each bout, so that the whole is never in memory."""
        keys = (
            *("name", "format", "winner", "verdict", "unplayed"),
            *("standings", "payoff", "cycles", "left_out", "remarks"),
        )
        head = {"version": VERSION} | {key: getattr(self, key) for key in keys}
        yield msgspec.json.encode(head)[:-1] + b',"bouts":['
        for index, bout in enumerate(self.bouts):
            yield (b",\n" if index else b"\n") + msgspec.json.encode(bout)
        yield b"\n]}\n"
