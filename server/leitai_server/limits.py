"""What a server allows its clients."""

from functools import cache

import msgspec

from leitai_combat.rules import Rules, load_rules
from leitai_server.bout import MAX_SEATS

_default_rules = cache(load_rules)


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    upload_bytes: int = 2 * 2**20
    """For a request that can carry strategies. It is also the most that is read in a second."""
    message_bytes: int = 4096
    """For any other request."""
    nesting: int = 8
    """Levels of maps and lists in a request."""
    messages_per_second: int = 100
    """For each connection, which may also send this many at once."""
    order_bytes: int = 32 * 2**20
    """For one seat in one bout, since the replay logs every order."""
    connections: int = 512
    queued_messages: int = 1024
    """A client that falls further behind is disconnected. Poses are never queued."""
    keepalive_seconds: float = 20
    """Between pings, and for the answer to one."""
    bouts: int = 10
    """Bouts being fought at one time, each in a process of its own."""
    queued_bouts: int = 32
    """Bouts that wait for their clients or for a worker."""
    player_bouts: int = 4
    """Live bouts that one player created."""
    seats: int = MAX_SEATS
    """In one bout. Each fighter that plans has a thread of its own."""
    bout_seconds: float = 600
    wall_seconds: float = 3600
    """For which a bout may keep its worker, however it is paused or held up."""
    cpu_seconds: float = 60
    """Of processor time that a bout starts with. Compiling is free."""
    cpu_rate: float = 10
    """The processor seconds that it gains for each fighter and each second that is played."""
    planning_steps: int = 32_000
    """The most that a bout's rules may let a fighter simulate for each second."""
    check_seconds: float = 20
    """To check one upload."""
    capture_seconds: float = 60
    """The same for one that holds motion capture, which is retargeted."""

    def default_rules(self) -> Rules:
        """With their planning cap lowered to `planning_steps`, if that is less."""
        rules = _default_rules()
        steps = min(rules.planning.steps_per_second, self.planning_steps)
        return rules.changed(planning={"steps_per_second": steps})


class Allowance:
    """A token bucket that holds one second's worth of messages."""

    def __init__(self, per_second: int, now: float) -> None:
        self._per_second = per_second
        self._left = float(per_second)
        self._time = now

    def grant(self, tokens: float) -> None:
        self._left = min(self._per_second, self._left + tokens)

    def spend(self, now: float, tokens: int = 1) -> bool:
        """Take `tokens`, if they are there at the time `now`, in seconds."""
        self.grant((now - self._time) * self._per_second)
        self._time = now
        if self._left < tokens:
            return False
        self._left -= tokens
        return True
