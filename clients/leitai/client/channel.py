"""One websocket to a server. It pairs replies with requests, and hands on everything else."""

import asyncio
import itertools
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self, TypeVar, get_args

import msgspec
from msgspec.structs import replace
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.frames import CloseCode

from leitai.client.address import Address
from leitai_combat.errors import InputError
from leitai_combat.files.names import printable
from leitai_combat.records.events import Event
from leitai_combat.records.replay import MAX_ENTRY_BYTES
from leitai_server.network.access import is_loopback
from leitai_server.network.token_file import find_token
from leitai_server.protocol.common import VERSION, RequestError
from leitai_server.protocol.messages import Error, Hello, Message, Reply, Welcome
from leitai_server.protocol.requests import Login, Request

BACK_OFF_SECONDS = 0.1
"""Before a request that came too fast is sent again."""
RETRY_SECONDS = 0.25
"""Between attempts to connect again."""

ReplyT = TypeVar("ReplyT", bound=Reply)
_messages: msgspec.msgpack.Decoder[Message] = msgspec.msgpack.Decoder(Message)
_TYPES = [kind.__struct_config__.tag for kind in get_args(Message)]
_EVENTS = [kind.__struct_config__.tag for kind in get_args(Event)]


class DisconnectedError(InputError, ConnectionError):
    """There is no Leitai server at a URL, or there no longer is."""


class Channel:
    def __init__(
        self, socket: ClientConnection, hello: Hello, listen: Callable[[Message], None]
    ) -> None:
        self.hello, self.access = hello, hello.access
        self._socket, self._listen = socket, listen
        self._ids = itertools.count()
        self._waiting: dict[int | None, asyncio.Future[Reply]] = {}
        self.reader = asyncio.create_task(self._read())
        """Done once the connection has closed."""

    @classmethod
    async def open(
        cls, address: Address, listen: Callable[[Message], None], patience: float = 0.0
    ) -> Self:
        """Connect and log in, trying for `patience` seconds."""
        clock = asyncio.get_running_loop().time
        deadline = clock() + patience
        while True:
            try:
                channel = cls(*await _greet(address), listen)
                break
            except DisconnectedError:
                if clock() >= deadline:
                    raise
                await asyncio.sleep(RETRY_SECONDS)
        try:
            if token := address.token or channel._local_token():
                channel.access = (await channel.ask(Login(token), Welcome)).access
        except BaseException:
            await channel.close()
            raise
        return channel

    @property
    def server_closed(self) -> bool:
        """Whether the server said that it was closing, rather than just being lost."""
        return self._socket.close_code == CloseCode.GOING_AWAY

    async def ask(self, request: Request, kind: type[ReplyT]) -> ReplyT:
        while True:
            reply = await self._exchange(request)
            if isinstance(reply, kind):
                return reply
            if not isinstance(reply, Error):
                raise DisconnectedError("the server's reply does not fit the request")
            if reply.code != "too_fast":
                raise RequestError(reply.code, printable(reply.message))
            await asyncio.sleep(BACK_OFF_SECONDS)

    async def close(self) -> None:
        await self._socket.close()
        await asyncio.wait([self.reader])

    def _local_token(self) -> str | None:
        peer = self._socket.remote_address
        return find_token(peer[0], peer[1], self.hello.instance) if peer else None

    async def _exchange(self, request: Request) -> Reply:
        number, limit = next(self._ids), self.hello.limits.upload_bytes
        try:
            data = msgspec.msgpack.encode(replace(request, id=number), enc_hook=_listed)
        except (TypeError, OverflowError, RecursionError) as error:
            raise RequestError("malformed", f"a request must be plain data: {error}") from None
        if len(data) > limit:
            raise RequestError("invalid", f"{len(data)} bytes are over the limit of {limit}")
        self._waiting[number] = reply = asyncio.Future[Reply]()
        try:
            with suppress(ConnectionClosed):
                await self._socket.send(data)
            either: list[asyncio.Future[Any]] = [reply, self.reader]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self._waiting[number]
        if not reply.done():
            raise self.reader.exception() or DisconnectedError("the connection was lost")
        return reply.result()

    async def _read(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                message = _decode(await self._socket.recv(decode=False))
                if isinstance(message, Reply) and message.id in self._waiting:
                    self._waiting[message.id].set_result(message)
                elif message is not None:
                    self._listen(message)


async def _greet(address: Address) -> tuple[ClientConnection, Hello]:
    try:
        socket = await connect(
            address.socket,
            compression=None,
            max_size=MAX_ENTRY_BYTES,
            close_timeout=1,
            ping_timeout=60,
            proxy=None if is_loopback(address.host) else True,
        )
    except (OSError, WebSocketException) as error:
        raise DisconnectedError(f"{address.socket}: no Leitai server answers: {error}") from None
    try:
        async with asyncio.timeout(30):
            hello = msgspec.msgpack.decode(await socket.recv(decode=False))
        if hello["version"] == VERSION:
            return socket, msgspec.convert(hello, Hello)
        why = f"it speaks protocol {hello['version']}, and this Leitai speaks {VERSION}"
    except (ConnectionClosed, TimeoutError, msgspec.DecodeError, TypeError, KeyError):
        why = "it does not greet as a Leitai server"
    await socket.close()
    raise DisconnectedError(f"{address.socket}: {why}")


def _decode(data: bytes) -> Message | None:
    """A newer server may send types and kinds of event that this client is to ignore."""
    try:
        return _messages.decode(data)
    except msgspec.ValidationError:
        message = msgspec.msgpack.decode(data)
    if message["type"] not in _TYPES:
        return None
    if "events" in message:
        message["events"] = [event for event in message["events"] if event["kind"] in _EVENTS]
    return _messages.decode(msgspec.msgpack.encode(message))


def _listed(value: Any) -> Any:
    """NumPy's arrays and numbers."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"{type(value).__name__} is not")
    return value.tolist()
