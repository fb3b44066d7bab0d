"""A connection to a server's lobby."""

import asyncio
import os
from collections.abc import AsyncGenerator, AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import TypeAlias

import msgspec

from leitai.client.address import DEFAULT_URL, Address
from leitai.client.channel import Channel, ReplyT
from leitai.client.following import RECONNECT_SECONDS
from leitai.client.seat import AsyncSeat
from leitai.client.stream import AsyncStream
from leitai_agents.strategy.schema import BUILT_IN, Strategy, load_strategy
from leitai_combat.errors import InputError
from leitai_combat.files.settings import fold
from leitai_combat.rules import Rules, load_rules
from leitai_server.bout import MAX_SEATS, MIN_SEATS
from leitai_server.protocol import requests
from leitai_server.protocol.common import Mode, RequestError
from leitai_server.protocol.messages import Bouts, Created, Listing, Message, Ok, Replays
from leitai_server.workers.strategies import Source, as_upload

StrategySource: TypeAlias = Strategy | str | os.PathLike[str]
"""A built-in name, or a strategy or its file, which is uploaded with its graph and body."""


@asynccontextmanager
async def connect_async(
    url: str = DEFAULT_URL, token: str | None = None
) -> AsyncIterator["AsyncClient"]:
    """As `connect`, for `async with`."""
    client = AsyncClient(Address.parse(url, token))
    try:
        await client.bouts()
        yield client
    finally:
        await client.close()


class AsyncClient:
    """A refused request raises `InputError`, whose `code` is the protocol's."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._channel: Channel | None = None
        self._connecting = asyncio.Lock()
        self._bouts: tuple[Listing, ...] = ()
        self._changed = asyncio.Event()
        self._receipts: dict[tuple[str, int], str] = {}

    async def bouts(self) -> tuple[Listing, ...]:
        """The live bouts and the last few that ended, oldest first."""
        await self._ask(requests.Leave(), Ok)  # the list comes before the reply
        return self._bouts

    async def player(self) -> str | None:
        """Whose token it connected with, if a player's."""
        return (await self._connection()).access.player

    async def replays(self, before: str | None = None, count: int = 50) -> tuple[Listing, ...]:
        """Saved bouts, newest first, from the one after `before`."""
        return (await self._ask(requests.List(before, count), Replays)).replays

    async def create(
        self,
        *fighters: StrategySource,
        remote: Collection[int] = (),
        players: Mapping[int, str] | None = None,
        seed: int | None = None,
        seconds: float | None = None,
        rules: Rules | str | os.PathLike[str] | None = None,
        teams: str | None = None,
        arena: str | None = None,
        mode: Mode = "realtime",
        deadline: float = 1.0,
        wait: float = 120.0,
        paused: bool = False,
    ) -> Created:
        """Start a bout of two to four, and return its id (`bout`) and its seats' `tokens`.

        `teams`, such as "2v2" in the order of the seats, and `arena` replace those of the rules.
        It waits up to `wait` seconds for clients to take the `remote` seats and those that are
        kept for `players`. In lockstep, each tick waits up to `deadline` seconds for them.
        """
        players = players or {}
        if not MIN_SEATS <= len(fighters) <= MAX_SEATS:
            most = f"from {MIN_SEATS} to {MAX_SEATS}"
            raise RequestError("invalid", f"a bout takes {most} fighters, not {len(fighters)}")
        for seat in {*remote, *players} - set(range(len(fighters))):
            raise InputError(f"there is no seat {seat!r} in a bout of {len(fighters)}")
        seats = tuple(
            requests.SeatRequest(_source(fighter), seat in remote, players.get(seat))
            for seat, fighter in enumerate(fighters)
        )
        table = {}
        if rules is not None:
            table = msgspec.to_builtins(rules if isinstance(rules, Rules) else load_rules(rules))
        chosen = {"teams": teams, "arena": arena}
        table |= {field: value for field, value in chosen.items() if value is not None}
        request = requests.Create(
            seats=seats,
            seed=seed,
            seconds=seconds,
            rules=table,
            mode=mode,
            deadline=deadline,
            wait=wait,
            paused=paused,
        )
        return await self._ask(request, Created)

    async def pause(self, bout: str) -> None:
        await self._ask(requests.Pause(bout), Ok)

    async def resume(self, bout: str) -> None:
        await self._ask(requests.Resume(bout), Ok)

    async def step(self, bout: str, ticks: int = 1) -> None:
        """Play this many ticks of 20 ms, and stay paused."""
        await self._ask(requests.Step(bout, ticks), Ok)

    async def stop(self, bout: str) -> None:
        await self._ask(requests.Stop(bout), Ok)

    def watch(self, bout: str, *, history: bool = False, tokens: Sequence[str] = ()) -> AsyncStream:
        """For `async with`. `history` starts a live bout from its beginning.

        `tokens` are those of seats whose notes and commands a saved bout is to include.
        """
        receipts = filter(None, (self._receipts.get((bout, seat)) for seat in range(MAX_SEATS)))
        return AsyncStream(self._address, bout, history, (*tokens, *receipts))

    def sit(
        self, bout: str, seat: int, token: str | None = None, strategy: StrategySource | None = None
    ) -> AsyncSeat:
        """For `async with`. `strategy` replaces the seat's own, if the bout is still waiting."""
        source = None if strategy is None else _source(strategy)
        return AsyncSeat(
            self._address,
            requests.Sit(bout=bout, seat=seat, token=token, strategy=source),
            self._receipts,
        )

    async def seats(
        self, strategy: StrategySource | None = None
    ) -> AsyncGenerator[AsyncSeat, None]:
        """Take each seat that is kept for this player, one at a time, until the server closes."""
        source = None if strategy is None else _source(strategy)
        if (player := await self.player()) is None:
            raise RequestError("forbidden", "seats are kept for players: connect with your token")
        tried: set[tuple[str, int]] = set()
        while True:
            self._changed.clear()
            own = {
                (listing.bout, number): listing
                for listing in self._bouts
                for number, seat in enumerate(listing.seats)
                if listing.live and seat.player == player
            }
            tried &= own.keys()
            free = [at for at in own if at not in tried and not own[at].seats[at[1]].taken]
            if not free:
                if not await self._await_news():
                    return
                continue
            tried.add(place := free[0])
            brought = source if own[place].state == "waiting" else None
            request = requests.Sit(bout=place[0], seat=place[1], strategy=brought)
            try:
                async with AsyncSeat(self._address, request, self._receipts) as seat:
                    yield seat
            except RequestError as error:
                if error.code not in ("wrong_state", "unknown_bout"):
                    raise

    async def close(self) -> None:
        if self._channel is not None:
            await self._channel.close()

    async def _await_news(self) -> bool:
        """Return whether the server is still there."""
        if self._channel is not None and self._channel.reader.done():
            if self._channel.server_closed:
                return False
            await self._connection()
        await self._changed.wait()
        return True

    async def _ask(self, request: requests.Request, kind: type[ReplyT]) -> ReplyT:
        return await (await self._connection()).ask(request, kind)

    async def _connection(self) -> Channel:
        async with self._connecting:
            if self._channel is None or self._channel.reader.done():
                patience = (
                    0.0
                    if self._channel is None or self._channel.server_closed
                    else RECONNECT_SECONDS
                )
                self._channel = await Channel.open(self._address, self._receive, patience)
                self._channel.reader.add_done_callback(lambda _: self._changed.set())
            return self._channel

    def _receive(self, message: Message) -> None:
        if isinstance(message, Bouts):
            self._bouts = message.bouts
            self._changed.set()


def _source(fighter: StrategySource) -> Source:
    if isinstance(fighter, str) and fold(fighter) in BUILT_IN:
        return fold(fighter)
    return as_upload(fighter if isinstance(fighter, Strategy) else load_strategy(fighter))
