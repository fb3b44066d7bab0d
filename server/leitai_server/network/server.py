"""The listening socket, and the way from a request to a page or a session."""

import asyncio
import os
import socket
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from http import HTTPStatus
from pathlib import Path

from websockets.asyncio.server import ServerConnection, serve
from websockets.http11 import Request, Response

from leitai_combat.errors import InputError
from leitai_server.limits import Limits
from leitai_server.matches.lobby import Lobby
from leitai_server.network.access import is_foreign, is_loopback
from leitai_server.network.pages import MorePages, Pages, refusal
from leitai_server.network.session import Session
from leitai_server.network.state import ServerState
from leitai_server.network.token_file import share_token
from leitai_server.protocol.tokens import Tokens, new_token
from leitai_server.replays.archive import MEGABYTES, Archive
from leitai_server.workers.pool import PROGRAM

OPEN_SECONDS = 60.0
"""For a request and its whole reply, which may be the viewer's script on a slow connection."""
CLOSE_SECONDS = 1.0
"""For clients to answer when the server closes."""
MAX_UNANSWERED = 512
"""Connections that have not become websockets."""
FOREIGN = (
    "Requests from other sites are refused. To serve through a proxy, give the server a token "
    "(LEITAI_TOKEN), and have the proxy pass the Host header on."
)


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
    """A server that `open_server` has started."""

    def __init__(
        self, listener: socket.socket, state: ServerState, pages: Pages, local: bool
    ) -> None:
        """One that is `local` answers only to the names of this machine's loopback."""
        self.lobby, self.tokens, self._local = state.lobby, state.tokens, local
        self._listener, self._state, self._pages = listener, state, pages
        self._unanswered: dict[ServerConnection, None] = {}
        """Connections that are not websockets, oldest first."""
        self._websockets: dict[ServerConnection, str] = {}
        """Each with the address that it came from, oldest first."""
        host, port = listener.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.address: tuple[str, int] = host, port
        self.url = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        """It holds no token."""

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Serve until the block ends, then end every bout and connection."""
        accept = self._accept

        class Counted(ServerConnection):
            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                accept(self)

        server = await serve(
            self._serve_session,
            sock=self._listener,
            create_connection=Counted,
            process_request=self._route,
            compression=None,
            max_size=self._state.limits.upload_bytes,
            max_queue=2,
            write_limit=4096,
            open_timeout=OPEN_SECONDS,
            ping_interval=None,  # each session keeps its own client alive
            server_header=None,
            backlog=self._state.limits.connections,
        )
        try:
            yield
        finally:
            await self._state.close()
            await asyncio.sleep(0.01)  # in which sessions send `ended`
            server.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(server.wait_closed(), CLOSE_SECONDS)
            for connection in (*self._unanswered, *self._websockets):
                connection.transport.abort()

    def _accept(self, connection: ServerConnection) -> None:
        """Sockets that never finish a request must not pile up: the oldest makes way."""
        self._unanswered[connection] = None
        connection.connection_lost_waiter.add_done_callback(lambda _: self._forget(connection))
        if len(self._unanswered) > MAX_UNANSWERED:
            oldest = next(iter(self._unanswered))
            self._forget(oldest)
            oldest.transport.abort()

    def _forget(self, connection: ServerConnection) -> None:
        self._unanswered.pop(connection, None)
        self._websockets.pop(connection, None)

    def _make_room(self, address: str) -> bool:
        """When the server is full, the address with the most connections gives up its newest."""
        if len(self._websockets) < self._state.limits.connections:
            return True
        counts = Counter(self._websockets.values())
        ((busiest, most),) = counts.most_common(1)
        if most <= counts[address] + 1:
            return False
        newest = next(one for one, at in reversed(self._websockets.items()) if at == busiest)
        self._forget(newest)
        newest.transport.abort()
        return True

    def _route(self, connection: ServerConnection, request: Request) -> Response | None:
        """Return the reply to `request`, or nothing to let it become a websocket."""
        path = request.path.partition("?")[0]
        address = (connection.remote_address or ("",))[0]  # it has none if it has just gone
        if is_foreign(request.headers, loopback_only=self._local):
            response = refusal(HTTPStatus.FORBIDDEN, FOREIGN)
        elif request.method not in ("GET", "HEAD"):
            response = refusal(HTTPStatus.METHOD_NOT_ALLOWED, "Only GET and HEAD are allowed.")
            response.headers["Allow"] = "GET, HEAD"
        elif path != "/ws":
            response = self._pages.get(path)
        elif not self._make_room(address):
            response = refusal(HTTPStatus.SERVICE_UNAVAILABLE, "The server is full.")
        else:
            # Counted from now, as many handshakes can be under way before the first one ends.
            self._unanswered.pop(connection, None)
            self._websockets[connection] = address
            return None
        if request.method == "HEAD":
            response.body = b""
        return response

    async def _serve_session(self, connection: ServerConnection) -> None:
        await Session(connection, self._state).run()


@asynccontextmanager
async def open_server(
    host: str,
    port: int,
    *,
    tokens: Tokens | None = None,
    limits: Limits | None = None,
    replays: Path | None = None,
    replay_megabytes: float = MEGABYTES,
    pages: MorePages | None = None,
    own_bodies: bool = False,
    read_only: bool = False,
    featured: bool = False,
    checker: str = PROGRAM,
) -> AsyncIterator[Server]:
    """Serve within the running event loop, for the length of the block.

    If `tokens` has none for the operator, one is made up. It is left in the server's `tokens`, and
    where this user's Python clients find it. `own_bodies` admits bodies that are not built in to
    the bouts that clients create. If `read_only`, clients can watch and take seats, but only the
    server's `lobby` starts bouts. Bouts are saved in the folder `replays`, if one is given.
    `featured` sends browsers straight to the newest bout. `checker` is the program of the workers
    that check uploads.
    """
    with listen(host, port) as listener, ExitStack() as stack:
        local = tokens is None and is_loopback(listener.getsockname()[0])
        given = tokens or Tokens()
        operator, players = given.operator or new_token(), given.players
        served = Pages(pages)
        archive = None if replays is None else Archive(replays, replay_megabytes, len(players))
        state = ServerState(
            Lobby(limits or Limits(), archive),
            Tokens(operator=operator, players=players),
            own_bodies=own_bodies,
            read_only=read_only,
            featured=featured,
            checker=checker,
        )
        server = Server(listener, state, served, local)
        if given.operator is None:
            stack.enter_context(share_token(*server.address, state.hello.instance, operator))
        async with server.running():
            yield server
