"""Whose fault an exception is. A seat loses by its own failures, and never by ours."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from traceback import walk_tb

from leitai_agents import terms
from leitai_agents.sampler.interface import SAMPLERS
from leitai_agents.shadows import coordinator
from leitai_agents.strategy.schema import Strategy
from leitai_combat.errors import InputError
from leitai_combat.files.names import printable

MAX_ACCOUNT = 500
"""Characters kept of an exception's message."""


class Blame:
    """In a `contest`, a seat's own exceptions are noted. Otherwise all are raised."""

    def __init__(self, strategies: Sequence[Strategy], contest: bool) -> None:
        self._strategies, self._contest = strategies, contest
        self.failures: dict[int, str] = {}
        """What went wrong first, for each seat that failed."""

    @contextmanager
    def on(self, seat: int) -> Iterator[None]:
        """Around work that is done for this seat alone."""
        try:
            yield
        except (Exception, SystemExit) as error:
            if not (self._contest and _is_own_fault(error, self._strategies[seat])):
                raise
            self.failures.setdefault(seat, account_of(error))


def account_of(error: BaseException) -> str:
    """One short line, which is safe to print."""
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return printable(" ".join(f"{kind}{error}"[:MAX_ACCOUNT].split()).removesuffix(":"))


def _is_own_fault(error: BaseException, strategy: Strategy) -> bool:
    """Whether it came of the seat's data, controllers, terms or own sampler."""
    if isinstance(error, MemoryError):  # which is the machine's
        return False
    modules = {frame.f_globals.get("__name__") for frame, _ in walk_tb(error.__traceback__)}
    return (
        isinstance(error, InputError)
        or not modules.isdisjoint((coordinator.__name__, terms.__name__))
        or bool(SAMPLERS.own([strategy.sampler.kind]))
    )
