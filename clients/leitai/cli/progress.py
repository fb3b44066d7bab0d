"""The progress bar that long commands share. It goes to standard error, on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache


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
