"""A seat in a live bout: whose it is, and who is in it."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from leitai_agents.agent import MAX_REQUESTS
from leitai_combat.records.replay import Entrant
from leitai_server.protocol.common import Upload
from leitai_server.protocol.messages import Access, SeatListing
from leitai_server.protocol.tokens import matches, new_token
from leitai_server.replays.recording import Lock, hash_token
from leitai_server.workers.plans import SeatPlan
from leitai_server.workers.strategies import CheckedStrategy, check_own_strategy


class Occupant(Protocol):
    def observe(self, observation: bytes) -> None: ...

    def unseat(self) -> None:
        """Another connection has taken the seat."""


class _Uploader(NamedTuple):
    player: str | None
    receipt: str


class MatchSeat:
    """Its strategy is from the bout's creator, until a client brings another."""

    def __init__(self, plan: SeatPlan, team: int) -> None:
        given = plan.strategy
        self.strategy = given if isinstance(given, CheckedStrategy) else check_own_strategy(given)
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
        self.checking = asyncio.Lock()
        """Held while a strategy that is brought to it is checked."""
        self._uploader: _Uploader | None = None
        self._playable: set[str] = set()
        self.last_strategy: Upload | None = None
        """With its client's edits, once the bout is over."""

    @property
    def name(self) -> str:
        return self._name or self.strategy.profile.name

    @property
    def listing(self) -> SeatListing:
        taken = self.occupant is not None
        return SeatListing(
            strategy=self.name, remote=self.remote, player=self.player, taken=taken, team=self.team
        )

    def admits(self, access: Access, token: str | None) -> bool:
        named = self.player is not None and self.player == access.player
        return named or matches(token, self.token)

    def bring(self, strategy: CheckedStrategy, player: str | None) -> str:
        """Return the receipt. The seat's token proves nothing, as the bout's creator has it too."""
        self.strategy, self._uploader = strategy, _Uploader(player, new_token())
        return self._uploader.receipt

    def shows_plans(self, access: Access, receipt: str | None) -> bool:
        """Whether a client in the seat may see and tune the strategy."""
        if (uploader := self._uploader) is None or matches(receipt, uploader.receipt):
            return True
        return uploader.player is not None and uploader.player == access.player

    def returns_strategy(self, access: Access, receipt: str | None, owner: str | None) -> bool:
        """Whether a client in the seat may have the strategy's files. `owner` created the bout."""
        if self._uploader is not None:
            return self.shows_plans(access, receipt)
        creator = access.role != "viewer" and access.player == owner
        return creator or isinstance(self.strategy.source, str)

    def enter(self, entrant: Entrant) -> None:
        moves, strikers = self.strategy.profile.moves, (None, *entrant.strikers)
        self._playable = {move.name for move in moves if move.striker in strikers}

    def can_play(self, moves: Sequence[str]) -> bool:
        """Whether its fighter is sure to accept a request. If not, only the worker can say."""
        return 0 < len(moves) <= MAX_REQUESTS and self._playable.issuperset(moves)

    def lock(self, owner: str | None, over: bool) -> Lock:
        """A built-in strategy has no secrets, once it is certain that no client directed it."""
        if self._uploader is not None:
            return Lock(player=self._uploader.player, key=hash_token(self._uploader.receipt))
        public = over and isinstance(self.strategy.source, str) and not self.ever_taken
        return Lock(public, self.player or owner, self.token and hash_token(self.token))
