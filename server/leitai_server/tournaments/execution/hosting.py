"""A tournament's own server, for its remote seats and its spectators. It runs in a thread."""

import asyncio
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, contextmanager
from pathlib import Path

from leitai_combat.cores import usable_cores
from leitai_combat.world.scene import TICK
from leitai_server.limits import Limits
from leitai_server.network.launch import new_loop
from leitai_server.network.pages import MorePages
from leitai_server.network.server import Server, open_server
from leitai_server.protocol.tokens import Tokens
from leitai_server.tournaments.execution.jobs import Executor, Job, Played
from leitai_server.tournaments.execution.pool import patience
from leitai_server.tournaments.execution.remote import ANSWER_SECONDS, RemoteBouts
from leitai_server.tournaments.execution.showing import LiveFeed
from leitai_server.tournaments.plan import MAX_ENTRIES
from leitai_server.tournaments.schedule import Schedule


class TournamentServer:
    """An executor that keeps the bouts with a remote seat, and passes the others to `workers`."""

    is_local = False

    def __init__(self, server: Server, workers: Executor, folder: Path, show: bool) -> None:
        self.url, self._workers = server.url, workers
        self._loop, self._closing = asyncio.get_running_loop(), asyncio.Event()
        self._remote = RemoteBouts(server.lobby, folder)
        self._feed = LiveFeed(server.lobby, folder) if show else None

    @property
    def slots(self) -> int:
        return self._workers.slots

    def submit(self, job: Job) -> Future[Played]:
        if job.is_remote:
            return asyncio.run_coroutine_threadsafe(self._remote.play(job), self._loop)
        if self._feed is not None:
            return self._feed.submit(self._workers, job)
        return self._workers.submit(job)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)

    async def serve(self) -> None:
        """Until `close`."""
        showing = self._feed and asyncio.create_task(self._feed.run())
        await self._closing.wait()
        if showing:
            showing.cancel()


@contextmanager
def open_tournament_server(
    schedule: Schedule, workers: Executor, host: str, port: int, pages: MorePages | None
) -> Iterator[TournamentServer]:
    """With `pages`, it also shows the bouts that `workers` play. Clients start and stop none."""
    remotes, rules = schedule.roster.remotes, schedule.plan.rules
    tokens = Tokens(players={name: remote.token for name, remote in remotes.items()})
    reserve = max((remote.deadline for remote in remotes.values()), default=0)
    answering = ANSWER_SECONDS * rules.rounds * rules.round_seconds / TICK + 2 * reserve
    limits = Limits(
        bouts=usable_cores(),
        queued_bouts=MAX_ENTRIES,
        wall_seconds=patience(rules) + answering,
        cpu_seconds=patience(rules),
    )
    opening = open_server(
        host,
        port,
        tokens=tokens if remotes else None,
        limits=limits,
        pages=pages,
        read_only=True,
        featured=True,
    )
    with _in_thread(opening, workers, show=pages is not None) as hosted:
        yield hosted


@contextmanager
def _in_thread(
    opening: AbstractAsyncContextManager[Server], workers: Executor, show: bool
) -> Iterator[TournamentServer]:
    opened: Future[TournamentServer] = Future()

    async def serve(folder: Path) -> None:
        async with opening as server:
            opened.set_result(hosted := TournamentServer(server, workers, folder, show))
            await hosted.serve()

    def run() -> None:
        try:
            with (
                tempfile.TemporaryDirectory(prefix="leitai-", ignore_cleanup_errors=True) as folder,
                asyncio.Runner(loop_factory=new_loop) as runner,
            ):
                runner.run(serve(Path(folder)))
        except Exception as error:
            if opened.done():
                raise
            opened.set_exception(error)

    thread = threading.Thread(target=run, name="leitai tournament server", daemon=True)
    thread.start()
    hosted = opened.result()
    try:
        yield hosted
    finally:
        hosted.close()
        thread.join()
