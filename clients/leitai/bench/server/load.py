"""Ten bouts at once, each with a client that gives orders; and one bout's worker killed."""

import asyncio
import gc
import os
import random
import signal
import time
from collections.abc import Awaitable
from contextlib import AsyncExitStack
from typing import TypeAlias

import numpy as np

from leitai.bench.figure import Figure
from leitai.bench.server.process import ServerProcess
from leitai.client import AsyncClient, AsyncSeat, connect_async
from leitai_server.protocol.messages import Ended

BOUTS = 10
REQUESTS_PER_SECOND = 5
"""From each client, at random moments."""
STEERING = 0.2
"""The share of requests that a `steer` follows. Unlike a request, it is answered by the worker."""

_Delays: TypeAlias = dict[str, list[float]]


async def measure_load(url: str, seconds: float, seed: int) -> list[Figure]:
    async with connect_async(url) as server:
        await _play(server, 1.0, seed)  # so that every worker has started, and loaded its kernels
        gc.collect()
        gc.freeze()  # this process's own pauses are not the server's
        paces, delays = await _play(server, seconds, seed)
    median, slow = np.percentile(delays["request"], [50, 99]) * 1000
    pace, steering = min(paces), float(np.percentile(delays["steer"], 99)) * 1000
    return [
        Figure(f"pace of the slowest of {BOUTS} bouts", pace, "x real time", goal=(">=", 0.99)),
        Figure("transition requests", len(delays["request"])),
        Figure("from a request to its reply, median", float(median), "ms"),
        Figure("from a request to its reply, 99th percentile", float(slow), "ms", goal=("<=", 20)),
        Figure("from a steer to the worker's reply, 99th percentile", steering, "ms"),
    ]


async def measure_killing(process: ServerProcess) -> list[Figure]:
    """It needs a server with no more workers than it has bouts here, so that each has a bout."""
    async with connect_async(process.url) as server, AsyncExitStack() as stack:
        streams = []
        for _ in range(BOUTS):
            ticket = await server.create("scripted", "guard", seconds=2, paused=True)
            streams.append(await stack.enter_async_context(server.watch(ticket.bout)))
        for stream in streams:
            await anext(stream)
        for stream in streams:
            await server.resume(stream.bout)
        os.kill(min(process.workers()), signal.SIGKILL)
        endings: list[Ended | None] = []
        for stream in streams:
            async for _ in stream:
                pass
            endings.append(stream.ended)
    explained = sum(
        bool(end and end.reason == "its worker was killed by signal 9") for end in endings
    )
    finished = sum(bool(end and end.state == "finished") for end in endings)
    return [
        Figure("bouts that say that their worker was killed", explained, goal=(">=", 1)),
        Figure(f"bouts of {BOUTS} that finish all the same", finished, goal=(">=", BOUTS - 1)),
    ]


async def _play(server: AsyncClient, seconds: float, seed: int) -> tuple[list[float], _Delays]:
    delays: _Delays = {"request": [], "steer": []}
    async with AsyncExitStack() as stack:
        seats = []
        for number in range(BOUTS):
            ticket = await server.create(
                "scripted", "scripted", remote=[0], seconds=seconds, seed=seed + number, paused=True
            )
            seats.append(
                await stack.enter_async_context(server.sit(ticket.bout, 0, ticket.tokens[0]))
            )
        for seat in seats:
            await anext(seat)
        rng = random.Random(seed)
        paces = await asyncio.gather(*(_give_orders(server, seat, rng, delays) for seat in seats))
    return paces, delays


async def _give_orders(
    server: AsyncClient, seat: AsyncSeat, rng: random.Random, delays: _Delays
) -> float:
    """Return the bout's pace, as its client sees it."""

    async def timed(kind: str, reply: Awaitable[float | None]) -> None:
        sent = time.perf_counter()
        if await reply is not None:
            delays[kind].append(time.perf_counter() - sent)

    async def order() -> None:
        while seat.ended is None:
            await asyncio.sleep(rng.expovariate(REQUESTS_PER_SECOND))
            await timed("request", seat.request(rng.choice(("jab", "cross", "duck"))))
            if rng.random() < STEERING:
                await timed("steer", seat.steer(0.2, 0.0, seconds=0.1))

    await asyncio.sleep(rng.random())  # so that the fighters do not all move as one
    await server.resume(seat.bout)
    began, pace = time.perf_counter(), 0.0
    async with asyncio.TaskGroup() as group:
        group.create_task(order())
        async for seen in seat:
            pace = seen.time / (time.perf_counter() - began)
    return pace
