"""What is asked of a bout, and what comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from leitai_agents.strategy.schema import Strategy
from leitai_combat.rules import Rules, load_rules
from leitai_server.protocol.common import Mode
from leitai_server.protocol.messages import Ending
from leitai_server.result import Result
from leitai_server.workers.strategies import CheckedStrategy


@dataclass(frozen=True)
class SeatPlan:
    strategy: Strategy | CheckedStrategy | str = "balanced"
    """A string is a built-in name. A client may replace it while the bout is waiting."""
    remote: bool = False
    """Whether the bout waits for a client to take the seat. A seat with a `player` always does."""
    player: str | None = None
    """Keeps the seat for the holder of this player's standing token."""
    token: str | None = None
    """By default a random one, unless the seat is kept for a player."""
    name: str | None = None
    """What the fighter is called, whichever strategy its client brings."""
    reserve: float | None = None
    """In lockstep, the seconds by which the seat's answers may overrun `deadline` in all.

    Once they are spent, it is stopped for a "timeout". With None, a late client's fighter boxes on.
    """


@dataclass(frozen=True)
class BoutPlan:
    seats: Sequence[SeatPlan]
    rules: Rules = field(default_factory=load_rules)
    seed: int = 0
    mode: Mode = "realtime"
    deadline: float = 1.0
    """In lockstep, the seconds for which a tick waits for the remote seats."""
    wait: float = 120.0
    """Seconds for which remote seats may stay empty before they forfeit.

    The bout is given up if that leaves fewer than two sides.
    """
    paused: bool = False
    owner: str | None = None
    """The player who may control it."""
    replay: Path | None = None
    """A file to write in place of one in the server's folder. The server never deletes it."""
    expendable: bool = False
    """Whether its replay may be deleted when the server's folder is full."""
    own_bodies: bool = True
    """Whether a client may bring a body that is not built in, if the rules allow one."""


@dataclass(frozen=True)
class MatchOutcome:
    state: Ending
    result: Result | None = None
    """If the bout is `finished`."""
    reason: str | None = None
    """If it is not."""
    absent: tuple[int, ...] = ()
    """The remote seats that were empty when `wait` ran out. If it is `finished`, they forfeited."""
    timeouts: tuple[int, ...] = ()
    """By seat, the ticks of a finished lockstep bout that were played without its answer."""
