"""Playing a data set's bouts, and writing each as it ends."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Unpack

from leitai.arguments import as_path, as_rules
from leitai.datasets.bout_files import STRIKES_HEADER, BoutFiles, unpack
from leitai.datasets.manifest import MANIFEST, STRIKES, Dataset, ListedBout, check_folder
from leitai.datasets.recipe import SPLITS, PlannedBout, Recipe
from leitai.datasets.strikes import Repertoire
from leitai.exports.formats import FORMATS
from leitai.studies.session import (
    Entrant,
    Session,
    WorkerOptions,
    as_count,
    enter_all,
    open_session,
)
from leitai.tournaments.organiser import Progress
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.outputs import draft, replace_file
from leitai_combat.files.settings import fold
from leitai_combat.records.replay import load_replay
from leitai_combat.rules import Rules
from leitai_combat.world.ground import ARENAS
from leitai_server.tournaments.dispatcher import make_job
from leitai_server.tournaments.entries.roster import Entry
from leitai_server.tournaments.execution.jobs import strategy_of
from leitai_server.tournaments.outcome import Outcome
from leitai_server.tournaments.plan import Location
from leitai_server.tournaments.schedule import MAX_BOUTS
from leitai_server.tournaments.store import DATABASE

FIGHTERS = ("balanced", "brawler", "counter")
MAX_FIGHTERS = 100


def dataset(
    fighters: Entrant | Iterable[Entrant] = FIGHTERS,
    *,
    out: Location,
    bouts: int = 120,
    formats: str | Iterable[str] = "npz",
    arenas: str | Iterable[str] = ARENAS,
    splits: Sequence[float] = (80, 10, 10),
    seconds: float | None = None,
    rules: Rules | Location | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    **workers: Unpack[WorkerOptions],
) -> Dataset:
    """Play `bouts` among `fighters`, in `arenas` and from varied distances, and export them.

    `formats` are extensions that `export` takes, such as "npz" and "bvh". Whole bouts go to train,
    validation and test, in the proportions of `splits`. The folder `out` gets the files, a table of
    strikes, and the manifest, which is returned. A rerun resumes, and may add bouts or formats.
    `workers`, `cluster`, the `tls_` files and `progress` are as for a tournament.
    """
    folder, rules = as_path("out", out), as_rules(rules, seconds)
    rules.sides(2)
    count = as_count("bouts", bouts, 1, MAX_BOUTS)
    extensions = _choices("format", formats, [extension[1:] for extension in FORMATS])
    recipe = Recipe(
        arenas=_choices("arena", arenas, ARENAS),
        splits=_shares(splits),
        seed=as_count("seed", seed, 0, 2**62),
        fighters=enter_all("fighters", fighters, rules, MAX_FIGHTERS),
        rules=rules,
    )
    made = Dataset(
        recipe=recipe.digest,
        fighters=tuple(entry.name for entry in recipe.fighters),
        arenas=tuple(recipe.arenas),
        formats=tuple(extensions),
        splits=dict(zip(SPLITS, recipe.splits, strict=True)),
        seed=recipe.seed,
        rules=rules,
        unplayed=count,
    )
    check_folder(folder, made.recipe)
    with open_session(folder, rules, count, progress, workers) as session:
        if not (folder / MANIFEST).exists():
            replace_file(folder / MANIFEST, made.to_json())
        listed = tuple(_play(session, list(islice(recipe.bouts(), count)), extensions, folder))
        with draft(folder / STRIKES) as strikes:
            strikes.write(STRIKES_HEADER)
            for bout in listed:
                strikes.writelines(_rows(folder / bout.files[-1]))
        made = replace(made, bouts=listed, unplayed=count - len(listed), played=session.played)
        replace_file(folder / MANIFEST, made.to_json())
    return made


def _play(
    session: Session,
    planned: Sequence[PlannedBout],
    formats: Sequence[str],
    folder: Path,
) -> Iterator[ListedBout]:
    """Each bout that was fought to its end."""
    entries = {entry for bout in planned for entry in bout.entries}
    repertoires = {entry: _repertoire(entry) for entry in entries}
    files = [
        BoutFiles(
            name=bout.name,
            split=bout.split,
            formats=formats,
            repertoires=[repertoires[entry] for entry in bout.entries],
        )
        for bout in planned
    ]
    jobs = [
        make_job(bout.entries, bout.rules, bout.seed, record=True, publish=own.pack)
        for bout, own in zip(planned, files, strict=True)
    ]

    def keep(outcome: Outcome, packed: bytes) -> None:
        if outcome.is_final:
            unpack(packed, folder)

    for bout, own, outcome in zip(planned, files, session.play(jobs, keep), strict=True):
        if bout is planned[0] and outcome.is_unplayed and not outcome.seconds:
            raise InputError(f"the first bout could not be played or exported: {outcome.note}")
        if outcome.is_final:
            _complete(own, outcome, folder)
            yield _listed(bout, outcome, own.paths, len(_rows(folder / own.strikes)))


def _rows(table: Path) -> list[bytes]:
    return table.read_bytes().splitlines(keepends=True)[1:]


def _complete(files: BoutFiles, outcome: Outcome, folder: Path) -> None:
    """Make from its replay any that a stored bout lacks."""
    if missing := [path for path in files.paths if not (folder / path).is_file()]:
        if outcome.replay is None:
            raise InputError(
                f"{folder / missing[0]}: is missing, and so is its bout's replay; delete "
                f"{folder / DATABASE} to play the bouts again"
            )
        unpack(files.pack(load_replay(folder / outcome.replay), missing), folder)


def _listed(bout: PlannedBout, outcome: Outcome, files: list[str], strikes: int) -> ListedBout:
    return ListedBout(
        name=bout.name,
        split=bout.split,
        fighters=outcome.names,
        arena=bout.rules.arena,
        start_distance=bout.rules.start_distance,
        seed=bout.seed,
        seconds=outcome.seconds,
        scores=tuple(card.score for card in outcome.fighters),
        winner=outcome.winner,
        reason=outcome.reason,
        strikes=strikes,
        files=tuple(files),
        replay=outcome.replay,
    )


def _repertoire(entry: Entry) -> Repertoire:
    moves = strategy_of(entry).load_graph().moves
    return frozenset((move.name, move.striker) for move in moves if move.striker)


def _choices(kind: str, given: str | Iterable[str], valid: Sequence[str]) -> list[str]:
    """In the order of `valid`, so that the order in which they are given changes nothing."""
    names = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    chosen = {fold(part).lstrip(".") for name in names for part in str(name).split(",")}
    for name in sorted(chosen - set(valid)) if chosen else [""]:
        raise InputError(f"{kind}s: {unknown(kind, name, valid)}")
    return [name for name in valid if name in chosen]


def _shares(splits: object) -> tuple[float, ...]:
    parts = list(splits) if isinstance(splits, Iterable) else []
    numbers = [float(part) for part in parts if isinstance(part, Real)]
    if not (
        len(numbers) == len(parts) == len(SPLITS) and min(numbers) >= 0 < sum(numbers) < math.inf
    ):
        raise InputError(
            f"splits: must be three proportions, for {', '.join(SPLITS)}, such as 80 10 10"
        )
    return tuple(round(number / sum(numbers), 9) for number in numbers)
