"""What all of a server's clients share: its bouts, and the terms on which they may use them."""

import re

import msgspec

from leitai_combat.rules import DEFAULTS
from leitai_combat.world.ground import ARENAS
from leitai_server.matches.lobby import Lobby
from leitai_server.matches.validation import RequestValidator
from leitai_server.protocol.common import VERSION
from leitai_server.protocol.messages import Access, Hello
from leitai_server.protocol.tokens import Tokens, new_token


class ServerState:
    """Every client is a viewer until it gives one of `tokens`."""

    def __init__(
        self,
        lobby: Lobby,
        tokens: Tokens,
        *,
        own_bodies: bool,
        read_only: bool,
        featured: bool,
        checker: str,
    ) -> None:
        self.lobby, self.limits, self.tokens = lobby, lobby.limits, tokens
        self.validator = RequestValidator(lobby.limits, tokens.players, own_bodies, checker)
        self.hello = Hello(
            version=VERSION,
            access=Access(role="viewer", read_only=read_only),
            featured=featured,
            strategies=self.validator.offers,
            demanding=self.validator.demanding,
            rules=msgspec.to_builtins(lobby.limits.default_rules()),
            rule_notes=_rule_notes(),
            limits=lobby.limits,
            arenas=ARENAS,
            instance=new_token(),
        )

    async def close(self) -> None:
        await self.lobby.close()
        await self.validator.close()


def _rule_notes() -> dict[str, str]:
    """The comments that end the lines of the default rules."""
    notes, table = {}, ""
    lines = r"(?m)^(?:\[([\w.]+)\]|(\w+) =)[^#\n]*(?:# (.+))?"
    for heading, key, note in re.findall(lines, DEFAULTS.read_text("utf-8")):
        table = heading or table
        if note:
            notes[".".join(filter(None, (table, key)))] = note
    return notes
