"""One bout as a worker gets it. A job carries all that it needs, so no file system is shared."""

import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from msgspec.structs import asdict, replace

from leitai_agents.strategy.bundles import Bundle, open_bundle
from leitai_agents.strategy.eligibility import check_entrant
from leitai_agents.strategy.schema import Strategy
from leitai_combat.errors import InputError
from leitai_combat.records.replay import Entry as ReplayEntry
from leitai_combat.records.replay import Pose, Replay, ReplayWriter, load_replay
from leitai_combat.rules import Rules
from leitai_server.blame import account_of
from leitai_server.bout import Bout
from leitai_server.breakdown import MoveLog, break_down
from leitai_server.isolation.process import BotProcess
from leitai_server.tournaments.engine import engine_digest
from leitai_server.tournaments.entries.roster import Entry
from leitai_server.tournaments.outcome import Outcome, unfought


@dataclass(frozen=True)
class Job:
    key: str
    entries: tuple[Entry, ...]
    """By seat."""
    rules: Rules
    seed: int
    engine: str
    record: bool = False
    publish: Callable[[Replay], bytes] | None = None
    """Makes a page of a recorded bout. Workers call it, so that its cost is shared among them."""
    live: Path | None = None
    """Where a worker on this machine writes the replay as the bout goes, for others to follow."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self.entries)

    @property
    def is_remote(self) -> bool:
        return not all(isinstance(entry.fighter, Bundle) for entry in self.entries)


@dataclass(frozen=True)
class Played:
    outcome: Outcome
    replay: bytes | None = None
    page: bytes | None = None


class Executor(Protocol):
    """Somewhere to play bouts. A future that raises or is cancelled may be submitted again."""

    is_local: bool
    """Whether its workers see this machine's disk."""

    @property
    def slots(self) -> int:
        """How many bouts it plays at once, just now."""

    def submit(self, job: Job) -> Future[Played]: ...


def play(job: Job) -> Played:
    if job.engine != engine_digest():
        raise InputError("the worker has another version of Leitai, MuJoCo, Numba, NumPy or SciPy")
    strategies, failures = [], {}
    for seat, entry in enumerate(job.entries):
        try:
            if entry.code is not None:
                entry.code.register()
            strategies.append(strategy_of(entry))
            check_entrant(strategies[-1], job.rules)
        except (ImportError, MemoryError, OSError):  # something that this machine lacks
            raise
        except Exception as error:
            failures[seat] = account_of(error)
    if failures:
        winner = next((seat for seat in range(len(job.entries)) if seat not in failures), None)
        return Played(unfought(job.names, job.seed, winner, "failure", _note(failures)))
    with ExitStack() as stack:
        bots = {
            seat: stack.enter_context(BotProcess(entry.bot.script, entry.bot.isolation, job.seed))
            for seat, entry in enumerate(job.entries)
            if entry.bot is not None
        }
        played = _record(job, Bout(strategies, job.rules, job.seed, contest=True, bots=bots))
    logs = tuple(bots[seat].log if seat in bots else None for seat in range(len(strategies)))
    return Played(replace(played.outcome, logs=logs), played.replay, played.page)


def _record(job: Job, bout: Bout) -> Played:
    if job.live is not None:
        with ReplayWriter(job.live) as writer:
            outcome = _fight(bout, writer.write)
        return _packed(job, outcome, job.live)
    if not job.record:
        return Played(_fight(bout, lambda _: None))
    entries: list[ReplayEntry] = []  # held back, so that a killed worker leaves no file behind
    outcome = _fight(bout, entries.extend)
    with tempfile.TemporaryDirectory(prefix="leitai-") as folder:
        with ReplayWriter(path := Path(folder, "bout.leitai")) as writer:
            writer.write(entries)
        return _packed(job, outcome, path)


def strategy_of(entry: Entry) -> Strategy:
    assert isinstance(entry.fighter, Bundle)
    return replace(open_bundle(entry.fighter, entry.name), name=entry.name)


def _packed(job: Job, outcome: Outcome, replay: Path) -> Played:
    """The outcome, with as much of the replay as the job asks for."""
    if not job.record:
        return Played(outcome)
    page = None if job.publish is None else job.publish(load_replay(replay))
    return Played(outcome, replay.read_bytes(), page)


def _fight(bout: Bout, write: Callable[[list[ReplayEntry]], None]) -> Outcome:
    began, moves, poses = time.perf_counter(), MoveLog(), [bout.pose()]
    write([bout.scene, *poses])
    while not bout.over:
        write(entries := bout.tick())
        moves.add(entries)
        poses += (replace(one, qpos=b"") for one in entries if isinstance(one, Pose))
    result = bout.result(round(time.perf_counter() - began, 2))
    diverged = "the simulation diverged" if result.reason == "no_contest" else ""
    breakdowns = break_down(bout.scene, bout.events, moves, poses)
    return Outcome(**asdict(result), note=_note(bout.failures) or diverged, breakdowns=breakdowns)


def _note(failures: Mapping[int, str]) -> str:
    """By seat, as entries that are alike share their bouts."""
    return "; ".join(f"seat {seat}: {why}" for seat, why in sorted(failures.items()))
