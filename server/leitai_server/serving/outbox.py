"""What waits to be sent to one client. It is bounded, so a slow client costs the rest nothing."""

import asyncio
from collections import deque


class Outbox:
    """A queue of messages that must all arrive, and a slot for the latest pose."""

    def __init__(self, capacity: int) -> None:
        self.overflowed = asyncio.Event()
        """Set once a message did not fit. The client has missed it, and must be disconnected."""
        self._capacity = capacity
        self._queue: deque[tuple[bytes, ...]] = deque()
        self._pose: bytes | None = None
        self._filled = asyncio.Event()

    def put(self, *messages: bytes) -> None:
        """Queue `messages`. Together they take one place, as a whole replay must fit."""
        if len(self._queue) >= self._capacity:
            self.overflowed.set()
        elif messages and not self.overflowed.is_set():
            self._queue.append(messages)
            self._filled.set()

    def show(self, pose: bytes | None) -> None:
        """Replace the pose that is waiting."""
        self._pose = pose
        self._filled.set()

    async def take(self) -> tuple[bytes, ...]:
        """Wait for what to send next. The queue goes first: no pose overtakes its restart."""
        while not self._queue:
            if self._pose is not None:
                pose, self._pose = self._pose, None
                return (pose,)
            self._filled.clear()
            await self._filled.wait()
        return self._queue.popleft()
