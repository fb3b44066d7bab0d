"""What long commands share: progress on standard error, and a tidy way out."""

import bisect
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

_LOG_SECONDS = 30
"""Between lines of progress, when standard error is no terminal."""
_ENOUGH = 4
"""Bouts from which to tell the time remaining."""


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float], None]]:
    """Yield a function of (done, total). If kernels have to be compiled first, say so."""
    from rich.console import Console
    from rich.progress import Progress

    from leitai_combat.jit.kernels import COMPILING, on_compile

    console = Console(stderr=True, highlight=False)

    @cache
    def announce() -> None:
        console.print(COMPILING)

    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    with bar, on_compile(announce):
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def bout_progress() -> Iterator[Callable[[float, float], None]]:
    """A bar on a terminal, and a line now and then in a log."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

    from leitai.tournaments.estimate import duration

    console = Console(stderr=True, highlight=False)
    columns = (SpinnerColumn(), BarColumn(), TextColumn("{task.description}"))
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("Starting", total=None)
    logged = time.monotonic()
    times: list[float] = []

    def show(done: float, total: float) -> None:
        nonlocal logged
        times.append(now := time.monotonic())
        text = f"{done:.0f} of {total:.0f} bouts"
        if len(times) > _ENOUGH:
            text += f", about {duration((total - done) * _pace(times))} left"
        bar.update(task, completed=done, total=total, description=text)
        if not console.is_terminal and now - logged >= _LOG_SECONDS:
            logged = now
            console.print(text)

    with bar:
        yield show


def _pace(times: list[float]) -> float:
    """Seconds for each bout, from the start and each bout's end. Workers are slow at first."""
    lately = 0.75 * (times[-1] - times[0])
    return lately / (len(times) - bisect.bisect_left(times, times[-1] - lately))


@contextmanager
def interrupted_by_sigterm() -> Iterator[None]:
    """A job scheduler's signal stops the block as tidily as Ctrl-C."""
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)
