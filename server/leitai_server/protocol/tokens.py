"""The tokens by which a server knows its operator, its players and the owners of seats."""

import secrets
import time
from collections import Counter
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from leitai_combat.errors import InputError
from leitai_combat.files.names import check_name
from leitai_combat.files.settings import Settings, convert, read_table
from leitai_server.protocol.common import RequestError
from leitai_server.protocol.messages import Access

VERSION = 1
MIN_LENGTH, MAX_LENGTH = 16, 256


def new_token() -> str:
    return secrets.token_urlsafe(18)


def new_bout_id() -> str:
    """It sorts by time in a folder, and does not return after a restart."""
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(4)}"


def matches(given: str | None, token: str | None) -> bool:
    """Compare in constant time. Spaces that came along with a pasted token do not count."""
    if given is None or token is None:
        return False
    return secrets.compare_digest(given.strip().encode(), token.strip().encode())


class Tokens(Settings, frozen=True):
    """Standing tokens. Whoever has none of them is a viewer."""

    operator: str | None = None
    players: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)
    """Each player's token, by the player's name."""
    version: Annotated[int, Meta(ge=1)] = VERSION

    def __post_init__(self) -> None:
        for name in self.players:
            check_name(name, "players")
        named = {f"players.{name}": token.strip() for name, token in self.players.items()}
        if self.operator is not None:
            named["operator"] = self.operator.strip()
        holders = Counter(named.values())
        for field, token in named.items():
            if not MIN_LENGTH <= len(token) <= MAX_LENGTH:
                raise InputError(f"{field}: a token has {MIN_LENGTH} to {MAX_LENGTH} characters")
            if holders[token] > 1:
                raise InputError(f"{field}: has the same token as someone else")

    def identify(self, token: str, read_only: bool) -> Access:
        if matches(token, self.operator):
            return Access("operator", read_only=read_only)
        for name, own in self.players.items():
            if matches(token, own):
                return Access("player", name, read_only)
        raise RequestError("forbidden", "that is not the token of the operator or of a player")


def load_tokens(path: Path) -> Tokens:
    table = read_table(path)
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise InputError(f"{path}: version: tokens format {version} needs a newer Leitai")
    tokens = convert(table, Tokens, path)
    if tokens.operator is None and not tokens.players:
        raise InputError(f"{path}: holds no token; give `operator`, or some under [players]")
    return tokens
