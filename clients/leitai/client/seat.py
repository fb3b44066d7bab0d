"""Directing a fighter on a server."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self

from msgspec.structs import replace

from leitai.client.address import Address
from leitai.client.channel import Channel, DisconnectedError
from leitai.client.following import Following
from leitai_agents.strategy.schema import Strategy
from leitai_agents.terms import Features
from leitai_combat.world.observation import CornerObservation
from leitai_server.corner import Try, parse_tries
from leitai_server.protocol import requests
from leitai_server.protocol.common import RequestError, Upload
from leitai_server.protocol.features import read_features
from leitai_server.protocol.messages import (
    Applied,
    Bodies,
    Message,
    Ok,
    Saved,
    Seated,
    Tried,
    Unseated,
)
from leitai_server.protocol.observation import ObservationReader, SeatObservation
from leitai_server.workers.strategies import open_source


class AsyncSeat(Following):
    """Yields the latest observation, each time that there is a new one, until the bout ends.

    In lockstep, asking for the next one lets the bout go on. Orders are those of a `Corner`. Each
    returns the bout's time when it took effect, or None if the bout was over, the fighter was out
    or the connection was down.
    """

    def __init__(
        self, address: Address, request: requests.Sit, receipts: dict[tuple[str, int], str]
    ) -> None:
        """`receipts` is its client's record of the strategies that it brought, by bout and seat."""
        super().__init__(address, request.bout)
        self.seat, self._receipts = request.seat, receipts
        self.moves: tuple[str, ...] = ()
        self.joints: tuple[str, ...] = ()
        self._request, self._lockstep, self._unseated = request, False, False
        self._observation: SeatObservation | None = None
        self._reader: ObservationReader | None = None
        self._tick = -1
        """Of the last observation that was yielded."""
        self._answered: tuple[Channel | None, int] = (None, -1)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> CornerObservation:
        while True:
            if self._owes_ready():
                self._answered = (self._channel, self._tick)
                await self._try(requests.Ready(self._tick), Ok)
            await self._until(lambda: self._news() or self._owes_ready() or self._unseated)
            if self._unseated:
                raise RequestError("forbidden", f"another connection took seat {self.seat}")
            if self.ended is not None:
                raise StopAsyncIteration
            if observation := self._news():
                if self._reader is None:
                    raise DisconnectedError("the server sent an observation without its bodies")
                self._tick = observation.tick
                return self._reader.read(observation)

    async def request(self, *moves: str) -> float | None:
        """Play these moves in order, ahead of the graph's rules and the planner's choice."""
        return await self._order(requests.Transition(moves))

    async def steer(
        self, forward: float, left: float, crouch: float = 0.0, seconds: float = 0.5
    ) -> float | None:
        """Walk towards the opponent and to the left, in m/s, this many metres low, for a while."""
        order = requests.Steer(forward=forward, left=left, crouch=crouch, seconds=seconds)
        return await self._order(order)

    async def what_if(self, *tries: Try) -> Features | None:
        """Simulate each try from the bout's present state, as `Corner.what_if` does."""
        sent = tuple(requests.Try(move, speeds or None) for move, speeds in parse_tries(tries))
        await self._until(lambda: self._observation or self._unseated)
        reply = await self._try(requests.WhatIf(sent), Tried)
        if isinstance(reply, Tried) and reply.features and self._reader:
            return read_features(reply.features, self._reader.bodies)
        return None

    async def weigh(self, /, **weights: float) -> float | None:
        """Change terms' weights in the objective, as in `seat.weigh(defence=2)`."""
        return await self._order(requests.Weigh(weights))

    async def set_targets(self, angles: Mapping[str, float], seconds: float = 0.5) -> float | None:
        """Drive these joints to these radians for a while."""
        return await self._order(requests.Targets(dict(angles), seconds))

    async def fade(self, node: str, weight: float, seconds: float | None = None) -> float | None:
        """Fade a node of the blend tree. `seconds`, for a full crossing, becomes its new pace."""
        return await self._order(requests.Fade(node, weight, seconds))

    async def send(self, node: str, message: Any) -> float | None:
        """Send plain data, or NumPy arrays, to the controller at a node of the blend tree."""
        return await self._order(requests.Send(node, message))

    async def strategy(self) -> Strategy:
        """The fighter's strategy, with all that `weigh` and `fade` have changed.

        An uploaded one is given only to whoever brought it.
        """
        saved = await self._connection().ask(requests.Save(), Saved)
        return open_source(Upload(saved.name, saved.text, saved.files))

    async def _join(self, channel: Channel) -> None:
        if self._unseated:
            raise RequestError("forbidden", f"another connection took seat {self.seat}")
        try:
            receipt = self._receipts.get((self.bout, self.seat))
            seated = await channel.ask(replace(self._request, receipt=receipt, parts=True), Seated)
        except RequestError as error:
            if error.code != "wrong_state" or self._channel is None:
                raise
            await channel.ask(requests.Watch(self.bout), Ok)  # it ended while we were away
            return
        if seated.receipt is not None:
            self._receipts[self.bout, self.seat] = seated.receipt
        self._request = replace(self._request, strategy=None)
        self._lockstep = seated.mode == "lockstep"
        self.moves, self.joints = tuple(move.name for move in seated.moves), seated.joints

    def _receive(self, message: Message) -> None:
        super()._receive(message)
        if isinstance(message, SeatObservation):
            self._observation = message
        elif isinstance(message, Bodies):
            self._reader = self._reader or ObservationReader(message.bodies)
        self._unseated |= isinstance(message, Unseated)

    def _news(self) -> SeatObservation | None:
        latest = self._observation
        return latest if latest is not None and latest.tick > self._tick else None

    def _owes_ready(self) -> bool:
        """A `ready` may have been lost with its connection, so each new one is sent it again."""
        return self._lockstep and self._tick >= 0 and self._answered != (self._channel, self._tick)

    def _connection(self) -> Channel:
        if self._channel is None:
            raise RuntimeError("use this in a `with` block")
        return self._channel

    async def _order(self, order: requests.Order) -> float | None:
        if self._observation is None:
            await self._until(lambda: self._observation or self._unseated)
        reply = await self._try(order, Applied)
        return reply.time if isinstance(reply, Applied) else None

    async def _try(self, request: requests.Request, kind: type[Ok | Applied | Tried]) -> object:
        with suppress(DisconnectedError):
            try:
                return await self._connection().ask(request, kind)
            except RequestError as error:
                if error.code not in ("wrong_state", "forbidden"):  # the next step will say
                    raise
        return None
