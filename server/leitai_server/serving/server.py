"""The listening socket, and the way from a request to a page or a session."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus

from websockets.asyncio.server import ServerConnection, serve
from websockets.http11 import Request, Response

from leitai_combat.errors import InputError
from leitai_server.serving.access import is_foreign, is_loopback
from leitai_server.serving.lobby import Lobby
from leitai_server.serving.pages import Pages, refusal
from leitai_server.serving.session import Session

OPEN_SECONDS = 60.0
"""For a request and its whole reply, which may be the viewer's script on a slow line."""
CLOSE_SECONDS = 1.0
"""For clients to answer when the server closes."""


def listen(host: str, port: int) -> socket.socket:
    """Take a port, or any free one for port 0."""
    if not 0 <= port <= 65535:
        raise InputError(f"port: must be from 0 to 65535, not {port}")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"host: {host!r} is not an address or a known name") from None
    family, *_, address = min(found, key=lambda choice: choice[0] != socket.AF_INET)
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        why = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(
            f"cannot listen on {host} port {port}: {why}; choose another with --host or --port"
        ) from None


class Server:
    """Serves a lobby's bouts. Off loopback, and if `read_only`, clients can only watch."""

    def __init__(self, listener: socket.socket, lobby: Lobby, *, read_only: bool = False) -> None:
        host, port = listener.getsockname()[:2]
        self._listener = listener
        self._lobby = lobby
        self._pages = Pages()
        self._on_loopback = is_loopback(host)
        self._may_create = self._on_loopback and not read_only
        self._connections: set[ServerConnection] = set()
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Serve until the block ends, then end every bout and connection."""
        server = await serve(
            self._attend,
            sock=self._listener,
            process_request=self._route,
            compression=None,
            max_size=self._lobby.limits.message_bytes,
            write_limit=4096,
            open_timeout=OPEN_SECONDS,
            server_header=None,
        )
        try:
            yield
        finally:
            server.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(server.wait_closed(), CLOSE_SECONDS)
            for connection in list(self._connections):
                connection.transport.abort()
            await self._lobby.close()

    def _route(self, connection: ServerConnection, request: Request) -> Response | None:
        """Return the reply to `request`, or nothing to let it become a websocket."""
        path = request.path.partition("?")[0]
        if is_foreign(request.headers, self._on_loopback):
            response = refusal(HTTPStatus.FORBIDDEN, "Requests from other sites are refused.")
        elif request.method not in ("GET", "HEAD"):
            response = refusal(HTTPStatus.METHOD_NOT_ALLOWED, "Only GET and HEAD are allowed.")
            response.headers["Allow"] = "GET, HEAD"
        elif path != "/ws":
            response = self._pages.get(path)
        elif len(self._connections) >= self._lobby.limits.connections:
            response = refusal(HTTPStatus.SERVICE_UNAVAILABLE, "The server is full.")
        else:
            # Counted from now, as many handshakes can be under way before the first one ends.
            self._connections.add(connection)
            connection.connection_lost_waiter.add_done_callback(
                lambda _: self._connections.discard(connection)
            )
            return None
        if request.method == "HEAD":
            response.body = b""
        return response

    async def _attend(self, connection: ServerConnection) -> None:
        await Session(connection, self._lobby, self._may_create).run()
