"""One client as the server knows it, and the answer to each of its requests."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from leitai_server.matches.broadcast import Broadcast
from leitai_server.matches.match import Match
from leitai_server.network.state import ServerState
from leitai_server.protocol import messages, requests
from leitai_server.protocol.common import RequestError, Upload, encode
from leitai_server.protocol.observation import SeatObservation
from leitai_server.protocol.outbox import Outbox
from leitai_server.workers import pipe
from leitai_server.workers.strategies import CheckedStrategy

_NOT_YOURS = "only the client that brought this seat's strategy can do that"


class _TakenSeat(NamedTuple):
    match: Match
    seat: int
    receipt: str | None
    sees_plans: bool
    parts: bool


class RequestHandler:
    def __init__(self, state: ServerState, outbox: Outbox, on_observe: Callable[[], None]) -> None:
        self._state, self._lobby = state, state.lobby
        self._outbox, self._on_observe = outbox, on_observe
        self._access = state.hello.access
        self._watched: Broadcast | None = None
        self._taken: _TakenSeat | None = None
        self._owes_bodies = False

    @property
    def in_lockstep(self) -> bool:
        match = self._taken and self._taken.match
        return bool(match and match.plan.mode == "lockstep" and not match.over)

    async def answer(self, request: requests.Request, size: int) -> None:
        """Reply to a request of `size` bytes, now or when a worker has, or raise `InputError`."""
        match request:
            case requests.Login(token):
                self._access = self._state.tokens.identify(token, self._access.read_only)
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
            case requests.WhatIf():
                await self._what_if(request)
            case _:
                self._order(request, size)

    def leave(self, keep: _TakenSeat | None = None) -> None:
        """End the stream, and give up the seat unless it is `keep`."""
        if self._taken is not None and (keep is None or self._taken[:2] != keep[:2]):
            self._taken.match.vacate(self._taken.seat)
        if self._watched is not None:
            self._watched.leave(self._outbox)
        self._watched, self._taken = None, keep
        self._outbox.cut()

    def observe(self, observation: bytes) -> None:
        taken = self._seated()
        if self._owes_bodies:
            self._owes_bodies = False
            self._outbox.put(taken.match.bodies)
        if not (taken.sees_plans and taken.parts):
            seen = msgspec.msgpack.decode(observation, type=SeatObservation)
            seen = seen if taken.sees_plans else replace(seen, weights={}, blend={})
            observation = encode(seen if taken.parts else replace(seen, parts=()))
        self._outbox.show("observation", observation)
        self._on_observe()

    def unseat(self) -> None:
        match, seat, *_ = self._seated()
        match.broadcast.demote(self._outbox)
        self._outbox.finish(encode(messages.Unseated(match.bout, seat)))
        self._taken = None

    async def _create(self, request: requests.Create) -> None:
        self._require_login("create bouts")
        self._lobby.check_seats(len(request.seats))
        self._lobby.check_room(self._access.player)
        match = self._lobby.start(await self._state.validator.plan(request, self._access.player))
        self._reply(request, messages.Created(match.bout, tuple(s.token for s in match.seats)))

    def _control(self, request: requests.Control) -> None:
        self._require_login("control bouts")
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
        same = self._taken is not None and self._taken.match.bout == request.bout
        if isinstance(found, Broadcast):
            self._reply(request, messages.Ok())
            self._switch_to(found, self._taken if same else None, request.history)
        else:
            stream = await found.stream(self._access, request.tokens)
            self._reply(request, messages.Ok())
            self.leave(keep=self._taken if same else None)
            self._outbox.put(stream)

    async def _sit(self, request: requests.Sit) -> None:
        match, number = self._lobby.find_match(request.bout), request.seat
        if number >= len(match.seats):
            raise RequestError("invalid", f"seat: must be from 0 to {len(match.seats) - 1}")
        if not match.seats[number].admits(self._access, request.token):
            raise RequestError("forbidden", f"seat {number} needs its own token")
        seat, brought = match.seats[number], await self._check_brought(match, request)
        issued = match.sit(number, self, brought, self._access.player)
        held = self._taken.receipt if self._taken and self._taken[:2] == (match, number) else None
        receipt = issued or request.receipt or held
        sees_plans = seat.shows_plans(self._access, receipt)
        taken = _TakenSeat(
            match=match, seat=number, receipt=receipt, sees_plans=sees_plans, parts=request.parts
        )
        self._owes_bodies = request.parts
        profile = seat.strategy.profile
        seated = messages.Seated(
            bout=match.bout,
            seat=number,
            mode=match.plan.mode,
            joints=profile.joints,
            moves=profile.moves,
            tree=profile.tree if sees_plans else {},
            receipt=issued,
        )
        self._reply(request, seated)
        self._switch_to(match.broadcast, taken, request.history)

    async def _check_brought(self, match: Match, request: requests.Sit) -> CheckedStrategy | None:
        """A viewer's check takes the turn of the bout's owner, behind any other for the seat."""
        if request.strategy is None:
            return None
        plan = match.plan
        player = plan.owner if self._access.role == "viewer" else self._access.player
        async with match.seats[request.seat].checking:
            match.check_seating(brings_strategy=True)
            validator = self._state.validator
            return await validator.check(request.strategy, plan.rules, plan.own_bodies, player)

    def _switch_to(self, broadcast: Broadcast, taken: _TakenSeat | None, history: bool) -> None:
        self.leave(keep=taken)
        self._watched = broadcast
        broadcast.join(self._outbox, taken.seat if taken and taken.sees_plans else None, history)
        if taken is not None and (observation := taken.match.seats[taken.seat].observation):
            self.observe(observation)

    def _ready(self, request: requests.Ready) -> None:
        match, seat, *_ = self._seated()
        if request.tick > match.tick:
            raise RequestError("invalid", f"tick: the bout has not reached {request.tick}")
        match.pacer.hear(seat, request.tick)
        self._reply(request, messages.Ok())

    def _order(self, order: requests.Order, size: int) -> None:
        """The reply is not awaited, so that all the orders of one tick reach the worker in it."""
        match, number, _, sees_plans, _ = self._seated()
        if not sees_plans and isinstance(order, requests.Weigh | requests.Fade | requests.Send):
            raise RequestError("forbidden", _NOT_YOURS)
        seat, limit = match.seats[number], self._state.limits.order_bytes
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

    async def _what_if(self, request: requests.WhatIf) -> None:
        match, seat, _, sees_plans, _ = self._seated()
        if not sees_plans:  # the answer would show its weights and its moves
            raise RequestError("forbidden", _NOT_YOURS)
        answer = await match.ask(pipe.WhatIf(seat, request.tries))
        if isinstance(answer, pipe.Refused):
            raise RequestError("wrong_state" if match.over else "invalid", answer.reason)
        assert isinstance(answer, pipe.Tried)
        self._reply(request, messages.Tried(answer.features))

    async def _save(self, request: requests.Save) -> None:
        match, seat, receipt, *_ = self._seated()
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
        self._reply(request, messages.Saved(name=saved.name, text=saved.text, files=saved.files))

    def _seated(self) -> _TakenSeat:
        if self._taken is None:
            raise RequestError("forbidden", "only a client in a seat can do that")
        return self._taken

    def _require_login(self, action: str) -> None:
        if self._access.read_only:
            raise RequestError("forbidden", f"this server lets no client {action}")
        if self._access.role == "viewer":
            raise RequestError("forbidden", f"log in with a token to {action}")

    def _reply(self, request: requests.Request, reply: messages.Reply) -> None:
        self._outbox.put(encode(replace(reply, id=request.id)))
