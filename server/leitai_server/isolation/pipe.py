"""What passes between a bout and a bot's process, as msgpack.

The process says `Ready`, and gets `Begin`. It answers each observation with any `Order`s, each of
which gets `Obeyed`, `Tried` or `Refused`, and then with `Done` or `Crashed`.
"""

from typing import Any, Literal, TypeAlias

import msgspec

from leitai_agents.strategy.scripts import Script
from leitai_server.protocol.features import SentFeatures
from leitai_server.protocol.observation import ObservedBody

MAX_ORDER_BYTES = 4096
"""For all the orders of one tick, since the replay logs them."""
MAX_ACCOUNT = 4000
"""Characters of a traceback."""
MAX_REPORT_BYTES = 5 * MAX_ACCOUNT


class _Message(msgspec.Struct, frozen=True, tag=True, array_like=True):
    pass


class Begin(_Message, frozen=True):
    script: Script
    seed: int
    seat: int
    moves: tuple[str, ...]
    bodies: tuple[ObservedBody, ...]


class Obeyed(_Message, frozen=True):
    strategy: tuple[str, dict[str, bytes]] | None = None
    """Its bundle, if it was asked for."""


class Tried(_Message, frozen=True):
    features: SentFeatures


class Refused(_Message, frozen=True):
    reason: str


class Ready(_Message, frozen=True):
    pass


class Order(_Message, frozen=True):
    method: Literal[
        "request", "steer", "weigh", "set_targets", "fade", "send", "strategy", "what_if"
    ]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


class Done(_Message, frozen=True):
    pass


class Crashed(_Message, frozen=True):
    account: str


Answer: TypeAlias = Obeyed | Tried | Refused
Report: TypeAlias = Order | Done | Crashed
