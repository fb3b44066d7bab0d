"""From pairings to bouts, each known by the hash of all that decides it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from leitai_combat.errors import InputError
from leitai_combat.records.events import Reason
from leitai_combat.records.replay import Replay
from leitai_server.tournaments.dispatcher import make_job
from leitai_server.tournaments.entries.roster import Roster
from leitai_server.tournaments.execution.jobs import Job
from leitai_server.tournaments.formats import FORMATS, Pairing
from leitai_server.tournaments.outcome import Outcome, unfought
from leitai_server.tournaments.plan import Plan
from leitai_server.tournaments.store import Store

MAX_BOUTS = 100_000


@dataclass(frozen=True)
class BoutCount:
    """Until the results are known, a comparison is taken to go its whole length."""

    stored: list[Job]
    missing: list[Job]

    @property
    def total(self) -> int:
        return len(self.stored) + len(self.missing)


class Schedule:
    """Making one checks that there are enough entries for the format."""

    def __init__(
        self, plan: Plan, roster: Roster, publish: Callable[[Replay], bytes] | None = None
    ) -> None:
        self.plan, self.roster, self._publish = plan, roster, publish
        count = len(roster.entries)
        if plan.format == "compare" and count != 2:
            raise InputError(f"entries: a comparison takes two that can fight, not {count}")
        if plan.format == "gauntlet" and not (count and roster.opponents):
            raise InputError("entries: a gauntlet needs an entry and an opponent that can fight")
        if len(roster.everyone) < 2:
            raise InputError(f"entries: a tournament needs two or more that can fight, not {count}")
        rivals = roster.opponents or roster.entries
        if roster.remotes and (coded := [entry.name for entry in rivals if entry.code]):
            raise InputError(
                f"entries: {coded[0]} uses registered code, so it cannot meet a remote entry"
            )
        if roster.remotes and (bots := [entry.name for entry in rivals if entry.bot]):
            raise InputError(
                f"entries: {bots[0]} is a bot, so it cannot meet a remote entry; "
                "enter it as one too, with `leitai play`"
            )

    def jobs(self, pairings: Sequence[Pairing]) -> list[Job]:
        """Every pairing plays the same seeds, from both corners."""
        plan, publish = self.plan, self._publish
        return [
            make_job(entries, plan.rules, seed, record=plan.keeps_replay(seed), publish=publish)
            for pairing in pairings
            for seed in plan.seeds
            for entries in (pairing, pairing[::-1])
        ]

    def forecast(self, store: Store) -> BoutCount:
        """Run through the format without playing."""
        stored: list[Job] = []
        missing: list[Job] = []
        guess: Reason = "no_contest" if self.plan.format == "compare" else "draw"

        def pretend(pairings: Sequence[Pairing]) -> Iterator[Outcome]:
            if len(stored) + len(missing) + 2 * len(self.plan.seeds) * len(pairings) > MAX_BOUTS:
                raise InputError(
                    f"bouts: more in all than the limit of {MAX_BOUTS:,}; ask for fewer, "
                    'or for format = "swiss"'
                )
            for job in self.jobs(pairings):
                outcome = store.get(job.key, job.names)
                (stored if outcome else missing).append(job)
                yield outcome or unfought(job.names, job.seed, None, guess, "")

        FORMATS[self.plan.format](self.plan, self.roster, pretend)
        return BoutCount(stored, missing)
