"""What passes between the server and a worker, as msgpack.

The server writes jobs, and the worker does them in order. It answers each `Question` once.
"""

from typing import TypeAlias

import msgspec

from leitai_combat.records.replay import Scene
from leitai_combat.rules import Rules
from leitai_server.protocol.common import Upload
from leitai_server.protocol.features import SentFeatures
from leitai_server.protocol.requests import Order, Try
from leitai_server.protocol.scene_tree import SceneLink
from leitai_server.replays.tracks import Item
from leitai_server.result import Result
from leitai_server.workers.strategies import Profile, Source


class _Message(msgspec.Struct, frozen=True, tag=True, array_like=True):
    pass


class Begin(_Message, frozen=True):
    """Set a bout up. `SceneReady` follows, then the `Tick` of its first moment."""

    bout: str
    strategies: tuple[tuple[str, Source], ...]
    """Each after the name that it fights under."""
    rules: Rules
    seed: int
    replay: bytes | None
    observed: tuple[int, ...]
    forfeits: tuple[int, ...] = ()
    """The seats that nobody came to. They are out from the start."""


class Advance(_Message, frozen=True):
    """Play one tick, unless the bout is over."""

    observed: tuple[int, ...]
    """The seats that get an observation."""
    timeouts: tuple[int, ...] = ()
    """The seats whose clients have just missed the deadline."""
    ruled_out: tuple[int, ...] = ()
    """Those of them that lose for it. If one side is left, the bout ends in place of the tick."""


class Check(_Message, frozen=True):
    """Answered by `Checked`."""

    upload: Upload
    rules: Rules


class Obey(_Message, frozen=True):
    """Answered by `Obeyed`."""

    seat: int
    order: Order


class WhatIf(_Message, frozen=True):
    """Answered by `Tried`."""

    seat: int
    tries: tuple[Try, ...]


class Export(_Message, frozen=True):
    """Answered by `Exported`."""

    seats: tuple[int, ...]
    last: bool = False
    """Whether to put the bout away afterwards."""


class Compiling(_Message, frozen=True):
    """A kernel was not in the cache, so the next tick will be long in coming."""


class Failed(_Message, frozen=True):
    reason: str


class SceneReady(_Message, frozen=True):
    scene: Scene
    scene_tree: tuple[SceneLink, ...]
    bodies: bytes
    """As a message."""


class Tick(_Message, frozen=True):
    number: int
    items: list[Item]
    observations: dict[int, bytes]
    """By seat, as messages."""
    result: Result | None
    """With the last tick."""
    outs: tuple[int, ...]
    """The seats that have just been stopped, in a bout that goes on."""


class Checked(_Message, frozen=True):
    profile: Profile
    finished: Upload | None
    """What a bout is to get in place of the upload, if that held motion capture."""


class Obeyed(_Message, frozen=True):
    time: float


class Tried(_Message, frozen=True):
    features: SentFeatures | None


class Exported(_Message, frozen=True):
    strategies: dict[int, Upload]


class Refused(_Message, frozen=True):
    """The answer to a question that had bad input in it."""

    reason: str


Question: TypeAlias = Check | Obey | WhatIf | Export
Answer: TypeAlias = Checked | Obeyed | Tried | Exported | Refused
Job: TypeAlias = Begin | Advance | Question
Report: TypeAlias = Compiling | Failed | SceneReady | Tick | Answer
