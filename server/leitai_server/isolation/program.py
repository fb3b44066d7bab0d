"""The program of a bot's process. Once the script runs, nothing that it sends can be trusted."""

import faulthandler
import io
import os
import resource
import signal
import sys
import traceback
from multiprocessing.connection import Connection
from types import FrameType
from typing import Any

import msgspec

from leitai_combat.errors import InputError
from leitai_server.bot import BotError, ScriptRunner
from leitai_server.corner import corner_random, plain_data
from leitai_server.isolation import pipe
from leitai_server.protocol.features import read_features
from leitai_server.protocol.observation import ObservationReader, SeatObservation
from leitai_server.relay import RelayedCorner

MEMORY_BYTES = 2**30
"""Of address space, about a seventh of which Python, NumPy and MuJoCo take."""
OPEN_FILES = 64


def main() -> None:
    bout = _take_connection()
    _limit_resources()
    _exit_with_parent()
    faulthandler.enable()
    bout.send_bytes(msgspec.msgpack.encode(pipe.Ready()))
    _play(bout, msgspec.msgpack.decode(bout.recv_bytes(), type=pipe.Begin))


def _play(bout: Connection, begin: pipe.Begin) -> None:
    act, reader = ScriptRunner(begin.script), ObservationReader(begin.bodies)
    random, done = corner_random(begin.seed, begin.seat), msgspec.msgpack.encode(pipe.Done())
    observations = msgspec.msgpack.Decoder(SeatObservation)

    def ask(method: Any, /, *arguments: Any, **keywords: Any) -> Any:
        order = pipe.Order(method, *plain_data((arguments, keywords), method))
        bout.send_bytes(msgspec.msgpack.encode(order))
        match msgspec.msgpack.decode(bout.recv_bytes(), type=pipe.Answer):
            case pipe.Refused(reason):
                raise InputError(reason)
            case pipe.Tried(features):
                return read_features(features, reader.bodies)
            case pipe.Obeyed((text, files)):
                from leitai_agents.strategy.bundles import Bundle, open_bundle  # slow to import

                return open_bundle(Bundle(text, files), "bot")

    def show_place(_: int, frame: FrameType | None) -> None:
        act.show_source()
        own = [one for one in traceback.extract_stack(frame) if one.filename == begin.script.file]
        print("It was stopped in:\n" * bool(own), *traceback.format_list(own), sep="", end="")
        os._exit(1)

    signal.signal(signal.SIGXCPU, show_place)
    try:
        while True:
            seen = reader.read(observations.decode(bout.recv_bytes()))
            act(RelayedCorner(seen, begin.moves, random, ask))
            bout.send_bytes(done)
    except BotError as error:
        account = str(error).encode(errors="backslashreplace").decode()
        if len(account) > pipe.MAX_ACCOUNT:
            account = f"{account[: pipe.MAX_ACCOUNT // 2]}...{account[-pipe.MAX_ACCOUNT // 2 :]}"
        bout.send_bytes(msgspec.msgpack.encode(pipe.Crashed(account)))


def _take_connection() -> Connection:
    """It arrives as standard input, where a bot's `input` would read it."""
    connection = Connection(os.dup(0))
    os.close(0)
    sys.stdin = io.StringIO()
    return connection


def _limit_resources() -> None:
    """The limit on processes does not bind root, but the sandbox's filter of system calls does."""
    limits = {resource.RLIMIT_NOFILE: OPEN_FILES, resource.RLIMIT_CORE: 0, resource.RLIMIT_NPROC: 0}
    if sys.platform == "linux":  # macOS refuses this one
        limits[resource.RLIMIT_AS] = MEMORY_BYTES
    for kind, most in limits.items():
        resource.setrlimit(kind, (most, most))


def _exit_with_parent() -> None:
    """Even from an endless loop. In a sandbox, bubblewrap sees to it."""
    parent = os.getppid()
    signal.signal(signal.SIGALRM, lambda *_: os.getppid() == parent or os._exit(1))
    signal.setitimer(signal.ITIMER_REAL, 1, 1)


if __name__ == "__main__":
    main()
