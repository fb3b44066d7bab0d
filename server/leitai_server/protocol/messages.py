"""What a server sends: replies to requests, the list of bouts, and a bout's stream."""

from collections.abc import Iterable
from typing import Any, Literal, Self, TypeAlias

import msgspec
from msgspec.structs import replace

from leitai_agents.shadows.tree import Node
from leitai_combat.records.events import Event, Reason, Verdict
from leitai_combat.records.replay import Command, Inspector, Pose, Scene
from leitai_server.limits import Limits
from leitai_server.protocol.common import Code, Mode
from leitai_server.protocol.features import SentFeatures
from leitai_server.protocol.observation import ObservedBody, SeatObservation
from leitai_server.protocol.scene_tree import SceneLink
from leitai_server.result import Result

Ending: TypeAlias = Literal["finished", "stopped", "failed"]
Phase: TypeAlias = Literal["waiting", "queued", "starting", "compiling", "running", "paused"]
State: TypeAlias = Literal[Phase, Ending]


class Access(msgspec.Struct, frozen=True):
    """Who a client is."""

    role: Literal["viewer", "player", "operator"]
    player: str | None = None
    read_only: bool = False
    """Whether nobody may create or control bouts on this server."""


class Offer(msgspec.Struct, frozen=True):
    name: str
    description: str


class DemandingOffer(Offer, frozen=True):
    steps_per_second: int
    """The least planning cap that admits it."""


class SeatListing(msgspec.Struct, frozen=True, kw_only=True):
    strategy: str
    remote: bool = False
    player: str | None = None
    taken: bool = False
    team: int


class Decision(msgspec.Struct, frozen=True):
    winner: int | None
    reason: Reason
    scores: tuple[float, ...]
    winners: tuple[int, ...]

    @classmethod
    def of(cls, end: Verdict | Result, scores: Iterable[float]) -> Self:
        return cls(winner=end.winner, reason=end.reason, scores=tuple(scores), winners=end.winners)


class Listing(msgspec.Struct, frozen=True, kw_only=True):
    """What anyone may know of a bout."""

    bout: str
    seats: tuple[SeatListing, ...]
    mode: Mode = "realtime"
    arena: str = "ring"
    seconds: float
    played: float | None = None
    """The seconds that it lasted, once it is over."""
    created: float
    owner: str | None = None
    recorded: bool = False
    """Whether it was fought earlier, and is shown while a demo's live bout compiles."""
    state: State
    verdict: Decision | None = None
    reason: str | None = None
    """Why the bout stopped or failed."""

    @property
    def live(self) -> bool:
        return self.state not in ("finished", "stopped", "failed")

    def after(self, ended: "Ended", verdict: Decision | None, played: float | None) -> Self:
        return replace(self, state=ended.state, reason=ended.reason, verdict=verdict, played=played)


class MoveListing(msgspec.Struct, frozen=True):
    name: str
    striker: str | None
    target: str | None


class _Message(msgspec.Struct, frozen=True, tag=str.lower):
    pass


class Hello(_Message, frozen=True):
    version: int
    access: Access
    featured: bool
    """Whether the server is there to show its newest bout, rather than a choice of them."""
    strategies: tuple[Offer, ...]
    demanding: tuple[DemandingOffer, ...]
    rules: dict[str, Any]
    limits: Limits
    arenas: tuple[str, ...]
    rule_notes: dict[str, str]
    """What each rule, or each table of them, means. Keys are dotted, as in "hits.slap"."""
    instance: str
    """Differs each time that a server starts."""


class Bouts(_Message, frozen=True):
    bouts: tuple[Listing, ...]


class Reply(_Message, frozen=True, kw_only=True):
    id: int | None = None


class Ok(Reply, frozen=True):
    pass


class Error(Reply, frozen=True):
    code: Code
    message: str


class Welcome(Reply, frozen=True):
    access: Access


class Replays(Reply, frozen=True):
    replays: tuple[Listing, ...]
    more: bool


class Created(Reply, frozen=True):
    bout: str
    tokens: tuple[str | None, ...]
    """For each seat, unless it is kept for a player."""


class Seated(Reply, frozen=True):
    bout: str
    seat: int
    mode: Mode
    joints: tuple[str, ...]
    moves: tuple[MoveListing, ...]
    tree: dict[str, Node]
    receipt: str | None = None
    """For a client that has just brought a strategy: the proof that it did."""


class Applied(Reply, frozen=True):
    time: float


class Tried(Reply, frozen=True):
    features: SentFeatures | None


class Saved(Reply, frozen=True, tag="strategy"):
    name: str
    text: str
    files: dict[str, bytes]


class _Streamed(_Message, frozen=True):
    bout: str


class Setup(_Streamed, frozen=True):
    """Opens a bout's stream. A client forgets whatever it had of that bout."""

    scene: Scene
    stage: tuple[SceneLink, ...]
    live: bool
    inspect: tuple[int, ...]


class Bodies(_Streamed, frozen=True):
    bodies: tuple[ObservedBody, ...]


class Poses(_Streamed, frozen=True):
    poses: tuple[Pose, ...]


class EventBatch(_Streamed, frozen=True, tag="events"):
    events: tuple[Event, ...]


class Notes(_Streamed, frozen=True):
    notes: tuple[Inspector, ...]


class Commands(_Streamed, frozen=True):
    commands: tuple[Command, ...]


class Unseated(_Streamed, frozen=True):
    seat: int


class Ended(_Streamed, frozen=True):
    state: Ending
    reason: str | None = None
    result: Result | None = None


Streamed: TypeAlias = (
    Setup | Bodies | Poses | EventBatch | Notes | Commands | SeatObservation | Unseated | Ended
)
Message: TypeAlias = (
    Hello
    | Bouts
    | Ok
    | Error
    | Welcome
    | Replays
    | Created
    | Seated
    | Applied
    | Tried
    | Saved
    | Streamed
)
