"""What a client may send, and the decoding that stands between its bytes and the server."""

import math
from typing import Annotated, Any, TypeAlias

import msgspec
from msgspec import Meta

from leitai_server.bout import MAX_SEATS, MIN_SEATS
from leitai_server.corner import MAX_TRIES
from leitai_server.limits import Limits
from leitai_server.protocol.common import Mode, Name, RequestError, Upload

MAX_SEED = 2**32 - 1
MAX_WAIT = 24 * 3600

_Id = Annotated[int, Meta(ge=0, le=2**53)]
_Number = Annotated[float, Meta(ge=-1e6, le=1e6)]  # the bounds refuse NaN as well
_Patience = Annotated[float, Meta(gt=0, le=600)]

# A large request holds nothing of unbounded shape, so it is cheap to decode whatever is in it.
_FEW, _MANY = Meta(max_length=32), Meta(max_length=256)
_Value: TypeAlias = bool | int | _Number | Name
_Table: TypeAlias = Annotated[dict[Name, _Value], _FEW]
_Section: TypeAlias = Annotated[dict[Name, _Value | _Table], _FEW]
_Rules: TypeAlias = Annotated[dict[Name, _Value | _Section], _FEW]


class _Request(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    forbid_unknown_fields=True,
    omit_defaults=True,
    tag=str.lower,
):
    id: _Id | None = None
    """Repeated in the reply."""


class Login(_Request, frozen=True):
    token: Name


class List(_Request, frozen=True):
    before: Name | None = None
    count: Annotated[int, Meta(ge=1, le=200)] = 50


class SeatRequest(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    strategy: Name | Upload = "balanced"
    """A name is that of a built-in strategy, never a path."""
    remote: bool = False
    player: Name | None = None
    name: Name | None = None
    """What the fighter is called, in place of its strategy's name."""


class Create(_Request, frozen=True):
    seats: Annotated[tuple[SeatRequest, ...], Meta(min_length=MIN_SEATS, max_length=MAX_SEATS)]
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)] | None = None
    seconds: _Number | None = None
    rules: _Rules = {}
    mode: Mode = "realtime"
    deadline: _Patience = 1.0
    wait: Annotated[float, Meta(gt=0, le=MAX_WAIT)] = 120.0
    paused: bool = False


class Pause(_Request, frozen=True):
    bout: Name


class Resume(_Request, frozen=True):
    bout: Name


class Step(_Request, frozen=True):
    bout: Name
    ticks: Annotated[int, Meta(ge=1, le=500)] = 1


class Stop(_Request, frozen=True):
    bout: Name


class Watch(_Request, frozen=True):
    bout: Name
    history: bool = False
    tokens: Annotated[tuple[Name, ...], Meta(max_length=2 * MAX_SEATS)] = ()


class Leave(_Request, frozen=True):
    pass


class Sit(_Request, frozen=True):
    bout: Name
    seat: Annotated[int, Meta(ge=0)]
    token: Name | None = None
    strategy: Name | Upload | None = None
    history: bool = False
    receipt: Name | None = None
    parts: bool = False
    """Whether to send the bodies, and the pose of their every part in each observation."""


class Ready(_Request, frozen=True):
    tick: Annotated[int, Meta(ge=0)]


class Save(_Request, frozen=True):
    pass


class Try(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    move: Name | None = None
    footwork: Annotated[tuple[_Number, ...], Meta(min_length=2, max_length=3)] | None = None


class WhatIf(_Request, frozen=True, tag="what_if"):
    tries: Annotated[tuple[Try, ...], Meta(min_length=1, max_length=MAX_TRIES)]


class Transition(_Request, frozen=True, tag="request"):
    moves: Annotated[tuple[Name, ...], _MANY]


class Steer(_Request, frozen=True):
    forward: _Number
    left: _Number
    crouch: _Number = 0.0
    seconds: _Number = 0.5


class Fade(_Request, frozen=True):
    node: Name
    weight: _Number
    seconds: _Number | None = None


class Weigh(_Request, frozen=True):
    weights: Annotated[dict[Name, _Number], _MANY]


class Targets(_Request, frozen=True):
    angles: Annotated[dict[Name, _Number], _MANY]
    seconds: _Number = 0.5


class Send(_Request, frozen=True):
    node: Name
    message: Any


Control: TypeAlias = Pause | Resume | Step | Stop
Order: TypeAlias = Transition | Steer | Fade | Weigh | Targets | Send
Request: TypeAlias = (
    Login | List | Create | Control | Watch | Leave | Sit | Ready | Save | WhatIf | Order
)


class _Envelope(msgspec.Struct):
    type: Name = ""
    id: _Id | None = None


_requests: msgspec.msgpack.Decoder[Request] = msgspec.msgpack.Decoder(Request)
_envelopes = msgspec.msgpack.Decoder(_Envelope)
_DAMAGE = (msgspec.DecodeError, UnicodeDecodeError, OverflowError, TypeError, ValueError)


def decode_request(data: bytes | str, limits: Limits) -> Request:
    if isinstance(data, str):
        raise RequestError("malformed", "messages are binary msgpack, not text")
    try:
        large = len(data) > limits.message_bytes
        if large and _envelopes.decode(data).type not in ("create", "sit"):
            raise ValueError(f"the message is over the limit of {limits.message_bytes} bytes")
        request = _requests.decode(data)
        if isinstance(request, Send):
            _check_plain(request.message, limits.nesting - 1)
    except _DAMAGE as error:
        raise RequestError("malformed", str(error)[:200]) from None
    except RecursionError:
        why = f"the message is nested deeper than the limit of {limits.nesting} levels"
        raise RequestError("malformed", why) from None
    return request


def id_of(data: bytes | str) -> int | None:
    """The id of a request that was refused, if that much of it can be read."""
    try:
        return None if isinstance(data, str) else _envelopes.decode(data).id
    except (*_DAMAGE, RecursionError):
        return None


def _check_plain(value: Any, levels: int) -> None:
    if isinstance(value, dict | list):
        if levels < 1:
            raise RecursionError
        if isinstance(value, dict) and not all(isinstance(key, str) for key in value):
            raise ValueError("message: the keys of a map must be strings")
        for item in value.values() if isinstance(value, dict) else value:
            _check_plain(item, levels - 1)
    elif not isinstance(value, str | int | float | None):
        raise ValueError("message: holds only maps, lists, strings, numbers, booleans and nil")
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"message: a number must be finite, not {value}")
