"""What a server allows its clients."""

import msgspec


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    message_bytes: int = 4096
    """A larger message from a client closes its connection."""
    messages_per_second: int = 20
    """For each connection, which may also send this many at once."""
    connections: int = 256
    queued_messages: int = 256
    """A client that falls further behind is disconnected. Poses are never queued."""
    bouts: int = 2
    """Bouts being fought at one time."""
    finished_bouts: int = 8
    """Ended bouts that stay listed when another one starts."""
    round_seconds: int = 300


class Allowance:
    """A token bucket that holds one second's worth of messages."""

    def __init__(self, per_second: int, now: float) -> None:
        self._per_second = per_second
        self._left = float(per_second)
        self._time = now

    def spend(self, now: float) -> bool:
        """Take one token, if there is one at the time `now`, in seconds."""
        self._left = min(self._per_second, self._left + (now - self._time) * self._per_second)
        self._time = now
        if self._left < 1:
            return False
        self._left -= 1
        return True
