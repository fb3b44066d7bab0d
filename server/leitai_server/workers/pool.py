"""The server's worker processes. They stay warm from one bout to the next."""

import asyncio
import queue
import threading
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from typing import TypeAlias

import msgspec
import psutil

from leitai_server.workers import pipe
from leitai_server.workers.process import WorkerProcess

PROGRAM = f"{__package__}.program"
IDLE_SECONDS = 300.0
"""After which a worker that has had nothing to do exits, unless it is the last."""

Listener: TypeAlias = Callable[[pipe.Compiling | pipe.Failed], None]

_reports: msgspec.msgpack.Decoder[pipe.Report] = msgspec.msgpack.Decoder(pipe.Report)


class Worker:
    """A process that runs `program`. Its pipes block, so a thread serves each of them."""

    def __init__(self, program: str) -> None:
        self._process = WorkerProcess(program)
        self.pid, self.alive = self._process.pid, True
        self.listener: Listener = lambda _: None
        self.stream: asyncio.Queue[pipe.SceneReady | pipe.Tick] = asyncio.Queue()
        self._answers: deque[asyncio.Future[pipe.Answer]] = deque()
        self._jobs: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._loop = asyncio.get_running_loop()
        self.exited: asyncio.Future[None] = self._loop.create_future()
        for serve in (self._write, self._read):
            threading.Thread(target=serve, daemon=True).start()

    def tell(self, job: pipe.Job) -> None:
        if self.alive:
            self._jobs.put(msgspec.msgpack.encode(job))

    def ask(self, question: pipe.Question) -> asyncio.Future[pipe.Answer]:
        answer: asyncio.Future[pipe.Answer] = self._loop.create_future()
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

    def _write(self) -> None:
        for job in iter(self._jobs.get, None):
            self._process.send(job)

    def _read(self) -> None:
        try:
            for message in iter(self._process.receive, None):
                self._loop.call_soon_threadsafe(self._hear, _reports.decode(message))
        finally:
            self.alive = False
            self._jobs.put(None)
            self._loop.call_soon_threadsafe(self._end, f"its worker {self._process.close()}")

    def _end(self, reason: str) -> None:
        self.exited.set_result(None)
        while self._answers:
            self._hear(pipe.Refused(reason))
        self.listener(pipe.Failed(reason))

    def _hear(self, report: pipe.Report) -> None:
        if isinstance(report, pipe.SceneReady | pipe.Tick):
            self.stream.put_nowait(report)
        elif isinstance(report, pipe.Compiling | pipe.Failed):
            self.listener(report)
        elif not (answer := self._answers.popleft()).done():
            answer.set_result(report)


class WorkerPool:
    """Lends up to `size` workers, first come first served, and at most half to any one user."""

    def __init__(self, size: int, program: str = PROGRAM) -> None:
        self._program = program
        self._places = asyncio.Semaphore(size)
        self._shares = defaultdict[str, asyncio.Semaphore](
            lambda: asyncio.Semaphore(max(1, size // 2))
        )
        self._workers: set[Worker] = set()
        self._idle: dict[Worker, asyncio.TimerHandle] = {}

    def warm(self) -> None:
        """Start a worker ahead of need."""
        self._set_idle(self._start())

    @asynccontextmanager
    async def lend(self, user: str | None) -> AsyncIterator[Worker]:
        """The borrower leaves the worker with nothing to do, or kills it. None has no share."""
        async with nullcontext() if user is None else self._shares[user], self._places:
            worker = self._take_idle() or self._start()
            try:
                yield worker
            finally:
                worker.listener, worker.stream = lambda _: None, asyncio.Queue()
                if worker.alive:
                    self._set_idle(worker)

    async def close(self) -> None:
        while self._take_idle():
            pass
        for worker in self._workers:
            worker.kill()
        await asyncio.gather(*(asyncio.shield(worker.exited) for worker in self._workers))

    def _start(self) -> Worker:
        worker = Worker(self._program)
        self._workers.add(worker)
        worker.exited.add_done_callback(lambda _: self._workers.discard(worker))
        return worker

    def _take_idle(self) -> Worker | None:
        while self._idle:
            worker, timer = self._idle.popitem()
            timer.cancel()
            if worker.alive:
                return worker
        return None

    def _set_idle(self, worker: Worker) -> None:
        loop = asyncio.get_running_loop()
        self._idle[worker] = loop.call_later(IDLE_SECONDS, self._retire, worker)

    def _retire(self, worker: Worker) -> None:
        if len(self._idle) > 1:
            del self._idle[worker]
            worker.kill()
