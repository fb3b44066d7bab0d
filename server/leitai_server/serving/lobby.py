"""The bouts on a server, and the clients that are told about them."""

import asyncio
import secrets
from collections.abc import Iterable, Sequence

import mujoco

from leitai_agents.strategy import BUILT_IN, load_strategy
from leitai_combat.errors import InputError, unknown
from leitai_combat.replay import Replay
from leitai_combat.rules import load_rules
from leitai_server.bout import SEATS
from leitai_server.serving.broadcast import Broadcast
from leitai_server.serving.limits import Limits
from leitai_server.serving.outbox import Outbox
from leitai_server.serving.protocol import (
    MAX_SEED,
    Bouts,
    Listing,
    Offer,
    RequestError,
    encode,
)
from leitai_server.serving.relay import relay
from leitai_server.serving.stage import describe_stage
from leitai_server.serving.worker import Order


class Lobby:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._strategies = {name: load_strategy(name) for name in BUILT_IN}
        self._rules = load_rules()
        self._broadcasts: dict[str, Broadcast] = {}
        self._clients: set[Outbox] = set()
        self._relays: set[asyncio.Task[None]] = set()

    @property
    def offers(self) -> tuple[Offer, ...]:
        return tuple(Offer(name, known.description) for name, known in self._strategies.items())

    def join(self, client: Outbox) -> None:
        self._clients.add(client)
        client.put(self._listings())

    def leave(self, client: Outbox) -> None:
        self._clients.discard(client)

    def find(self, bout: str) -> Broadcast:
        if bout not in self._broadcasts:
            raise RequestError("unknown_bout", f"there is no bout {bout!r}")
        return self._broadcasts[bout]

    def add(self, seats: Iterable[str]) -> Broadcast:
        """List a new bout. Its id is random, so that no id returns after the server restarts."""
        ended = [bout for bout, broadcast in self._broadcasts.items() if not broadcast.live]
        for bout in ended[: max(0, len(ended) - self.limits.finished_bouts)]:
            del self._broadcasts[bout]
        listing = Listing(secrets.token_hex(4), tuple(seats), "starting")
        self._broadcasts[listing.bout] = broadcast = Broadcast(listing, self._announce)
        self._announce()
        return broadcast

    def add_replay(self, replay: Replay, model: mujoco.MjModel) -> Broadcast:
        broadcast = self.add(seat.strategy for seat in replay.scene.seats)
        try:
            broadcast.load(replay, describe_stage(model))
        except (TypeError, RecursionError):  # the rules are the one field of any type
            raise InputError("the replay is damaged: its rules are not plain data") from None
        return broadcast

    def start(
        self, names: Sequence[str], seed: int | None = None, seconds: float | None = None
    ) -> Broadcast:
        """Start a bout between built-in strategies."""
        order = self._order(names, seed, seconds)
        if sum(broadcast.live for broadcast in self._broadcasts.values()) >= self.limits.bouts:
            raise RequestError("busy", f"the server is at its limit of {self.limits.bouts} bouts")
        broadcast = self.add(names)
        task = asyncio.create_task(relay(order, broadcast))
        self._relays.add(task)
        task.add_done_callback(self._relays.discard)
        return broadcast

    async def wait_idle(self) -> None:
        """Wait until no bout is being fought."""
        while self._relays:
            await asyncio.wait(self._relays)

    async def close(self) -> None:
        for task in self._relays:
            task.cancel()
        await self.wait_idle()

    def _order(self, names: Sequence[str], seed: int | None, seconds: float | None) -> Order:
        if len(names) != SEATS:
            raise RequestError("invalid", f"seats: a bout takes {SEATS}, not {len(names)}")
        for name in names:
            if name not in self._strategies:
                raise RequestError("unknown_strategy", unknown("strategy", name, self._strategies))
        rules = self._rules
        if seconds is not None:
            if seconds > self.limits.round_seconds:
                raise RequestError("invalid", f"seconds: the limit is {self.limits.round_seconds}")
            try:
                rules = rules.changed(round_seconds=seconds)
            except InputError as error:
                raise RequestError("invalid", str(error)) from None
        strategies = tuple(self._strategies[name] for name in names)
        return Order(strategies, rules, secrets.randbelow(MAX_SEED + 1) if seed is None else seed)

    def _announce(self) -> None:
        listings = self._listings()
        for client in self._clients:
            client.put(listings)

    def _listings(self) -> bytes:
        return encode(Bouts(tuple(broadcast.listing for broadcast in self._broadcasts.values())))
