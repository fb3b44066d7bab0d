"""Showing a tournament's bouts on its server, one at a time, without slowing any."""

import asyncio
import itertools
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from leitai_combat.errors import InputError
from leitai_combat.files.outputs import replace_file
from leitai_server.matches.following import follow_replay
from leitai_server.matches.lobby import RECENT, Lobby
from leitai_server.tournaments.execution.jobs import Executor, Job, Played

INTERVAL = 3.0
"""Seconds for which a verdict stays in view."""
_LOOK_SECONDS = 0.2


class LiveFeed:
    """Shows the bout that began last, or else the one that ended last.

    Workers on this machine write each replay in `folder` as they play. Those of a cluster share no
    disk, so their bouts can be shown only once they have ended.
    """

    def __init__(self, lobby: Lobby, folder: Path) -> None:
        self._lobby, self._folder = lobby, folder
        self._loop = asyncio.get_running_loop()
        self._numbers = itertools.count()
        self._unshown: dict[Path, bool] = {}
        """In the order of their submission, each with whether it has ended."""
        self._shown: deque[Path] = deque()
        self._following: asyncio.Task[object] | None = None

    def submit(self, executor: Executor, job: Job) -> Future[Played]:
        """Have `executor` play the job so that it may be shown. Any thread may call this."""
        path = self._folder / f"{next(self._numbers)}.leitai"
        if executor.is_local:
            job = replace(job, live=path)
        elif not job.record:
            job = replace(job, record=True, publish=None)
        self._loop.call_soon_threadsafe(self._unshown.__setitem__, path, False)

        def tell(future: Future[Played]) -> None:
            with suppress(RuntimeError):  # the server has closed
                self._loop.call_soon_threadsafe(self._end, path, future)

        future = executor.submit(job)
        future.add_done_callback(tell)
        return future

    async def run(self) -> None:
        while True:
            begun = [path for path in self._unshown if path.exists()]
            if not begun:
                await asyncio.sleep(_LOOK_SECONDS)
                continue
            path = min(reversed(begun), key=self._unshown.__getitem__)
            del self._unshown[path]
            self._shown.append(path)
            if len(self._shown) > RECENT:  # until then the lobby lists it
                self._shown.popleft().unlink(missing_ok=True)
            self._following = asyncio.create_task(self._follow(path))
            await asyncio.wait([self._following])
            await asyncio.sleep(INTERVAL)

    async def _follow(self, path: Path) -> None:
        with suppress(InputError):  # its worker died before the first pose
            await follow_replay(self._lobby, path)

    def _end(self, path: Path, future: Future[Played]) -> None:
        failed = future.cancelled() or future.exception() is not None
        if path not in self._unshown:
            if failed and self._following is not None and self._shown[-1] == path:
                self._following.cancel()
            return
        for stale in [path] if failed else [old for old, ended in self._unshown.items() if ended]:
            del self._unshown[stale]
            stale.unlink(missing_ok=True)
        if not failed:
            self._unshown[path] = True
            if not path.exists() and (replay := future.result().replay):
                replace_file(path, replay)
