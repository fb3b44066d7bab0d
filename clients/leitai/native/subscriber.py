"""Reading a server's bouts into buffers, in a thread of its own."""

import asyncio
import sys
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack
from typing import Self
from urllib.parse import parse_qs, urlsplit

from leitai.client import AsyncClient, connect_async
from leitai.client.address import Address
from leitai.client.loop import background_loop
from leitai.native.buffer import BoutBuffer
from leitai_combat.errors import InputError
from leitai_combat.records.events import Event
from leitai_combat.records.replay import Pose
from leitai_server.protocol.messages import Listing

POLL_SECONDS = 0.5


class Subscriber:
    """Records the bout that a URL names with `#bout=`, or else one bout after another.

    Entering waits for the first pose. A fault before that is raised; a later one ends the buffer.
    """

    newest: BoutBuffer

    def __init__(self, url: str) -> None:
        self._url = url
        self._page, _, _ = Address.parse(url).page.partition("#")
        self._named = parse_qs(urlsplit(url).fragment).get("bout", [""])[0].strip()
        self._begun = Future[None]()
        self._tasks: list[asyncio.Task[None]] = []  # a loop holds its tasks only weakly

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            loop = stack.enter_context(background_loop())
            loop.call_soon_threadsafe(
                lambda: self._tasks.append(loop.create_task(self._subscribe()))
            )
            if not wait([self._begun], timeout=2 * POLL_SECONDS).done:
                print(f"Waiting for a bout to begin at {self._page}", file=sys.stderr)
            self._begun.result()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    async def _subscribe(self) -> None:
        try:
            async with connect_async(self._url) as client:
                if self._named:
                    live = {listing.bout for listing in await client.bouts() if listing.live}
                    await self._record(client, self._named, self._named in live)
                else:
                    await self._follow(client)
        except Exception as error:
            if self._begun.done():
                raise
            self._begun.set_exception(error)

    async def _follow(self, client: AsyncClient) -> None:
        seen: set[str] = set()
        while True:
            try:
                if listing := _choose(await client.bouts(), seen):
                    seen.add(listing.bout)
                    await self._record(client, listing.bout, listing.live)
            except InputError as error:  # a replay may be gone, and a server may come back
                if not self._begun.done() and getattr(error, "code", None) != "unknown_bout":
                    raise
            await asyncio.sleep(POLL_SECONDS)

    async def _record(self, client: AsyncClient, bout: str, live: bool) -> None:
        buffer, shown = None, False
        try:
            async with client.watch(bout, history=True) as stream:
                async for news in stream:
                    assert stream.scene is not None
                    buffer = buffer or BoutBuffer(stream.scene, live)
                    if isinstance(news, Event):
                        buffer.add_events([news])
                    elif isinstance(news, Pose):
                        buffer.add_poses([news])
                        if not shown:
                            self.newest, shown = buffer, True
                        if not self._begun.done():
                            self._begun.set_result(None)
                ending = stream.ended.reason if stream.ended else None
        except InputError as error:
            if not shown:
                raise
            ending = str(error)
        if buffer and shown:
            buffer.ending, buffer.live = ending, False
        elif self._named:
            raise InputError(f"bout {bout} has nothing to show: {ending or 'it has no replay'}")


def _choose(listings: Sequence[Listing], seen: set[str]) -> Listing | None:
    """The newest unseen bout that is being fought, or with none to come, the last that was."""
    if any(listing.live for listing in listings):
        choice = [listing for listing in listings if listing.state in ("running", "paused")]
    else:
        choice = list(listings[-1:])
    return next((listing for listing in reversed(choice) if listing.bout not in seen), None)
