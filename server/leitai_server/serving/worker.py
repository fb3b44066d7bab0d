"""The process that fights one bout for the server.

The two share a socket. The server writes one byte for each further tick that the worker may
simulate, and the worker writes reports: each is msgpack, after its length in `HEADER_BYTES`.
"""

import multiprocessing
import os
import socket
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import msgspec
import mujoco
import numba.core.event

from leitai_agents.strategy import Strategy
from leitai_combat.errors import InputError
from leitai_combat.events import Event
from leitai_combat.replay import Events, Pose, Scene
from leitai_combat.rules import Rules
from leitai_server.bout import Bout
from leitai_server.serving.stage import Link, describe_stage

HEADER_BYTES = 4


@dataclass(frozen=True)
class Order:
    """The bout that a worker is to fight."""

    strategies: tuple[Strategy, ...]
    rules: Rules
    seed: int


class _Report(msgspec.Struct, frozen=True, tag=True):
    pass


class Compiling(_Report, frozen=True):
    """A kernel was not in the cache, so the next tick will be long in coming."""


class Staged(_Report, frozen=True):
    scene: Scene
    stage: tuple[Link, ...]


class Tick(_Report, frozen=True):
    pose: Pose
    events: tuple[Event, ...]
    last: bool


class Failed(_Report, frozen=True):
    reason: str


Report: TypeAlias = Compiling | Staged | Tick | Failed


def work(order: Order, line: socket.socket) -> None:
    """The worker's whole life."""
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    lock = threading.Lock()  # planning threads report too, when they compile

    def send(report: Report) -> None:
        data = msgspec.msgpack.encode(report)
        with lock:
            line.sendall(len(data).to_bytes(HEADER_BYTES) + data)

    numba.core.event.register("numba:compile", _CompileListener(send))
    with line, suppress(ConnectionError):
        try:
            _fight(order, line, send)
        except ConnectionError:
            return
        except InputError as error:
            send(Failed(str(error)))
        except Exception as error:
            traceback.print_exc()
            send(Failed(f"the worker raised {type(error).__name__}; the server's log has more"))
        # Closing with permits unread would reset the socket, and could lose the last reports.
        while line.recv(1024):
            pass


def _fight(order: Order, line: socket.socket, send: Callable[[Report], None]) -> None:
    threads = min(len(order.strategies), os.cpu_count() or 1)
    with Bout(list(order.strategies), order.rules, seed=order.seed, workers=threads) as bout:
        send(Staged(bout.scene, describe_stage(mujoco.MjModel.from_xml_string(bout.scene.mjcf))))
        while not bout.over and line.recv(1):
            entries = bout.tick()
            pose = next(entry for entry in entries if isinstance(entry, Pose))
            batches = (entry.events for entry in entries if isinstance(entry, Events))
            send(Tick(pose, tuple(event for batch in batches for event in batch), bout.over))


def _exit_with_parent() -> None:
    """A killed server cannot end its workers, and one that is compiling reads no socket."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class _CompileListener(numba.core.event.Listener):  # type: ignore[misc]
    def __init__(self, send: Callable[[Report], None]) -> None:
        self._send = send

    def on_start(self, event: object) -> None:
        self._send(Compiling())

    def on_end(self, event: object) -> None:
        pass
