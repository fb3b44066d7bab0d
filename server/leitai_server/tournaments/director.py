"""Running a tournament: its format draws each stage, and a dispatcher plays it."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from leitai_server.tournaments.dispatcher import Dispatcher
from leitai_server.tournaments.execution.jobs import Executor
from leitai_server.tournaments.formats import FORMATS, Conclusion, Pairing
from leitai_server.tournaments.outcome import Outcome
from leitai_server.tournaments.schedule import Schedule
from leitai_server.tournaments.store import Store


class _UnplayedError(Exception):
    """The next stage would be drawn from the results of bouts that were not played."""


class Director:
    """`on_end` gets each newly played bout, once it is stored, with its page if it has one."""

    def __init__(
        self,
        schedule: Schedule,
        store: Store,
        executor: Executor,
        on_end: Callable[[Outcome, bytes | None], None],
    ) -> None:
        self._schedule, self._dispatcher = schedule, Dispatcher(store, executor, on_end)
        self.outcomes: list[Outcome] = []
        """In the format's order, whatever the order in which they ended."""
        self._stage = 0

    def run(self) -> Conclusion:
        """Nothing is concluded over unplayed bouts."""
        plan = self._schedule.plan
        try:
            with self._dispatcher:
                conclusion = FORMATS[plan.format](plan, self._schedule.roster, self._play)
            self._check_played()
        except _UnplayedError as error:
            return Conclusion(verdict=str(error))
        return conclusion

    def _check_played(self) -> None:
        if count := sum(outcome.is_unplayed for outcome in self.outcomes):
            bouts = "1 bout" if count == 1 else f"{count} bouts"
            raise _UnplayedError(f"No winner: {bouts} could not be played. Run again to go on.")

    def _play(self, pairings: Sequence[Pairing]) -> Iterator[Outcome]:
        self._check_played()
        self._stage += 1
        for outcome in self._dispatcher.play(self._schedule.jobs(pairings)):
            self.outcomes.append(replace(outcome, stage=self._stage))
            yield self.outcomes[-1]
