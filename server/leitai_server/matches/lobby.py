"""The bouts on a server, live and saved, and the clients that are told about them."""

import asyncio
import logging
import time
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from leitai_combat.jit.kernels import COMPILING
from leitai_combat.world.scene import TICK
from leitai_server.bout import MIN_SEATS
from leitai_server.limits import Limits
from leitai_server.matches.broadcast import Broadcast
from leitai_server.matches.match import Match
from leitai_server.matches.seat import MatchSeat
from leitai_server.protocol.common import RequestError, encode
from leitai_server.protocol.messages import Bouts, Decision, Ended, Listing, Replays, SeatListing
from leitai_server.protocol.outbox import Outbox
from leitai_server.protocol.tokens import new_bout_id
from leitai_server.replays.archive import Archive
from leitai_server.replays.recording import Recording
from leitai_server.workers.plans import BoutPlan, MatchOutcome
from leitai_server.workers.pool import WorkerPool

RECENT = 8
"""Ended bouts that stay in the list beside the live ones."""

_log = logging.getLogger("leitai.server")


class Lobby:
    """Without an `archive`, only a bout whose plan names a replay is saved."""

    def __init__(self, limits: Limits, archive: Archive | None = None) -> None:
        self.limits, self.pool = limits, WorkerPool(limits.bouts)
        self.matches: dict[str, Match] = {}
        """The live bouts that this server plays."""
        self._archive = archive
        self._live: dict[str, Broadcast] = {}
        self._recent: dict[str, Recording] = {}
        self._added: dict[str, Recording] = {}
        self._clients: set[Outbox] = set()
        self._announcing = self._compiled = self._closed = False

    @property
    def has_clients(self) -> bool:
        return bool(self._clients)

    def start(self, plan: BoutPlan) -> Match:
        """Queue a bout. Await the match's `outcome()`; its `seats` hold their tokens."""
        self.check_seats(len(plan.seats))
        self.check_room(plan.owner, saved=plan.replay is None and not plan.expendable)
        sides = plan.rules.sides(len(plan.seats))
        seats = [MatchSeat(seat, team) for seat, team in zip(plan.seats, sides, strict=True)]
        seconds = plan.rules.rounds * plan.rules.round_seconds
        broadcast = self.open((seat.listing for seat in seats), seconds)
        broadcast.relist(mode=plan.mode, arena=plan.rules.arena, owner=plan.owner)
        bout, replay = broadcast.listing.bout, plan.replay
        if replay is None and self._archive is not None:
            replay = self._archive.path(bout)
        self.matches[bout] = match = Match(plan, seats, broadcast, replay)
        match.launch(self.pool, self.limits, self._on_begin, self._on_end)
        return match

    def check_seats(self, count: int) -> None:
        if not MIN_SEATS <= count <= (most := self.limits.seats):
            choice = f"from {MIN_SEATS} to {most}" if most > MIN_SEATS else MIN_SEATS
            raise RequestError("invalid", f"seats: a bout here takes {choice}, not {count}")

    def check_room(self, owner: str | None, *, saved: bool = True) -> None:
        """For one more bout, which may be `saved` in the archive for good."""
        limits, matches = self.limits, self.matches.values()
        if self._closed:
            raise RequestError("busy", "the server is closing")
        if sum(match.worker is None and not match.over for match in matches) >= limits.queued_bouts:
            raise RequestError("busy", f"the queue is at its limit of {limits.queued_bouts} bouts")
        if owner and sum(match.plan.owner == owner for match in matches) >= limits.player_bouts:
            raise RequestError("busy", f"a player has at most {limits.player_bouts} live bouts")
        if saved and self._archive is not None:
            self._archive.check_room(owner)

    def add_replay(self, path: Path) -> str:
        """List a replay from anywhere, and return its id. Only the operator gets its notes."""
        recording = Recording.of_file(path)
        self._added[recording.listing.bout] = recording
        self._remember(recording)
        return recording.listing.bout

    def open(self, seats: Iterable[SeatListing], seconds: float) -> Broadcast:
        """List a live bout, until `end` is called for it."""
        listing = Listing(
            bout=new_bout_id(),
            seats=tuple(seats),
            seconds=seconds,
            created=time.time(),
            state="starting",
        )
        self._live[listing.bout] = broadcast = Broadcast(listing, self._changed)
        self._changed()
        return broadcast

    def end(self, recording: Recording) -> None:
        self._live.pop(recording.listing.bout).close(recording.ended)
        self._remember(recording)

    def find(self, bout: str) -> Broadcast | Recording:
        found = self._live.get(bout) or self._recent.get(bout) or self._added.get(bout)
        if found is None and self._archive is not None:
            found = self._archive.get(bout)
        if found is None:
            raise RequestError("unknown_bout", f"there is no bout {bout[:80]!r}")
        return found

    def find_match(self, bout: str) -> Match:
        if bout not in self.matches:
            why = "is played elsewhere" if self.find(bout).listing.live else "is over"
            raise RequestError("wrong_state", f"the bout {why}")
        return self.matches[bout]

    def replays(self, before: str | None, count: int) -> Replays:
        saved = [*self._added.values(), *(self._archive.recordings if self._archive else ())]
        listings = sorted((one.listing for one in saved), key=_age, reverse=True)
        if before is not None:
            mark = _age(self.find(before).listing)
            listings = [listing for listing in listings if _age(listing) < mark]
        return Replays(tuple(listings[:count]), len(listings) > count)

    def join(self, client: Outbox) -> None:
        self._clients.add(client)
        client.put(self._listings())

    def leave(self, client: Outbox) -> None:
        self._clients.discard(client)

    async def close(self) -> None:
        """Stop every bout and every worker."""
        self._closed, matches = True, list(self.matches.values())
        for match in matches:
            match.stop("the server closed")
        await self.pool.close()
        for match in matches:
            await match.outcome()

    def _on_begin(self, match: Match) -> None:
        if self._archive is not None and match.plan.replay is None:
            crash = MatchOutcome("failed", reason="the server was killed")
            self._archive.begin(_recording(match, crash), match.plan.expendable)

    def _on_end(self, match: Match, outcome: MatchOutcome) -> None:
        del self.matches[match.bout]
        recording = _recording(match, outcome)
        if self._archive is not None and match.plan.replay is None and match.began:
            self._archive.keep(recording, match.plan.expendable)
        self.end(recording)

    def _remember(self, recording: Recording) -> None:
        self._recent[recording.listing.bout] = recording
        for bout in list(self._recent)[:-RECENT]:
            del self._recent[bout]
        self._changed()

    def _changed(self) -> None:
        if not self._announcing:
            self._announcing = True
            asyncio.get_running_loop().call_soon(self._announce)

    def _announce(self) -> None:
        self._announcing, listings = False, self._listings()
        if not self._compiled and any(b.listing.state == "compiling" for b in self._live.values()):
            self._compiled = True
            _log.info(COMPILING)
        for client in self._clients:
            client.show("bouts", listings)

    def _listings(self) -> bytes:
        bouts: list[Broadcast | Recording] = [*self._recent.values(), *self._live.values()]
        return encode(Bouts(tuple(sorted((bout.listing for bout in bouts), key=_age))))


def _age(listing: Listing) -> tuple[float, str]:
    return listing.created, listing.bout


def _recording(match: Match, outcome: MatchOutcome) -> Recording:
    result = outcome.result
    verdict = Decision.of(result, (card.score for card in result.fighters)) if result else None
    ended = Ended(bout=match.bout, state=outcome.state, reason=outcome.reason, result=result)
    seats = tuple(replace(seat.listing, taken=False) for seat in match.seats)
    played = round(max(match.tick, 0) * TICK, 6) if match.over else None
    return Recording(
        listing=replace(match.broadcast.listing, seats=seats).after(ended, verdict, played),
        ended=ended,
        path=match.replay if match.tick >= 0 else None,
        locks=tuple(seat.lock(match.plan.owner, match.over) for seat in match.seats),
    )
