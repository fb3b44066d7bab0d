"""Watching a bout."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Self, TypeAlias

from leitai.client.address import Address
from leitai.client.channel import Channel
from leitai.client.following import Following
from leitai_combat.records.events import Event
from leitai_combat.records.replay import Command, Inspector, Pose
from leitai_server.protocol.messages import Commands, Message, Notes, Ok, Poses, Setup
from leitai_server.protocol.requests import Watch

StreamItem: TypeAlias = Pose | Event | Inspector | Command


class AsyncStream(Following):
    """Yields a bout's poses and events until it ends, and any notes and commands that it may see.

    `scene` is set before the first of them. A bout that is over arrives at once, not at its pace.
    """

    def __init__(self, address: Address, bout: str, history: bool, tokens: Sequence[str]) -> None:
        super().__init__(address, bout)
        self._request = Watch(bout, history, tuple(tokens))
        self._unread: deque[StreamItem] = deque()
        self._latest: dict[type, float] = {}
        """The time of the last of each kind."""
        self._had: dict[type, float] = {}
        """The same, when this connection's stream began."""

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> StreamItem:
        await self._until(lambda: self._unread)
        if not self._unread:
            raise StopAsyncIteration
        return self._unread.popleft()

    async def _join(self, channel: Channel) -> None:
        await channel.ask(self._request, Ok)

    def _receive(self, message: Message) -> None:
        known = len(self.events)
        super()._receive(message)
        self._unread += self.events[known:]
        match message:
            case Setup():
                self._had = dict(self._latest)
            case Poses(poses=news) | Notes(notes=news) | Commands(commands=news):
                self._add(news)

    def _add(self, news: Iterable[Pose | Inspector | Command]) -> None:
        for one in news:
            if one.time > self._had.get(type(one), -1.0):
                self._latest[type(one)] = one.time
                self._unread.append(one)
