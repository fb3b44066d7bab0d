"""One client's websocket, from its greeting to its close."""

import asyncio
import socket
import time
from collections.abc import Coroutine
from contextlib import suppress

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from leitai_combat.errors import InputError
from leitai_server.limits import Allowance
from leitai_server.network.handlers import RequestHandler
from leitai_server.network.state import ServerState
from leitai_server.protocol import requests
from leitai_server.protocol.common import RequestError, encode
from leitai_server.protocol.messages import Error
from leitai_server.protocol.outbox import Outbox

SEND_BUFFER_BYTES = 32 * 1024
"""The kernel's own choice is megabytes: minutes of stale poses for a slow viewer."""
ORDERS_PER_OBSERVATION = 8
HEAVY = (
    requests.Create,
    requests.Sit,
    requests.Watch,
    requests.List,
    requests.Login,
    requests.Save,
)
HEAVY_COST = 5
PROBE_SECONDS = 0.25
"""Between tests of whether a client is still there, while its upload waits or is checked."""
FLOOD_SECONDS = 0.002
"""For which a client that is over its rate goes unread, so that it cannot keep the server busy."""


class Session:
    def __init__(self, connection: ServerConnection, state: ServerState) -> None:
        self._connection, self._state, self._limits = connection, state, state.limits
        self._outbox = Outbox(state.limits.queued_messages)
        self._allowance = allowance = Allowance(state.limits.messages_per_second, time.monotonic())
        self._handler = RequestHandler(
            state, self._outbox, lambda: allowance.grant(ORDERS_PER_OBSERVATION)
        )

    async def run(self) -> None:
        with suppress(OSError):  # the client may have gone already
            sock = self._connection.transport.get_extra_info("socket")
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
            # Plain asyncio leaves this off for our listener, at 40 ms for each tick of lockstep.
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._outbox.put(encode(self._state.hello))
        self._state.lobby.join(self._outbox)
        try:
            async with asyncio.TaskGroup() as group:
                loops = (self._write(), self._evict(), self._keep_alive())
                tasks = [group.create_task(loop) for loop in loops]
                await self._read()
                for task in tasks:
                    task.cancel()
        finally:
            self._state.lobby.leave(self._outbox)
            self._handler.leave()

    async def _read(self) -> None:
        with suppress(ConnectionClosed):
            async for data in self._connection:
                # Even with no delay this yields, or buffered messages would hold the event loop.
                large = len(data) > self._limits.message_bytes
                await asyncio.sleep(len(data) / self._limits.upload_bytes if large else 0)
                try:
                    await self._spend(1)
                    request = requests.decode_request(data, self._limits)
                    if isinstance(request, HEAVY):
                        await self._spend(HEAVY_COST - 1)
                    answering = self._handler.answer(request, len(data))
                    slow = isinstance(request, requests.Create | requests.Sit)
                    await (self._while_connected(answering) if slow else answering)
                except InputError as error:
                    code = error.code if isinstance(error, RequestError) else "invalid"
                    self._outbox.put(encode(Error(code, str(error), id=requests.id_of(data))))

    async def _while_connected(self, work: Coroutine[None, None, None]) -> None:
        """A close may wait unread behind further requests, so it takes a write to notice it."""
        task = asyncio.create_task(work)
        try:
            while not (await asyncio.wait([task], timeout=PROBE_SECONDS))[0]:
                await self._connection.pong()
        finally:
            task.cancel()
        await task

    async def _spend(self, tokens: int) -> None:
        if not self._allowance.spend(time.monotonic(), tokens):
            await asyncio.sleep(FLOOD_SECONDS)
            rate = self._limits.messages_per_second
            raise RequestError("too_fast", f"the limit is {rate} messages a second")

    async def _write(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                await self._connection.send(await self._outbox.take())

    async def _evict(self) -> None:
        """A client that has stopped reading would not see a closing handshake either."""
        await self._outbox.overflowed.wait()
        self._connection.transport.abort()

    async def _keep_alive(self) -> None:
        """A client in lockstep may be stopped in a debugger, so its silence is no fault."""
        seconds = self._limits.keepalive_seconds
        with suppress(ConnectionClosed):
            while True:
                await asyncio.sleep(seconds)
                try:
                    async with asyncio.timeout(seconds):
                        await (await self._connection.ping())
                except TimeoutError:
                    if not self._handler.in_lockstep:
                        self._connection.transport.abort()
