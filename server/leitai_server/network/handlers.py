"""One client as the server knows it, and the answer to each of its requests."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from leitai_server.matches.broadcast import Broadcast
from leitai_server.matches.match import Match
from leitai_server.network.outbox import Outbox
from leitai_server.network.state import ServerState
from leitai_server.protocol import messages, requests
from leitai_server.protocol.common import RequestError, Upload, encode
from leitai_server.protocol.observation import SeatObservation
from leitai_server.workers import pipe
from leitai_server.workers.fighters import CheckedStrategy

_NOT_YOURS = "only the client that brought this seat's strategy can do that"


class _Place(NamedTuple):
    match: Match
    seat: int
    receipt: str | None
    sees_plans: bool


class RequestHandler:
    def __init__(self, house: ServerState, outbox: Outbox, on_observe: Callable[[], None]) -> None:
        self._house, self._lobby = house, house.lobby
        self._outbox, self._on_observe = outbox, on_observe
        self._access = house.hello.access
        self._watched: Broadcast | None = None
        self._place: _Place | None = None

    @property
    def in_lockstep(self) -> bool:
        match = self._place and self._place.match
        return bool(match and match.plan.mode == "lockstep" and not match.over)

    async def answer(self, request: requests.Request, size: int) -> None:
        """Reply to a request of `size` bytes, now or when a worker has, or raise `InputError`."""
        match request:
            case requests.Login(token):
                self._access = self._house.identify(token)
                self._reply(request, messages.Welcome(self._access))
            case requests.List(before, count):
                self._reply(request, self._lobby.replays(before, count))
            case requests.Create():
                await self._create(request)
            case requests.Pause() | requests.Resume() | requests.Step() | requests.Stop():
                self._control(request)
            case requests.Watch():
                await self._watch(request)
            case requests.Sit():
                await self._sit(request)
            case requests.Leave():
                self.leave()
                self._reply(request, messages.Ok())
            case requests.Ready():
                self._ready(request)
            case requests.Save():
                await self._save(request)
            case _:
                self._order(request, size)

    def leave(self, keep: _Place | None = None) -> None:
        """End the stream, and give up the seat unless it is `keep`."""
        if self._place is not None and (keep is None or self._place[:2] != keep[:2]):
            self._place.match.vacate(self._place.seat)
        if self._watched is not None:
            self._watched.leave(self._outbox)
        self._watched, self._place = None, keep
        self._outbox.cut()

    def observe(self, observation: bytes) -> None:
        if not self._seated().sees_plans:
            view = msgspec.msgpack.decode(observation, type=SeatObservation)
            observation = encode(replace(view, weights={}, blend={}))
        self._outbox.show("observation", observation)
        self._on_observe()

    def unseat(self) -> None:
        match, seat, *_ = self._seated()
        match.broadcast.demote(self._outbox)
        self._outbox.finish(encode(messages.Unseated(match.bout, seat)))
        self._place = None

    async def _create(self, request: requests.Create) -> None:
        self._require_standing("create bouts")
        self._lobby.check_seats(len(request.seats))
        self._lobby.check_room(self._access.player)
        match = self._lobby.start(await self._house.booker.plan(request, self._access.player))
        self._reply(request, messages.Created(match.bout, tuple(s.token for s in match.seats)))

    def _control(self, request: requests.Control) -> None:
        self._require_standing("control bouts")
        match, player = self._lobby.find_match(request.bout), self._access.player
        if self._access.role != "operator" and match.plan.owner != player:
            raise RequestError("forbidden", "a player controls only the bouts that it created")
        match request:
            case requests.Pause():
                match.pacer.pause()
            case requests.Step(ticks=ticks):
                match.pacer.pause(after_ticks=ticks)
            case requests.Resume():
                match.pacer.resume()
            case requests.Stop():
                match.stop(f"{player or 'the operator'} stopped it")
        self._reply(request, messages.Ok())

    async def _watch(self, request: requests.Watch) -> None:
        found = self._lobby.find(request.bout)
        same = self._place is not None and self._place.match.bout == request.bout
        if isinstance(found, Broadcast):
            self._reply(request, messages.Ok())
            self._turn_to(found, self._place if same else None, request.history)
        else:
            stream = await found.stream(self._access, request.tokens)
            self._reply(request, messages.Ok())
            self.leave(keep=self._place if same else None)
            self._outbox.put(stream)

    async def _sit(self, request: requests.Sit) -> None:
        match, number = self._lobby.find_match(request.bout), request.seat
        if number >= len(match.seats):
            raise RequestError("invalid", f"seat: must be from 0 to {len(match.seats) - 1}")
        if not match.seats[number].admits(self._access, request.token):
            raise RequestError("forbidden", f"seat {number} needs its own token")
        seat, brought = match.seats[number], await self._check_brought(match, request)
        issued = match.sit(number, self, brought, self._access.player)
        held = self._place.receipt if self._place and self._place[:2] == (match, number) else None
        receipt = issued or request.receipt or held
        place = _Place(match, number, receipt, seat.shows_plans(self._access, receipt))
        profile = seat.fighter.profile
        seated = messages.Seated(
            bout=match.bout,
            seat=number,
            mode=match.plan.mode,
            joints=profile.joints,
            moves=profile.moves,
            tree=profile.tree if place.sees_plans else {},
            receipt=issued,
        )
        self._reply(request, seated)
        self._turn_to(match.broadcast, place, request.history)

    async def _check_brought(self, match: Match, request: requests.Sit) -> CheckedStrategy | None:
        """A guest's check takes the turn of its host, behind any other for the same seat."""
        if request.strategy is None:
            return None
        plan = match.plan
        player = plan.owner if self._access.role == "viewer" else self._access.player
        async with match.seats[request.seat].checking:
            match.check_seating(brings_strategy=True)
            booker = self._house.booker
            return await booker.check(request.strategy, plan.rules, plan.own_bodies, player)

    def _turn_to(self, broadcast: Broadcast, place: _Place | None, history: bool) -> None:
        self.leave(keep=place)
        self._watched = broadcast
        broadcast.join(self._outbox, place.seat if place and place.sees_plans else None, history)
        if place is not None and (observation := place.match.seats[place.seat].observation):
            self.observe(observation)

    def _ready(self, request: requests.Ready) -> None:
        match, seat, *_ = self._seated()
        if request.tick > match.tick:
            raise RequestError("invalid", f"tick: the bout has not reached {request.tick}")
        match.pacer.hear(seat, request.tick)
        self._reply(request, messages.Ok())

    def _order(self, order: requests.Order, size: int) -> None:
        """The reply is not awaited, so that all the orders of one tick reach the worker in it."""
        match, number, _, sees_plans = self._seated()
        if not sees_plans and isinstance(order, requests.Weigh | requests.Fade | requests.Send):
            raise RequestError("forbidden", _NOT_YOURS)
        seat, limit = match.seats[number], self._house.limits.order_bytes
        if seat.out:
            raise RequestError("wrong_state", "your fighter is out of the bout")
        if seat.order_bytes + size > limit:
            raise RequestError("invalid", f"a seat's orders are past the limit of {limit} bytes")

        def reply(asked: asyncio.Future[pipe.Answer]) -> None:
            match asked.result():
                case pipe.Obeyed(time):
                    self._reply(order, messages.Applied(time))
                case pipe.Refused(reason):
                    self._reply(order, messages.Error("invalid", reason))

        asked, due = match.ask(pipe.Obey(number, order)), match.order_time
        seat.order_bytes += size
        if (
            isinstance(order, requests.Transition)
            and seat.can_play(order.moves)
            and due is not None
        ):
            self._reply(order, messages.Applied(due))  # it is queued; the worker may be mid-replan
        else:
            asked.add_done_callback(reply)

    async def _save(self, request: requests.Save) -> None:
        match, seat, receipt, _ = self._seated()
        if not match.seats[seat].returns_strategy(self._access, receipt, match.plan.owner):
            raise RequestError("forbidden", _NOT_YOURS)
        saved: Upload | None
        if match.over:
            await match.outcome()
            saved = match.seats[seat].last_strategy
        else:
            answer = await match.ask(pipe.Export((seat,)))
            if isinstance(answer, pipe.Refused):
                raise RequestError("wrong_state", answer.reason)
            saved = answer.strategies[seat] if isinstance(answer, pipe.Exported) else None
        if saved is None or saved.text is None:
            raise RequestError("wrong_state", "the bout ended without handing its strategy back")
        self._reply(request, messages.Saved(saved.name, saved.text, saved.files))

    def _seated(self) -> _Place:
        if self._place is None:
            raise RequestError("forbidden", "only a client in a seat can do that")
        return self._place

    def _require_standing(self, deed: str) -> None:
        if self._access.read_only:
            raise RequestError("forbidden", f"this server lets no client {deed}")
        if self._access.role == "viewer":
            raise RequestError("forbidden", f"log in with a token to {deed}")

    def _reply(self, request: requests.Request, reply: messages.Reply) -> None:
        self._outbox.put(encode(replace(reply, id=request.id)))
