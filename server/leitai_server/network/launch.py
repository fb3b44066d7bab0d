"""A server as a program: its event loop and its signals."""

import asyncio
import gc
import signal
import sys
from collections.abc import Callable, Coroutine
from contextlib import AbstractAsyncContextManager, suppress

from leitai_server.network.server import Server

SIGNALS = (signal.SIGINT, signal.SIGTERM)
OPEN_FILES = 4096
"""Enough for every connection. macOS starts a program with 256."""


def run_server(
    opening: AbstractAsyncContextManager[Server],
    program: Callable[[Server], Coroutine[None, None, None]],
) -> None:
    """Serve until SIGINT or SIGTERM. `opening` is from `open_server`; `program` runs in it."""

    async def run_program(server: Server) -> None:
        await program(server)
        await asyncio.Event().wait()

    async def main() -> None:
        loop = asyncio.get_running_loop()
        async with opening as server:
            gc.freeze()  # or a full collection scans every import, and all bouts stall for 70 ms
            task = asyncio.create_task(run_program(server))
            for number in SIGNALS:
                with suppress(NotImplementedError):  # on Windows, where asyncio handles Ctrl-C
                    loop.add_signal_handler(number, task.cancel)
            with suppress(asyncio.CancelledError):
                await task

    _allow_open_files()
    handlers = {number: signal.getsignal(number) for number in SIGNALS}
    try:
        with asyncio.Runner(loop_factory=new_loop) as runner:
            runner.run(main())
    finally:
        for number, handler in handlers.items():  # uvloop would leave them ignored
            signal.signal(number, handler)


def _allow_open_files() -> None:
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        with suppress(ValueError, OSError):
            most = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def new_loop() -> asyncio.AbstractEventLoop:
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop()
    return uvloop.new_event_loop()
