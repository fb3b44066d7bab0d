"""One client's websocket, from its greeting to its close."""

import asyncio
import socket
import time
from contextlib import suppress

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from leitai_server.serving import protocol
from leitai_server.serving.broadcast import Broadcast
from leitai_server.serving.limits import Allowance
from leitai_server.serving.lobby import Lobby
from leitai_server.serving.outbox import Outbox
from leitai_server.serving.protocol import RequestError, encode

SEND_BUFFER_BYTES = 32 * 1024
"""The kernel's own choice is megabytes: minutes of stale poses for a slow viewer."""


class Session:
    def __init__(self, connection: ServerConnection, lobby: Lobby, may_create: bool) -> None:
        self._connection = connection
        self._lobby = lobby
        self._may_create = may_create
        self._outbox = Outbox(lobby.limits.queued_messages)
        self._watched: Broadcast | None = None

    async def run(self) -> None:
        transport = self._connection.transport
        with suppress(OSError):  # the client may have gone already
            line = transport.get_extra_info("socket")
            line.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
        offers = self._lobby.offers if self._may_create else ()
        self._outbox.put(encode(protocol.Hello(protocol.VERSION, offers, self._lobby.limits)))
        self._lobby.join(self._outbox)
        try:
            async with asyncio.TaskGroup() as group:
                chores = [group.create_task(chore) for chore in (self._write(), self._evict())]
                await self._read()
                for chore in chores:
                    chore.cancel()
        finally:
            self._lobby.leave(self._outbox)
            self._watch(None)

    async def _read(self) -> None:
        rate = self._lobby.limits.messages_per_second
        allowance = Allowance(rate, time.monotonic())
        with suppress(ConnectionClosed):
            async for data in self._connection:
                try:
                    if not allowance.spend(time.monotonic()):
                        raise RequestError("too_fast", f"the limit is {rate} messages a second")
                    self._answer(protocol.decode_request(data))
                except RequestError as error:
                    self._outbox.put(encode(error.reply))
                await asyncio.sleep(0)  # buffered messages would otherwise hold the event loop

    async def _write(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                for message in await self._outbox.take():
                    await self._connection.send(message)

    async def _evict(self) -> None:
        """A client that has stopped reading would not see a closing handshake either."""
        await self._outbox.overflowed.wait()
        self._connection.transport.abort()

    def _answer(self, request: protocol.Request) -> None:
        match request:
            case protocol.Watch(bout):
                self._watch(self._lobby.find(bout))
            case protocol.Create(seats, seed, seconds):
                if not self._may_create:
                    raise RequestError("forbidden", "this server starts no bouts for its clients")
                broadcast = self._lobby.start([seat.strategy for seat in seats], seed, seconds)
                self._outbox.put(encode(protocol.Created(broadcast.listing.bout)))

    def _watch(self, broadcast: Broadcast | None) -> None:
        if self._watched is not None:
            self._watched.leave(self._outbox)
        self._watched = broadcast
        if broadcast is not None:
            broadcast.join(self._outbox)
