"""What all of a server's clients share: its bouts, and the terms on which they may use them."""

from leitai_combat.ground import ARENAS
from leitai_server.serving.booking import Booker
from leitai_server.serving.lobby import Lobby
from leitai_server.serving.messages import Access, Hello
from leitai_server.serving.protocol import VERSION
from leitai_server.serving.tokens import Tokens


class House:
    """With no `tokens`, whoever can connect is the operator, unless it is `read_only`."""

    def __init__(
        self, lobby: Lobby, tokens: Tokens | None, *, read_only: bool, featured: bool
    ) -> None:
        self.lobby, self.limits = lobby, lobby.limits
        self.booker = Booker(lobby.limits, {} if tokens is None else tokens.players)
        self._tokens = tokens
        access = Access(
            "operator" if tokens is None and not read_only else "viewer", None, read_only
        )
        self.hello = Hello(VERSION, access, featured, self.booker.offers, lobby.limits, ARENAS)

    def identify(self, token: str) -> Access:
        """A server that asks for no token takes any, so that one client suits every server."""
        access = self.hello.access
        return access if self._tokens is None else self._tokens.identify(token, access.read_only)

    async def close(self) -> None:
        await self.lobby.close()
        await self.booker.close()
