"""The bout's end of a bot's process. Whatever the bot does, it gets orders or a `BotError`."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from typing import Literal, NoReturn, Self

import msgspec
import psutil

from leitai_agents.strategy.bundles import bundle_strategy
from leitai_agents.strategy.scripts import Script
from leitai_combat.errors import InputError
from leitai_combat.files.names import printable
from leitai_server.blame import account_of
from leitai_server.bot import BotError
from leitai_server.corner import Corner
from leitai_server.isolation import pipe
from leitai_server.isolation.sandbox import Isolation, start_python
from leitai_server.protocol.features import pack_features
from leitai_server.protocol.observation import pack_bodies, seat_observations

START_SECONDS, RATE = 5.0, 0.5
"""A bot's time: at the start, and for each second played. It spends it computing or asleep."""
GRACE_SECONDS = 1.0
"""More, in which a bot that has overrun may say where it was."""
KEPT_BYTES = 4096
"""Of what a bot prints, from the start and again from the end."""

_LOOK_SECONDS = 0.02
_AWAKE = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
_reports: msgspec.msgpack.Decoder[pipe.Report] = msgspec.msgpack.Decoder(pipe.Report)


class BotProcess:
    """An `Act` for one bout, within a `with` block. After the block, `log` is for its author.

    Entering it runs none of the script, so an `InputError` then is this machine's fault.
    """

    def __init__(self, script: Script, isolation: Isolation, seed: int) -> None:
        self._script, self._isolation, self._seed = script, isolation, seed
        self._output, self._failure, self._overran = _Output(), "", False
        self._begun, self._played, self._served = False, 0.0, 0.0
        self._waiting: Literal["to send", "to receive"] | None = None
        self._closing = threading.Event()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        if sys.platform == "win32":
            raise InputError("code: a tournament cannot run bots on Windows; use WSL")
        self._connection, theirs = Pipe()
        with theirs:
            self._process = start_python(f"{__package__}.program", self._isolation, theirs.fileno())
        assert self._process.stdout
        self._spawn(self._output.drain, self._process.stdout.fileno())
        try:
            self._connection.recv_bytes()
            outer = psutil.Process(self._process.pid)
            bot = [outer, *outer.children(recursive=True)][-1]
            self.start_up = _cpu_seconds(bot)
            self._spawn(self._meter, bot)
        except BaseException as error:
            self.__exit__()
            if isinstance(error, EOFError | OSError):
                why = self.log.strip().rpartition("\n")[2]
                raise InputError(f"code: a bot's process cannot start here: {why}") from None
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._kill()
        for thread in self._threads:
            thread.join()
        with self._process, self._connection:
            pass

    @property
    def log(self) -> str:
        """What it printed, and then how it failed."""
        parts = (self._output.text().rstrip("\n"), self._failure)
        return printable("\n".join(filter(None, parts)).replace("\r\n", "\n").expandtabs())

    def __call__(self, corner: Corner) -> None:
        seen = corner.observation
        messages: list[object] = [*seat_observations("", [seen], named_parts=False)]
        if not self._begun:
            begin = pipe.Begin(
                script=self._script,
                seed=self._seed,
                seat=seen.seat,
                moves=corner.moves,
                bodies=pack_bodies(seen),
            )
            messages.insert(0, begin)
        self._begun, self._played, room = True, seen.time, pipe.MAX_ORDER_BYTES
        while True:
            report, size = self._ask(messages)
            if isinstance(report, pipe.Done):
                return
            if isinstance(report, pipe.Crashed):
                self._failure = report.account
                raise BotError(report.account.rpartition("\n")[2])
            if (room := room - size) < 0:
                self._fail(
                    f"its orders of one tick are over the limit of {pipe.MAX_ORDER_BYTES} bytes"
                )
            began = time.thread_time()
            messages = [answer := _obey(corner, report)]
            if not isinstance(answer, pipe.Tried):  # which the planning budget pays for
                self._served += time.thread_time() - began

    def _ask(self, messages: list[object]) -> tuple[pipe.Report, int]:
        """With the size of the report. If the bot never answers, the meter ends its process."""
        encoded, reply = list(map(msgspec.msgpack.encode, messages)), None
        self._waiting = "to send"
        with suppress(EOFError, OSError):  # which is also for a reply that is too long
            for message in encoded:
                self._connection.send_bytes(message)
            self._waiting = "to receive"
            reply = self._connection.recv_bytes(pipe.MAX_REPORT_BYTES)
        self._waiting = None
        if self._overran:
            self._fail(f"it used up its time: {START_SECONDS:g} s, and {RATE:g} s a second played")
        if reply is None:
            self._fail("its process ended, or sent more than the limit")
        try:
            return _reports.decode(reply), len(reply)
        except (ValueError, TypeError, OverflowError, RecursionError, msgspec.DecodeError):
            self._fail("it sent something that is no order")

    def _fail(self, why: str) -> NoReturn:
        self._failure = f"{self._script.file} failed at {self._played:g} s: {why}"
        raise BotError(why)

    def _meter(self, bot: psutil.Process) -> None:
        """Time in which it waits for a core is free, so a busy machine costs it nothing."""
        asleep, last = 0.0, None
        with suppress(psutil.Error, OSError):  # it has ended
            while not self._closing.wait(_LOOK_SECONDS):
                same_tick, last = last == self._played, self._played
                if same_tick and bot.status() not in _AWAKE and self._is_held_up():
                    asleep += _LOOK_SECONDS
                spent = _cpu_seconds(bot) - self.start_up + asleep + self._served
                excess = spent - START_SECONDS - RATE * self._played
                if excess > GRACE_SECONDS and self._overran:
                    break
                if excess > 0 and not self._overran:
                    self._overran = True
                    bot.send_signal(signal.SIGXCPU)
        self._kill()

    def _is_held_up(self) -> bool:
        if self._waiting == "to receive":
            return not self._connection.poll()
        return self._waiting == "to send"

    def _kill(self) -> None:
        """It is not reaped before `__exit__` ends, so the number is still its own."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def _spawn(self, work: Callable[..., None], *arguments: object) -> None:
        self._threads.append(thread := threading.Thread(target=work, args=arguments, daemon=True))
        thread.start()


def check_isolation(isolation: Isolation) -> float:
    """The core-seconds that a bot's process takes to start here, or else an `InputError`."""
    with BotProcess(Script(file="", source=""), isolation, seed=0) as process:
        return process.start_up


class _Output:
    def __init__(self) -> None:
        self._kept, self._dropped = bytearray(), 0

    def drain(self, descriptor: int) -> None:
        while chunk := os.read(descriptor, 2**16):
            self._kept += chunk
            self._dropped += max(len(self._kept) - 2 * KEPT_BYTES, 0)
            del self._kept[KEPT_BYTES:-KEPT_BYTES]

    def text(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return (self._kept[:KEPT_BYTES] + gap + self._kept[KEPT_BYTES:]).decode(errors="replace")


def _obey(corner: Corner, order: pipe.Order) -> pipe.Answer:
    try:
        if order.method == "strategy":
            bundle = bundle_strategy(corner.strategy)
            return pipe.Obeyed((bundle.strategy, bundle.files))
        features = getattr(corner, order.method)(*order.arguments, **order.keywords)
    except Exception as error:  # its arguments may be anything
        return pipe.Refused(account_of(error))
    return pipe.Tried(pack_features(features, corner.observation)) if features else pipe.Obeyed()


def _cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return float(times.user + times.system)
