"""What waits to be sent to one client. It is bounded, so a slow client costs the rest nothing."""

import asyncio
from collections import deque
from collections.abc import Generator
from typing import Literal, TypeAlias

Slot: TypeAlias = Literal["bouts", "poses", "observation"]
Backlog: TypeAlias = Generator[bytes, None, None]

BEHIND = 64
"""Queued messages past which a client goes without those that it can spare."""


class Outbox:
    """A queue of messages that must all arrive, and slots in which only the latest waits."""

    def __init__(self, capacity: int) -> None:
        self.overflowed = asyncio.Event()
        """Set once a message did not fit. The client has missed it, and must be disconnected."""
        self._capacity = capacity
        self._queue: deque[bytes | Backlog] = deque()
        self._slots: dict[Slot, bytes] = {}
        self._filled = asyncio.Event()

    def put(self, message: bytes | Backlog) -> None:
        """Queue a message, or a backlog whose messages are made only as the client reads."""
        if len(self._queue) >= self._capacity:
            self.overflowed.set()
        elif not self.overflowed.is_set():
            self._queue.append(message)
            self._filled.set()

    def offer(self, message: bytes) -> None:
        """Queue a message unless the client is behind."""
        if len(self._queue) < min(BEHIND, self._capacity // 2):
            self.put(message)

    def show(self, slot: Slot, message: bytes) -> None:
        """Replace the message that waits in a slot."""
        self._slots[slot] = message
        self._filled.set()

    def finish(self, last: bytes) -> None:
        """Queue the last message of a bout's stream, behind whatever of it waits in slots."""
        for slot in ("poses", "observation"):
            if message := self._slots.pop(slot, None):
                self.put(message)
        self.put(last)

    def cut(self) -> None:
        """Drop what is left of a bout's stream."""
        self._slots.pop("poses", None)
        self._slots.pop("observation", None)
        for waiting in self._queue:
            if not isinstance(waiting, bytes):
                waiting.close()

    async def take(self) -> bytes:
        """Wait for what to send next. The queue goes first: no pose overtakes its restart."""
        queue, slots = self._queue, self._slots
        while True:
            if queue and isinstance(head := queue[0], Generator):
                await asyncio.sleep(0)  # a long backlog would otherwise hold the event loop
                if message := next(head, None):
                    return message
                queue.popleft()
            elif queue and isinstance(head := queue.popleft(), bytes):
                return head
            elif slots:
                return slots.pop(next(iter(slots)))
            else:
                self._filled.clear()
                await self._filled.wait()
