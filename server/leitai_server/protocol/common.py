"""What requests and messages have in common. Each is a msgpack map whose `type` names it.

`docs/protocol.md` describes them for the authors of clients. None of the three modules does I/O.
"""

from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta

from leitai_agents.strategy.bundles import MAX_FILES
from leitai_combat.errors import InputError

VERSION = 1

Mode: TypeAlias = Literal["realtime", "lockstep"]
Code: TypeAlias = Literal[
    "malformed", "too_fast", "unknown_bout", "invalid", "forbidden", "wrong_state", "busy"
]
Name: TypeAlias = Annotated[str, Meta(max_length=256)]


class Upload(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A strategy file, and the files that it names."""

    name: Name
    text: str | None = None
    """Without it, the strategy is the one of `files` that is called `name`."""
    files: Annotated[dict[Name, bytes], Meta(max_length=MAX_FILES)] = {}


class RequestError(InputError):
    """A request that a server refused. `code` says which kind of fault it had."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code: Code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def encode(message: object) -> bytes:
    return msgspec.msgpack.encode(message)
