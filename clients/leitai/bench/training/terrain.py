"""What the terrain loop achieves on ground that no training saw, in MuJoCo as in a bout."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from leitai.bench.figure import Figure, Goal
from leitai.bench.series import Series
from leitai_agents.footwork.weights import Footwork, flat_ring_footwork, footwork_of, load_footwork
from leitai_agents.strategy.schema import load_strategy
from leitai_agents.training.environment import boxing_guard
from leitai_agents.training.simulators import MujocoSimulator
from leitai_agents.training.terrain.cleanup import clean_up
from leitai_agents.training.terrain.course import KINDS, Course, cross
from leitai_agents.training.terrain.run import PLAIN, SHIPPED, UNCORRECTED, RunFolder
from leitai_agents.training.terrain.tracking import track
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.body.loading import load_body
from leitai_combat.errors import InputError
from leitai_combat.rules import Rules
from leitai_combat.world.ground import ARENAS

COURSES_PER_BOUT = 20
SPEED = 0.5
"""The commanded speed of a crossing, in m/s."""

_AT_ONCE = 200  # courses, whose height grids take half a megabyte each


def measure_terrain(series: Series, path: Path | None = None) -> Iterator[Figure]:
    """`path` is a footwork file, or the folder of a run. Bouts use the shipped weights alone."""
    body, first = load_body(series.body), series.seeds[0]
    trial = _Trial(body, range(first, first + COURSES_PER_BOUT * len(series.seeds)), series.workers)
    if path is None:
        run, final = SHIPPED if body is load_body("boxer") else None, footwork_of(body)
    elif path.is_dir():
        run = RunFolder(path)
        if not (iterations := run.iterations()):
            raise InputError(f"{path}: the run has not finished its first iteration")
        final = load_footwork(run.footwork(iterations[-1]), body)
    else:
        run, final = None, load_footwork(path, body)

    if run is not None and find_spec("torch") is not None:
        yield from _table(trial, run)
    yield from _crossings(trial, final, run)
    if path is None:
        yield from _bouts(series)


@dataclass(frozen=True)
class _Trial:
    body: Body
    seeds: range
    threads: int

    def batches(self) -> Iterator[list[Course]]:
        for start in range(0, len(self.seeds), _AT_ONCE):
            yield [Course(seed) for seed in self.seeds[start : start + _AT_ONCE]]

    def cross(self, footwork: Footwork) -> tuple[Floats, Floats]:
        """100 for each course that was crossed, and 100 for each on which the fighter fell."""
        guard = boxing_guard(self.body, footwork)
        runs = (
            cross(self.body, footwork, some, SPEED, MujocoSimulator, self.threads, guard)
            for some in self.batches()
        )
        crossed, fell = 100.0 * np.hstack([(some.finished, some.fell) for some in runs])
        return crossed, fell


def _table(trial: _Trial, run: RunFolder) -> Iterator[Figure]:
    """A row for each iteration. The uncorrected generator stands beside the second."""
    iterations, successes = run.iterations(), []
    for at in iterations:
        row = _row(trial, run, at, at, f"iteration {at}")
        successes.append(row[0].value)
        yield from row
    if 2 in iterations and run.generator(UNCORRECTED).exists():
        yield from _row(trial, run, UNCORRECTED, 2, "no physics correction")
    rise = successes[-1] - successes[0]
    yield Figure("rise in tracking success, first to last", rise, "points", (">", 0))


def _row(
    trial: _Trial, run: RunFolder, source: int | str, tracker: int, name: str
) -> Sequence[Figure]:
    """Flaws are those of the generator's own output. The tracker is given it cleaned up."""
    import torch

    from leitai_agents.training.terrain.generator import load_generator
    from leitai_agents.training.terrain.proposals import find_flaws, propose

    torch.set_num_threads(trial.threads)
    body, rows, sizes = trial.body, [], []
    generator = load_generator(run.generator(source), body)
    footwork = load_footwork(run.footwork(tracker), body)
    for courses in trial.batches():
        motions = propose(generator, courses, courses[0].seed)
        clips = [clean_up(motion, body, footwork) for motion in motions]
        runs = track(body, footwork, clips, MujocoSimulator, trial.threads)
        ends = runs.qpos[runs.ticks - 1, np.arange(len(courses)), :2]
        left = np.linalg.norm(ends - [course.goal for course in courses], axis=1).mean()
        rows.append([runs.finished.mean(), left, *find_flaws(generator.skeleton, motions)])
        sizes.append(len(courses))
    success, tracked, generated, depth, jerk = np.average(rows, 0, sizes).tolist()
    return [
        Figure(f"{name}: tracking success", 100 * success, "%"),
        Figure(f"{name}: distance left, tracked", tracked, "m"),
        Figure(f"{name}: distance left, generated", generated, "m"),
        Figure(f"{name}: penetration", 1000 * depth, "mm"),
        Figure(f"{name}: high-jerk frames", 100 * jerk, "%"),
    ]


def _crossings(trial: _Trial, final: Footwork, run: RunFolder | None) -> Iterator[Figure]:
    fighters = {"final fighter": final, "flat-ring footwork": flat_ring_footwork(trial.body)}
    if run is not None and run.footwork(PLAIN).exists():
        fighters["plain PPO"] = load_footwork(run.footwork(PLAIN), trial.body)
        fighters["first iteration"] = load_footwork(run.footwork(1), trial.body)
    kinds = np.array([Course(seed).kind for seed in trial.seeds])
    falls: list[float] = []
    for name, footwork in fighters.items():
        crossed, fell = trial.cross(footwork)
        goal: Goal = None if falls else (">=", 85)
        falls.append(float(fell.mean()))
        yield Figure(f"{name}: crosses", float(crossed.mean()), "%", goal)
        for kind in KINDS:
            yield Figure(f"{name}: crosses {kind}", float(crossed[kinds == kind].mean()), "%")
        yield Figure(f"{name}: falls", falls[-1], "%")
    if falls[1]:
        share = 100 * falls[0] / falls[1]
        yield Figure("final fighter's falls, of flat-ring footwork's", share, "%", ("<=", 100 / 3))


@dataclass(frozen=True)
class _OnGround(Series):
    arena: str = "ring"

    @property
    def rules(self) -> Rules:
        return super().rules.changed(arena=self.arena)


def _bouts(series: Series) -> Iterator[Figure]:
    """`balanced` against itself in each arena."""
    balanced, slips, lengths = load_strategy("balanced").changed(body=series.body), [], []
    for arena in ARENAS[1:]:
        tapes = _OnGround(**vars(series), arena=arena).play(balanced, balanced)
        cards = [card for tape in tapes for card in tape.result.fighters]
        slips.append(sum(card.slips for card in cards))
        lengths.append(sum(tape.result.seconds for tape in tapes) / 60)
        yield Figure(f"{arena}: falls that no hit caused", slips[-1] / lengths[-1], "a minute")
        yield Figure(f"{arena}: hits", sum(card.landed for card in cards) / lengths[-1], "a minute")
    mean = sum(slips) / sum(lengths)
    yield Figure("terrain bouts: falls that no hit caused", mean, "a minute", ("<", 2))
