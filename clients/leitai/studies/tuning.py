"""Searching a strategy's settings by CMA-ES (Hansen 2016), and testing the result on fresh seeds.

The search is seeded and every bout is stored, so a rerun retraces it without playing, and goes on.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Unpack

import msgspec
import numpy as np
from cmaes import CMA
from rich.console import Group, RenderableType

from leitai.arguments import as_float, as_rules
from leitai.studies.editing import STRATEGY_FILE, Editor
from leitai.studies.printing import Printable, line, table
from leitai.studies.search_space import Dimension, find_dimensions, values_at
from leitai.studies.session import (
    Entrant,
    Session,
    WorkerOptions,
    as_count,
    as_entrant,
    as_folder,
    enter,
    enter_all,
    open_session,
)
from leitai.studies.shares import (
    MAX_BOUTS,
    Interval,
    check_played,
    gain_of,
    paired_seeds,
    run_gauntlet,
    share_of,
)
from leitai.tournaments.organiser import Progress
from leitai_agents.strategy.budget import budget
from leitai_agents.strategy.schema import Strategy, load_strategy
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError, check_range
from leitai_combat.files.names import MAX_NAME
from leitai_combat.files.outputs import replace_file, writing
from leitai_combat.files.sources import Source
from leitai_combat.rules import Rules
from leitai_server.tournaments.entries.roster import Entry
from leitai_server.tournaments.plan import Location

FOLDER, RESULTS = "tuned", "tuning.json"
POSES = "moves.*.keys.*"
SEEDS_APART = 1_000_000
"""Each `seed` has this many bouts' seeds: first the test's, then the search's. None has the lowest,
which are left to benchmarks and tournaments."""
_DRAWS = 200
_TIE_BREAK = 1e-3
"""Percentage points for each point of margin, so that candidates who never score still rank."""


class TunedSetting(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    before: float
    after: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Tuning(Printable):
    strategy: Strategy = field(repr=False, metadata={"json": False})
    against: tuple[str, ...]
    settings: tuple[TunedSetting, ...] = field(repr=False)
    before: Interval
    after: Interval
    gain: Interval
    """Like `before` and `after`, in the share of the points on `test_bouts` of fresh seeds."""
    test_bouts: int
    test_seed: int
    generations: tuple[float, ...] = field(repr=False)
    """The mean share of each one's candidates."""
    played: int = field(metadata={"json": False})

    def __rich__(self) -> RenderableType:
        rows = [
            [one.name, f"{one.before:g}", f"{one.after:g}", f"{one.low:g} to {one.high:g}"]
            for one in self.settings
        ]
        verdict = "a gain" if self.gain.low > 0 else "a loss" if self.gain.high < 0 else "unclear"
        return Group(
            table(["setting"], ["before", "after", "searched"], rows),
            line(f"Mean share by generation: {' '.join(f'{s:.0f}' for s in self.generations)}"),
            line(
                f"Share of the points against {', '.join(self.against)}, in {self.test_bouts} "
                "bouts each on fresh seeds, with 95% intervals:"
            ),
            line(f"  before  {self.before}"),
            line(f"  after   {self.after}"),
            line(f"  change  {self.gain:+}: {verdict}", "bold"),
        )


class _Candidate(NamedTuple):
    point: Floats
    entry: Entry


def tune(
    strategy: Entrant,
    settings: str | Iterable[str] = (),
    *,
    against: Entrant | Iterable[Entrant] | None = None,
    poses: bool = False,
    out: Location | None = None,
    generations: int = 12,
    population: int | None = None,
    bouts: int = 2,
    test_bouts: int = 40,
    spread: float = 0.2,
    seconds: float | None = None,
    rules: Rules | Location | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    **workers: Unpack[WorkerOptions],
) -> Tuning:
    """Search `settings` for the greatest share of the points `against` some opponents, or itself.

    A setting is a name or a pattern, with perhaps a range: "weights.*", "style.distance=0.6:1.2".
    `poses` adds every number in the graph's key poses. With neither, the weights and the distance
    are searched. In each of `generations`, a `population` of candidates play `bouts` against each
    opponent. The first are drawn with a `spread` that is a share of each range.

    The result has the tuned `strategy`, and its `gain` over `test_bouts` of fresh seeds. The folder
    `out` keeps it, and the bouts from which a rerun resumes. `workers`, `cluster`, the `tls_` files
    and `progress` are as for a tournament.
    """
    rules, original = as_rules(rules, seconds), _in_place(strategy)
    generations = as_count("generations", generations, 1, 10_000)
    population = None if population is None else as_count("population", population, 4, 1000)
    seeds, tests = paired_seeds("bouts", bouts, 2), paired_seeds("test_bouts", test_bouts, 4)
    first = SEEDS_APART * (1 + as_count("seed", seed, 0, 2**32 - 1))
    check_range("spread", as_float("spread", spread), 0.001, 1)
    folder = as_folder(out, (FOLDER, RESULTS))
    _check_not_replaced(strategy, folder)
    baseline = enter(original, rules)
    opponents = [baseline] if against is None else enter_all("against", against, rules)

    name = f"{original.name.removesuffix(' tuned')[: MAX_NAME - len(' tuned')]} tuned"
    editor = Editor(original.changed(name=name))
    dimensions = find_dimensions(editor, _wishes(settings, poses, original, rules))
    search = _Search(editor, dimensions, rules, spread, population, seed)
    total = 2 * len(opponents) * (generations * search.population * seeds + 2 * tests)
    with open_session(folder, rules, total, progress, workers) as session:
        starts = range(first + MAX_BOUTS, first + MAX_BOUTS + generations * seeds, seeds)
        means = [search.step(session, opponents, range(at, at + seeds)) for at in starts]
        best = search.best()
        entries, fresh = [baseline, best.entry], range(first, first + tests)
        check_played(records := run_gauntlet(session, entries, opponents, rules, fresh))
        values = values_at(dimensions, best.point)
        tuning = Tuning(
            strategy=editor.edited(values),
            against=tuple(opponent.name for opponent in opponents),
            settings=tuple(
                TunedSetting(
                    name=one.names[0],
                    before=one.start,
                    after=values[one.names[0]],
                    low=one.low,
                    high=one.high,
                )
                for one in dimensions
            ),
            before=share_of(records[0]),
            after=share_of(records[1]),
            gain=gain_of(records[1], records[0]),
            test_bouts=2 * tests,
            test_seed=first,
            generations=tuple(means),
            played=session.played,
        )
        if folder is not None:
            _write(folder / FOLDER, editor.files(values))
            replace_file(folder / RESULTS, tuning.to_json())
    return tuning


class _Search:
    def __init__(
        self,
        editor: Editor,
        dimensions: Sequence[Dimension],
        rules: Rules,
        spread: float,
        population: int | None,
        seed: int,
    ) -> None:
        self._editor, self._dimensions, self._rules = editor, dimensions, rules
        self._optimiser = CMA(
            mean=np.array([one.share(one.start) for one in dimensions]),
            sigma=spread,
            bounds=np.tile([0.0, 1.0], (len(dimensions), 1)),
            population_size=population,
            seed=seed,
        )
        self.population: int = self._optimiser.population_size
        self._leader: _Candidate | None = None

    def step(self, session: Session, opponents: Sequence[Entry], seeds: range) -> float:
        """One generation, whose candidates share their seeds. Returns their mean share."""
        candidates = [self._draw() for _ in range(self.population)]
        entries = [candidate.entry for candidate in candidates]
        records = run_gauntlet(session, entries, opponents, self._rules, seeds)
        if not (played := [record.share for record in records if not record.unplayed]):
            check_played(records)
        costs = [
            np.inf if record.unplayed else -record.share - _TIE_BREAK * record.margins.mean()
            for record in records
        ]
        self._optimiser.tell([(one.point, c) for one, c in zip(candidates, costs, strict=True)])
        self._leader = candidates[np.argmin(costs)]
        return round(float(np.mean(played)), 2)

    def best(self) -> _Candidate:
        """The distribution's mean if it is valid, since the best sample is mostly the luckiest."""
        with suppress(InputError):
            return self._candidate(self._optimiser.mean)
        assert self._leader is not None
        return self._leader

    def _draw(self) -> _Candidate:
        """Values that are valid one by one may not be together, as when two key times cross."""
        for _ in range(_DRAWS - 1):
            with suppress(InputError):
                return self._candidate(self._optimiser.ask())
        try:
            return self._candidate(self._optimiser.ask())
        except InputError as error:
            raise InputError(
                f"none of {_DRAWS} candidates was valid; narrow the ranges or the spread: {error}"
            ) from None

    def _candidate(self, point: Floats) -> _Candidate:
        strategy = self._editor.edited(values_at(self._dimensions, point))
        return _Candidate(point, enter(strategy, self._rules))


def _wishes(
    settings: str | Iterable[str], poses: bool, strategy: Strategy, rules: Rules
) -> list[str]:
    if not isinstance(settings, Iterable) or isinstance(settings, dict):
        raise InputError(f"settings: must be a list of names, not {settings!r:.60}")
    wishes = [POSES] * poses + ([settings] if isinstance(settings, str) else list(settings))
    return wishes or ["weights.*"] * bool(budget(strategy, rules).rollouts) + ["style.distance"]


def _in_place(source: Entrant) -> Strategy:
    """An entry's folder is not read into memory, so that its graph's files can be found again."""
    strategy = as_entrant(source)
    if isinstance(source, Strategy) or not Source(Path(source, STRATEGY_FILE)).exists():
        return strategy
    return load_strategy(Path(source, STRATEGY_FILE)).changed(name=strategy.name)


def _check_not_replaced(strategy: Entrant, folder: Path | None) -> None:
    if folder is not None and not isinstance(strategy, Strategy):
        source = Path(os.path.realpath(strategy))
        if source.is_relative_to(os.path.realpath(folder / FOLDER)):
            raise InputError(f"{strategy}: would be replaced by the result; use another folder")


def _write(folder: Path, files: dict[str, bytes]) -> None:
    with writing(folder):
        folder.mkdir(exist_ok=True)
    for name, content in files.items():
        replace_file(folder / name, content)
