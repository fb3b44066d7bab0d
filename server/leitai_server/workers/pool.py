"""The server's hold on its worker processes. They stay warm from one bout to the next."""

import asyncio
import socket
import subprocess
import sys
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from typing import TypeAlias

import msgspec
import psutil

from leitai_server.workers import pipe

IDLE_SECONDS = 300.0
"""After which a worker that has had nothing to do exits, unless it is the last."""

Listener: TypeAlias = Callable[[pipe.Compiling | pipe.Failed], None]

_reports: msgspec.msgpack.Decoder[pipe.Report] = msgspec.msgpack.Decoder(pipe.Report)


class Worker:
    """A fresh interpreter in a process group of its own, which Ctrl-C never reaches."""

    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        program = [sys.executable, "-P", "-m", f"{__package__}.program", str(theirs.fileno())]
        with theirs:
            try:
                self._process = subprocess.Popen(
                    program,
                    stdin=subprocess.PIPE,
                    pass_fds=[theirs.fileno()],
                    process_group=0,
                )
            except OSError:
                ours.close()
                raise
        self.pid, self.alive = self._process.pid, True
        self.listener: Listener = lambda _: None
        self.stream: asyncio.Queue[pipe.Staged | pipe.Tick] = asyncio.Queue()
        self._answers: deque[asyncio.Future[pipe.Answer]] = deque()
        self._unsent: list[bytes] = []
        self._write: Callable[[bytes], None] = self._unsent.append
        self.life = asyncio.create_task(self._live(ours))

    def tell(self, job: pipe.Job) -> None:
        if self.alive:
            with suppress(RuntimeError):  # uvloop's way to say that the process has just gone
                self._write(pipe.frame(job))

    def ask(self, question: pipe.Question) -> asyncio.Future[pipe.Answer]:
        answer: asyncio.Future[pipe.Answer] = asyncio.get_running_loop().create_future()
        if self.alive:
            self._answers.append(answer)
            self.tell(question)
        else:
            answer.set_result(pipe.Refused("its worker has gone"))
        return answer

    def cpu_seconds(self) -> float:
        """The processor time that all its threads have used, or 0 once it has gone."""
        try:
            times = psutil.Process(self.pid).cpu_times()
        except psutil.Error:
            return 0.0
        return float(times.user + times.system)

    def kill(self) -> None:
        self.alive = False
        self._process.kill()

    async def _live(self, ours: socket.socket) -> None:
        reader, writer = await asyncio.open_connection(sock=ours, limit=2**20)
        writer.write(b"".join(self._unsent))
        self._write, self._unsent = writer.write, []
        try:
            while True:
                size = int.from_bytes(await reader.readexactly(pipe.HEADER_BYTES))
                self._hear(_reports.decode(await reader.readexactly(size)))
        except (asyncio.IncompleteReadError, ConnectionError):
            self.alive = False
            with suppress(subprocess.TimeoutExpired):
                await asyncio.to_thread(self._process.wait, 1.0)
        finally:
            self.kill()
            writer.close()
            await asyncio.to_thread(self._process.communicate)
            code = self._process.returncode
            how = f"was killed by signal {-code}" if code < 0 else f"stopped with exit code {code}"
            while self._answers:
                self._hear(pipe.Refused(f"its worker {how}"))
            self.listener(pipe.Failed(f"its worker {how}"))

    def _hear(self, report: pipe.Report) -> None:
        if isinstance(report, pipe.Staged | pipe.Tick):
            self.stream.put_nowait(report)
        elif isinstance(report, pipe.Compiling | pipe.Failed):
            self.listener(report)
        elif not (answer := self._answers.popleft()).done():
            answer.set_result(report)


class WorkerPool:
    """Lends up to `size` workers, first come first served, and at most half to any one user."""

    def __init__(self, size: int) -> None:
        self._places = asyncio.Semaphore(size)
        self._shares = defaultdict[str, asyncio.Semaphore](
            lambda: asyncio.Semaphore(max(1, size // 2))
        )
        self._workers: set[Worker] = set()
        self._idle: dict[Worker, asyncio.TimerHandle] = {}

    def warm(self) -> None:
        """Start a worker ahead of need."""
        self._rest(self._start())

    @asynccontextmanager
    async def lend(self, user: str | None) -> AsyncIterator[Worker]:
        """The borrower leaves the worker with nothing to do, or kills it. None has no share."""
        async with nullcontext() if user is None else self._shares[user], self._places:
            worker = self._wake() or self._start()
            try:
                yield worker
            finally:
                worker.listener, worker.stream = lambda _: None, asyncio.Queue()
                if worker.alive:
                    self._rest(worker)

    async def close(self) -> None:
        while self._wake():
            pass
        for worker in self._workers:
            worker.kill()
        await asyncio.gather(*(worker.life for worker in self._workers))

    def _start(self) -> Worker:
        worker = Worker()
        self._workers.add(worker)
        worker.life.add_done_callback(lambda _: self._workers.discard(worker))
        return worker

    def _wake(self) -> Worker | None:
        while self._idle:
            worker, timer = self._idle.popitem()
            timer.cancel()
            if worker.alive:
                return worker
        return None

    def _rest(self, worker: Worker) -> None:
        loop = asyncio.get_running_loop()
        self._idle[worker] = loop.call_later(IDLE_SECONDS, self._retire, worker)

    def _retire(self, worker: Worker) -> None:
        if len(self._idle) > 1:
            del self._idle[worker]
            worker.kill()
