"""A seat in a live bout: whose it is, and who is in it."""

from collections.abc import Sequence
from typing import Protocol

from leitai_agents.agent import MAX_REQUESTS
from leitai_combat.replay import Entrant
from leitai_server.serving.fighters import Fighter, fighter_of
from leitai_server.serving.messages import Access, SeatListing
from leitai_server.serving.plans import SeatPlan
from leitai_server.serving.protocol import Upload
from leitai_server.serving.recording import Lock, fingerprint
from leitai_server.serving.tokens import matches, new_token


class Occupant(Protocol):
    def observe(self, observation: bytes) -> None: ...

    def unseat(self) -> None:
        """Another connection has taken the seat."""


class Seat:
    def __init__(self, plan: SeatPlan, team: int) -> None:
        chosen = plan.strategy
        self.fighter = chosen if isinstance(chosen, Fighter) else fighter_of(chosen)
        self.player, self.remote = plan.player, plan.remote or plan.player is not None
        self.reserve, self._name = plan.reserve, plan.name
        self.token = plan.token or (new_token() if plan.player is None else None)
        self.occupant: Occupant | None = None
        self.ever_taken = False
        self.team, self.out = team, False
        """A fighter who is out has been stopped for good, and the others fight on."""
        self.observation: bytes | None = None
        """The latest, for a client that comes back."""
        self.order_bytes = 0
        self._playable: set[str] = set()
        self.last_strategy: Upload | None = None
        """With its client's edits, once the bout is over."""

    @property
    def name(self) -> str:
        return self._name or self.fighter.profile.name

    @property
    def listing(self) -> SeatListing:
        taken = self.occupant is not None
        return SeatListing(self.name, self.remote, self.player, taken, self.team)

    def admits(self, access: Access, token: str | None) -> bool:
        named = self.player is not None and self.player == access.player
        return named or matches(token, self.token)

    def enter(self, entrant: Entrant) -> None:
        moves, strikers = self.fighter.profile.moves, (None, *entrant.strikers)
        self._playable = {move.name for move in moves if move.striker in strikers}

    def can_play(self, moves: Sequence[str]) -> bool:
        """Whether its fighter is sure to accept a request. If not, only the worker can say."""
        return 0 < len(moves) <= MAX_REQUESTS and self._playable.issuperset(moves)

    def lock(self, owner: str | None, over: bool) -> Lock:
        """A built-in strategy has no secrets, once it is certain that no client directed it."""
        public = over and isinstance(self.fighter.source, str) and not self.ever_taken
        return Lock(public, self.player or owner, self.token and fingerprint(self.token))
