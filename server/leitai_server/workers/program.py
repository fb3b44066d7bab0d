"""The program of a server's worker: it fights bouts, one after another, and checks uploads."""

import gc
import logging
import sys
import threading
from collections.abc import Iterable

import msgspec
import psutil

from leitai_combat.errors import InputError
from leitai_combat.jit.kernels import on_compile
from leitai_server.workers import pipe
from leitai_server.workers.process import Send
from leitai_server.workers.runner import BoutRunner
from leitai_server.workers.strategies import as_upload, holds_capture, open_admitted, profile_of

NICENESS = 5
"""On a busy machine, the server's replies and streams go ahead of the bouts."""

_log = logging.getLogger("leitai.server")
_jobs: msgspec.msgpack.Decoder[pipe.Job] = msgspec.msgpack.Decoder(pipe.Job)


def work(jobs: Iterable[bytes], send: Send) -> None:
    me = psutil.Process()
    if sys.platform == "win32":
        me.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        me.nice(min(me.nice() + NICENESS, 19))
    gc.freeze()
    _Program(send).run(map(_jobs.decode, jobs))


class _Program:
    def __init__(self, send: Send) -> None:
        self._send_bytes = send
        self._lock = threading.Lock()  # planning threads report too, when they compile
        self._runner: BoutRunner | None = None

    def run(self, jobs: Iterable[pipe.Job]) -> None:
        with on_compile(lambda: self._send(pipe.Compiling())):
            for job in jobs:
                try:
                    self._do(job)
                except Exception as error:
                    self._send(pipe.Failed(_explain(error)))
                    self._runner = None

    def _do(self, job: pipe.Job) -> None:
        if isinstance(job, pipe.Begin):
            self._runner = BoutRunner(job)
            self._send(*self._runner.open(job))
        elif not isinstance(job, pipe.Advance):
            self._send(self._answer(job))
        elif self._runner is not None and (tick := self._runner.advance(job)):
            self._send(tick)
        if isinstance(job, pipe.Export) and job.last and self._runner is not None:
            self._runner.close()
            self._runner = None
            gc.collect()  # a bout's models are large, and some are held in cycles
            gc.freeze()  # what is left is mostly Numba's, and would take 40 ms to scan each time

    def _answer(self, question: pipe.Question) -> pipe.Answer:
        """Whatever a question raises is its sender's trouble, and the bout goes on."""
        try:
            if isinstance(question, pipe.Check):
                return _check(question)
            if self._runner is None:
                return pipe.Refused("the bout is over")
            if isinstance(question, pipe.Obey):
                return self._runner.obey(question)
            if isinstance(question, pipe.WhatIf):
                return self._runner.what_if(question)
            return self._runner.export(question)
        except Exception as error:
            return pipe.Refused(_explain(error))

    def _send(self, *reports: pipe.Report) -> None:
        with self._lock:
            for report in reports:
                self._send_bytes(msgspec.msgpack.encode(report))


def _check(question: pipe.Check) -> pipe.Checked:
    strategy = open_admitted(question.upload, question.rules)
    finished = as_upload(strategy) if holds_capture(question.upload) else None
    return pipe.Checked(profile_of(strategy), finished)


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)[:2000]
    _log.error("A worker raised an error", exc_info=error)
    return f"the worker raised {type(error).__name__}; the server's log has more"
