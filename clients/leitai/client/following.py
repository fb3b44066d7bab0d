"""What watching and sitting share: a connection of their own to one bout, renewed if it is lost."""

import asyncio
from collections.abc import Callable
from typing import Self

from leitai.client.address import Address
from leitai.client.channel import Channel, DisconnectedError
from leitai_combat.errors import InputError
from leitai_combat.records.events import Event
from leitai_combat.records.replay import Scene
from leitai_server.protocol.messages import Ended, EventBatch, Message, Setup
from leitai_server.result import Result

RECONNECT_SECONDS = 30.0
"""Seconds for which a lost connection is tried again."""


class Following:
    def __init__(self, address: Address, bout: str) -> None:
        self.bout = bout
        self.scene: Scene | None = None
        """Set once the bout has begun."""
        self.events: list[Event] = []
        """All so far."""
        self.ended: Ended | None = None
        self._address = address
        self._events_sent = 0
        self._changed = asyncio.Event()
        self._channel: Channel | None = None
        self._reconnector: asyncio.Task[None] | None = None

    @property
    def result(self) -> Result:
        """How the bout finished. If it did not, the error says why."""
        if self.ended is None or self.ended.result is None:
            why = "it is not over" if self.ended is None else self.ended.reason
            raise InputError(f"bout {self.bout} has no result: {why or 'none was recorded'}")
        return self.ended.result

    async def __aenter__(self) -> Self:
        try:
            await self._connect(patience=0.0)
        except BaseException:
            await self.__aexit__()
            raise
        self._reconnector = asyncio.create_task(self._reconnect())
        self._reconnector.add_done_callback(lambda _: self._changed.set())
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._reconnector is not None:
            self._reconnector.cancel()
            await asyncio.gather(self._reconnector, return_exceptions=True)
        if self._channel is not None:
            await self._channel.close()

    async def _join(self, channel: Channel) -> None:
        """Ask a new connection for the bout's stream."""
        raise NotImplementedError

    def _receive(self, message: Message) -> None:
        match message:
            case Setup(scene=scene):
                self.scene, self._events_sent = scene, 0
            case EventBatch(events=events):  # a new connection is sent them all again
                self.events += events[len(self.events) - self._events_sent :]
                self._events_sent += len(events)
            case Ended():
                self.ended = message
        self._changed.set()

    async def _until(self, condition: Callable[[], object]) -> None:
        """Wait for `condition`, or for the end of the bout."""
        if self._reconnector is None:
            raise RuntimeError("use this in a `with` block")
        while not condition() and self.ended is None:
            if self._reconnector.done():
                raise self._reconnector.exception() or DisconnectedError("the connection is closed")
            self._changed.clear()
            await self._changed.wait()

    async def _connect(self, patience: float) -> None:
        channel = await Channel.open(self._address, self._receive, patience)
        try:
            await self._join(channel)
        except BaseException:
            await channel.close()
            raise
        self._channel = channel
        self._changed.set()

    async def _reconnect(self) -> None:
        while self._channel is not None:
            await asyncio.shield(self._channel.reader)
            if self.ended is not None:
                return
            await self._connect(RECONNECT_SECONDS)
