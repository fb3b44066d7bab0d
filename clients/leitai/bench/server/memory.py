"""Whether a server's memory stays flat through many bouts and many bad messages."""

import asyncio
import random
from collections.abc import Iterator

import msgpack
from websockets.asyncio.client import connect

from leitai.bench.figure import Figure
from leitai.bench.server.process import ServerProcess
from leitai.client import AsyncClient, connect_async
from leitai.client.address import Address
from leitai_agents.strategy.schema import load_strategy

BOUTS, BAD_MESSAGES = 500, 10_000
WARM_UP = 0.1
"""This share more of both comes first, and fills the caches."""
AT_ONCE = 2
PER_CONNECTION = 80
"""Fewer than the rate limit, so that each bad message is decoded rather than dropped."""


async def measure_memory(process: ServerProcess, seed: int) -> list[Figure]:
    rng, sizes = random.Random(seed), []
    async with connect_async(process.url) as server:
        for share in (WARM_UP, 1):
            players = (_play(server, round(share * BOUTS / AT_ONCE)) for _ in range(AT_ONCE))
            malformed = _send_bad_messages(process.url, round(share * BAD_MESSAGES), rng)
            errors, *finished = await asyncio.gather(malformed, *players)
            sizes.append((process.megabytes(), sum(process.workers().values())))
        answers = await _play(server, 1)
    figures = [
        Figure("short bouts finished", sum(finished), goal=(">=", BOUTS)),
        Figure("malformed messages that got their error", errors, goal=(">=", BAD_MESSAGES)),
        Figure("bouts finished after that", answers, goal=(">=", 1)),
    ]
    for whose, (before, after) in zip(
        ("server's", "workers'"), zip(*sizes, strict=True), strict=True
    ):
        figures.append(Figure(f"{whose} memory before", before, "MB"))
        growth = 100 * (after / before - 1)
        figures.append(Figure(f"growth of the {whose}", growth, "%", goal=("<", 5)))
    return figures


async def _play(server: AsyncClient, count: int) -> int:
    """Bouts with a seated client, one in ten with an upload. Return how many finished."""
    finished, own = 0, load_strategy("scripted").changed(name="uploaded")
    for number in range(count):
        red = "scripted" if number % 10 else own
        ticket = await server.create(red, "guard", remote=[0], seconds=0.2, mode="lockstep")
        async with server.sit(ticket.bout, 0, ticket.tokens[0]) as seat:
            async for _ in seat:
                await seat.request("jab")
        finished += seat.ended is not None and seat.ended.state == "finished"
    return finished


async def _send_bad_messages(url: str, count: int, rng: random.Random) -> int:
    """Return how many of `count` bad messages were called malformed."""
    errors, bad = 0, _bad_messages(rng)
    for sent in range(0, count, PER_CONNECTION):
        async with connect(Address.parse(url).socket, proxy=None) as socket:
            for _ in range(min(PER_CONNECTION, count - sent)):
                await socket.send(next(bad))
                while (reply := msgpack.unpackb(await socket.recv()))["type"] in ("hello", "bouts"):
                    pass
                errors += reply.get("code") == "malformed"
    return errors


def _bad_messages(rng: random.Random) -> Iterator[bytes | str]:
    sound = msgpack.packb({"type": "create", "seats": [{"strategy": "guard"}] * 2, "seed": 1})
    while True:
        yield rng.randbytes(rng.randrange(1, 3000))
        yield sound[: rng.randrange(len(sound))]
        yield "text" * rng.randrange(100)
        yield b"\x81\xa1x" + b"\x91" * rng.randrange(10, 4000) + b"\xc0"
        yield msgpack.packb({"type": rng.randbytes(8).hex()})
        yield msgpack.packb({"type": "steer", "forward": float("nan"), "left": 0})
        yield msgpack.packb({"type": "watch", "bout": "a", rng.randbytes(8).hex(): 1})
        yield msgpack.packb({"type": "request", "moves": ["jab"] * 2000})
