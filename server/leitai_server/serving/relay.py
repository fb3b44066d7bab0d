"""Running a bout in a worker process, and passing its ticks on at the pace of the wall clock."""

import asyncio
import logging
import multiprocessing
import signal
import socket
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess

import msgspec

from leitai_combat.scene import TICK
from leitai_server.serving import worker
from leitai_server.serving.broadcast import Broadcast

LEAD_TICKS = 50
"""How far a worker may run ahead of its viewers. This evens out the ticks that replan."""
HEAD_START = 0.5
"""Seconds for which the first pose is held, while the worker gains its lead."""
CATCH_UP = 0.1
"""Seconds of delay that are made up. A slower worker slows the bout instead."""

_log = logging.getLogger("leitai.server")
_reports: msgspec.msgpack.Decoder[worker.Report] = msgspec.msgpack.Decoder(worker.Report)


async def relay(order: worker.Order, broadcast: Broadcast) -> None:
    """Fight `order` to its end. However this returns or is cancelled, the worker is gone."""
    try:
        reason = await _supervise(order, broadcast)
    except OSError as error:
        reason = f"no worker could be started: {error.strerror}"
    except Exception as error:  # a bout that stayed live would hold its place for good
        _log.exception("Relaying bout %s raised an error", broadcast.listing.bout)
        reason = f"the server raised {type(error).__name__}; its log has more"
    if reason is not None:
        _log.warning("Bout %s failed: %s", broadcast.listing.bout, reason)
    broadcast.enter("finished" if reason is None else "failed", reason)


async def _supervise(order: worker.Order, broadcast: Broadcast) -> str | None:
    """Return why the bout failed, if it did."""
    ours, theirs = socket.socketpair()
    with theirs:
        reader, writer = await asyncio.open_connection(sock=ours)
        try:
            process = _spawn(order, theirs)
        except BaseException:
            writer.close()
            raise
    try:
        return await _pace(reader, writer, broadcast)
    except (asyncio.IncompleteReadError, ConnectionError):
        await asyncio.to_thread(process.join, 1.0)
        code = process.exitcode or 0
        how = f"was killed by signal {-code}" if code < 0 else f"stopped with exit code {code}"
        return f"its worker {how}"
    finally:
        process.kill()
        writer.close()
        await asyncio.to_thread(process.join)


def _spawn(order: worker.Order, line: socket.socket) -> BaseProcess:
    """Start a worker that never sees Ctrl-C, which a terminal sends to it as well as to us."""
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=worker.work, args=(order, line), daemon=True)
    resource_tracker.ensure_running()  # its first start would unblock the signal
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return process


async def _pace(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, broadcast: Broadcast
) -> str | None:
    clock = asyncio.get_running_loop().time
    due: float | None = None
    writer.write(bytes(LEAD_TICKS))
    while True:
        size = int.from_bytes(await reader.readexactly(worker.HEADER_BYTES))
        match _reports.decode(await reader.readexactly(size)):
            case worker.Compiling():
                broadcast.enter("compiling")
            case worker.Staged(scene, stage):
                broadcast.open(scene, stage)
            case worker.Failed(reason):
                return reason
            case worker.Tick(pose, events, last):
                if due is None:
                    due = clock() + HEAD_START
                else:
                    due = max(due + TICK, clock() - CATCH_UP)
                    await asyncio.sleep(due - clock())
                broadcast.publish(pose, events)
                broadcast.enter("running")
                if last:
                    return None
                if not writer.is_closing():
                    writer.write(bytes(1))
