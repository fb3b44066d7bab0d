"""The messages that cross the websocket, each a msgpack map whose `type` names it.

`docs/protocol.md` describes them for the authors of clients. Nothing here does any I/O.
"""

from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta

from leitai_combat.events import Event
from leitai_combat.replay import Pose, Scene
from leitai_server.serving.limits import Limits
from leitai_server.serving.stage import Link

VERSION = 1
MAX_SEED = 2**32 - 1

State: TypeAlias = Literal["starting", "compiling", "running", "finished", "failed", "recorded"]
Code: TypeAlias = Literal[
    "malformed", "too_fast", "unknown_bout", "unknown_strategy", "invalid", "forbidden", "busy"
]

_Name = Annotated[str, Meta(max_length=80)]


class _Request(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag=str.lower):
    pass


class Watch(_Request, frozen=True):
    """Follow this bout instead of the one before."""

    bout: _Name


class SeatRequest(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    strategy: _Name
    """The name of a built-in strategy, never a path."""


class Create(_Request, frozen=True):
    seats: Annotated[tuple[SeatRequest, ...], Meta(min_length=2, max_length=4)]
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)] | None = None
    seconds: Annotated[float, Meta(ge=1)] | None = None
    """The length of a round."""


Request: TypeAlias = Watch | Create


class _Message(msgspec.Struct, frozen=True, tag=str.lower):
    pass


class Offer(msgspec.Struct, frozen=True):
    name: str
    description: str


class Hello(_Message, frozen=True):
    version: int
    strategies: tuple[Offer, ...]
    """What this client may name in `Create`: nothing, if it may not create bouts."""
    limits: Limits


class Listing(msgspec.Struct, frozen=True):
    bout: str
    seats: tuple[str, ...]
    state: State
    reason: str | None = None
    """Why the bout failed."""


class Bouts(_Message, frozen=True):
    """Every bout on the server, oldest first."""

    bouts: tuple[Listing, ...]


class Created(_Message, frozen=True):
    bout: str


class Setup(_Message, frozen=True):
    """Opens a bout's stream. A client forgets whatever it had of that bout."""

    bout: str
    scene: Scene
    stage: tuple[Link, ...]


class Poses(_Message, frozen=True):
    bout: str
    poses: tuple[Pose, ...]


class Events(_Message, frozen=True):
    bout: str
    events: tuple[Event, ...]


class Error(_Message, frozen=True):
    code: Code
    message: str


Message: TypeAlias = Hello | Bouts | Created | Setup | Poses | Events | Error


class RequestError(Exception):
    """A request that is refused. Its sender is told why, and stays connected."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.reply = Error(code, message)


_requests: msgspec.msgpack.Decoder[Request] = msgspec.msgpack.Decoder(Request)


def encode(message: Message | Request) -> bytes:
    return msgspec.msgpack.encode(message)


def decode_request(data: bytes | str) -> Request:
    if isinstance(data, str):
        raise RequestError("malformed", "messages are binary msgpack, not text")
    try:
        return _requests.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise RequestError("malformed", str(error)[:200]) from None
    except RecursionError:
        raise RequestError("malformed", "the message is nested too deeply") from None
