"""The async client, for code that blocks. Its event loop runs in a thread, and so keeps reading."""

import asyncio
import functools
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from leitai.client.address import DEFAULT_URL, Address
from leitai.client.asynchronous import AsyncClient, StrategySource
from leitai.client.following import Following
from leitai.client.loop import background_loop
from leitai.client.seat import AsyncSeat
from leitai.client.stream import AsyncStream, StreamItem
from leitai_combat.records.events import Event
from leitai_combat.records.replay import Scene
from leitai_combat.world.observation import CornerObservation
from leitai_server.protocol.messages import Ended
from leitai_server.result import Result

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Inner = TypeVar("_Inner")
_Following = TypeVar("_Following", bound=Following)


class _Blocking(Generic[_Inner]):
    def __init__(self, inner: _Inner, loop: asyncio.AbstractEventLoop) -> None:
        self._inner, self._loop = inner, loop

    def _wait(self, work: Awaitable[_T]) -> _T:
        async def run() -> _T:
            return await work

        future = asyncio.run_coroutine_threadsafe(run(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C

    def _iterate(self, items: AsyncIterator[_T]) -> Iterator[_T]:
        async def step() -> _T | None:
            return await anext(items, None)  # on the loop, which then closes an abandoned generator

        while (item := self._wait(step())) is not None:
            yield item


def _blocking(
    method: Callable[Concatenate[_Inner, _P], Awaitable[_T]],
) -> Callable[Concatenate[_Blocking[_Inner], _P], _T]:
    @functools.wraps(method)
    def call(self: _Blocking[_Inner], /, *arguments: Any, **options: Any) -> _T:
        return self._wait(method(self._inner, *arguments, **options))

    return call


def _attribute(name: str) -> Any:
    return property(lambda self: getattr(self._inner, name))


class _Bout(_Blocking[_Following]):
    bout: str = _attribute("bout")
    scene: Scene | None = _attribute("scene")
    ended: Ended | None = _attribute("ended")
    result: Result = _attribute("result")

    def __enter__(self) -> Self:
        self._wait(self._inner.__aenter__())
        return self

    def __exit__(self, *_: object) -> None:
        if not self._loop.is_closed():
            self._wait(self._inner.__aexit__())

    @property
    def events(self) -> list[Event]:
        return list(self._inner.events)


class Stream(_Bout[AsyncStream]):
    """An `AsyncStream` that blocks."""

    def __iter__(self) -> Iterator[StreamItem]:
        return self._iterate(self._inner)


class Seat(_Bout[AsyncSeat]):
    """An `AsyncSeat` that blocks."""

    seat: int = _attribute("seat")
    moves: tuple[str, ...] = _attribute("moves")
    joints: tuple[str, ...] = _attribute("joints")

    request = _blocking(AsyncSeat.request)
    steer = _blocking(AsyncSeat.steer)
    what_if = _blocking(AsyncSeat.what_if)
    weigh = _blocking(AsyncSeat.weigh)
    set_targets = _blocking(AsyncSeat.set_targets)
    fade = _blocking(AsyncSeat.fade)
    send = _blocking(AsyncSeat.send)
    strategy = _blocking(AsyncSeat.strategy)

    def __iter__(self) -> Iterator[CornerObservation]:
        return self._iterate(self._inner)


class Client(_Blocking[AsyncClient]):
    """An `AsyncClient` that blocks."""

    bouts = _blocking(AsyncClient.bouts)
    player = _blocking(AsyncClient.player)
    replays = _blocking(AsyncClient.replays)
    create = _blocking(AsyncClient.create)
    pause = _blocking(AsyncClient.pause)
    resume = _blocking(AsyncClient.resume)
    step = _blocking(AsyncClient.step)
    stop = _blocking(AsyncClient.stop)

    def watch(self, bout: str, *, history: bool = False, tokens: Sequence[str] = ()) -> Stream:
        return Stream(self._inner.watch(bout, history=history, tokens=tokens), self._loop)

    def sit(
        self, bout: str, seat: int, token: str | None = None, strategy: StrategySource | None = None
    ) -> Seat:
        return Seat(self._inner.sit(bout, seat, token, strategy), self._loop)

    def seats(self, strategy: StrategySource | None = None) -> Iterator[Seat]:
        return (Seat(seat, self._loop) for seat in self._iterate(self._inner.seats(strategy)))


@contextmanager
def connect(url: str = DEFAULT_URL, token: str | None = None) -> Iterator[Client]:
    """Connect to the URL that `leitai serve` printed. `token` is the operator's or a player's.

    A server that this user started on this machine, and that made up its token, needs none.
    """
    inner = AsyncClient(Address.parse(url, token))
    with background_loop() as loop:
        client = Client(inner, loop)
        try:
            client.bouts()
            yield client
        finally:
            client._wait(inner.close())
