"""The loop: fit the generator, generate, train the tracker, keep what it tracked, and repeat.

Each stage reads and writes files of the run's folder, and has a random stream of its own, so a
run goes on from the first stage that its log lacks.
"""

import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
import torch

from leitai_agents.footwork.stepper import STEPPER
from leitai_agents.footwork.weights import Footwork, flat_ring_footwork, load_footwork
from leitai_agents.training.simulators import LaneSimulator
from leitai_agents.training.terrain import generator as generators
from leitai_agents.training.terrain.cleanup import TerrainClip, clean_up
from leitai_agents.training.terrain.course import cross, training_courses
from leitai_agents.training.terrain.distillation import distil
from leitai_agents.training.terrain.fitting import fit_generator
from leitai_agents.training.terrain.motions import (
    CourseMotion,
    load_motions,
    recorded,
    save_motions,
)
from leitai_agents.training.terrain.proposals import find_flaws, propose
from leitai_agents.training.terrain.run import PLAIN, UNCORRECTED, Recipe, RunFolder, StageLog
from leitai_agents.training.terrain.tracker_stage import (
    Machine,
    UpdateRange,
    open_to_terrain,
    train_tracker,
)
from leitai_agents.training.terrain.tracking import correct
from leitai_combat.arrays import Record
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError

_MILD = 0.35  # the worst severity of the first recordings' ground
_SPEEDS = (0.45, 0.7)
_ASTRAY = 2.0  # metres from its goal: such a motion would teach that the target does not matter
_POINTS = 20  # of a stage's curve

_Work: TypeAlias = Generator[tuple[int, int], None, StageLog]
"""A stage at work yields how much it has done, and of how much."""


class Progress(NamedTuple):
    stage: str
    done: int
    total: int
    log: StageLog | None = None
    """Given once the stage is finished and saved."""


def train_terrain(
    body: Body, recipe: Recipe, run: RunFolder, machine: Machine, compare: bool
) -> Iterator[Progress]:
    """Do the stages that are left. With `compare`, the two baselines follow the loop."""
    _check_device(machine.device)
    torch.set_num_threads(machine.threads)
    if not (flat := flat_ring_footwork(body)).network.tracks_carriage:
        raise InputError(
            f"the footwork of {body.name!r} drives only its legs: run `leitai train footwork` again"
        )
    loop = _Loop(body=body, recipe=recipe, run=run, machine=machine, flat=flat)
    log = run.begin(recipe)
    for name, stage in loop.stages(compare):
        if name in log.stages:
            continue
        random = np.random.default_rng([recipe.seed, zlib.crc32(name.encode())])
        torch.manual_seed(random.integers(2**63))
        yield Progress(name, 0, 1)
        work = stage(random)
        try:
            while True:
                done, total = next(work)
                yield Progress(name, done, total)
        except StopIteration as end:
            log.stages[name] = end.value
        run.write(log)
        yield Progress(stage=name, done=1, total=1, log=log.stages[name])


def _check_device(device: str) -> None:
    try:
        torch.zeros(1, dtype=torch.float64, device=device).cpu()
    except (AssertionError, ImportError, RuntimeError, TypeError) as error:
        reason = str(error).splitlines()[0][:200]
        raise InputError(f"device: cannot use {device!r}; try cpu or cuda: {reason}") from None


@dataclass(frozen=True)
class _Loop:
    body: Body
    recipe: Recipe
    run: RunFolder
    machine: Machine
    flat: Footwork

    def stages(self, compare: bool) -> Iterator[tuple[str, Callable[[np.random.Generator], _Work]]]:
        yield "record", self._record
        for at in range(1, self.recipe.iterations + 1):
            yield f"fit {at}", partial(self._fit, at)
            yield f"generate {at}", partial(self._generate, at)
            yield f"track {at}", partial(self._track, at)
            yield f"keep {at}", partial(self._keep, at)
        if compare:
            yield f"fit {UNCORRECTED}", self._fit_uncorrected
            yield f"track {PLAIN}", self._track_plain

    def _record(self, random: np.random.Generator) -> _Work:
        courses = training_courses(self.recipe.recordings, 0, _MILD, random)
        speeds = random.uniform(*_SPEEDS, len(courses))
        runs = cross(self.body, self.flat, courses, speeds, LaneSimulator, self.machine.threads)
        motions = recorded(runs, courses)
        if not motions:
            raise InputError(f"the footwork of {self.body.name!r} crosses no ground: train it more")
        save_motions(self.run.motions(0), self.body, motions)
        yield 1, 1
        return StageLog(metrics={"motions kept": len(motions)})

    def _fit(self, at: int, random: np.random.Generator) -> _Work:
        sets = (load_motions(self.run.motions(before), self.body) for before in range(at))
        arrived = [one for some in sets for one in some if one.distance_left < _ASTRAY]
        return self._fit_on(arrived, at - 1, at, random)

    def _fit_uncorrected(self, random: np.random.Generator) -> _Work:
        """The second fit, had the first clips joined the motions without any physics."""
        clips = [clip.motion(self.body) for clip in self._clips(1)]
        return self._fit_on(
            load_motions(self.run.motions(0), self.body) + clips, 1, UNCORRECTED, random
        )

    def _fit_on(
        self,
        motions: Sequence[CourseMotion],
        start: int,
        name: int | str,
        random: np.random.Generator,
    ) -> _Work:
        recipe, losses = self.recipe, []
        if start:
            generator = generators.load_generator(self.run.generator(start), self.body)
        else:
            generator = generators.Generator(self.body, recipe.width, recipe.layers)
        generator.to(self.machine.device)
        for loss in fit_generator(generator, motions, recipe.generator_steps, random):
            losses.append(loss)
            yield len(losses), recipe.generator_steps
        generators.save_generator(self.run.generator(name), generator)
        return StageLog(_curve(losses), {"motions": len(motions)})

    def _generate(self, at: int, random: np.random.Generator) -> _Work:
        generator = generators.load_generator(self.run.generator(at), self.body)
        courses = training_courses(self.recipe.courses, 0.6, 1.6, random)
        seed = int(random.integers(2**63))
        motions = propose(generator.to(self.machine.device), courses, seed, self.recipe.seconds)
        save_motions(self.run.proposals(at), self.body, motions)
        yield 1, 1
        flaws = find_flaws(generator.skeleton, motions)
        return StageLog(
            metrics={
                "distance left, m": flaws.distance_left,
                "penetration, mm": 1000 * flaws.penetration,
                "high-jerk frames, %": 100 * flaws.high_jerk,
            }
        )

    def _clips(self, at: int) -> list[TerrainClip]:
        motions = load_motions(self.run.proposals(at), self.body)
        return [clean_up(motion, self.body, self.flat) for motion in motions]

    def _track(self, at: int, random: np.random.Generator) -> _Work:
        """One checkpoint carries the tracker, its critic and its optimiser through the run."""
        recipe, clips = self.recipe, self._clips(at)
        stepper = distil(clips, self.body, recipe.distil_steps, random)
        first, last, total = (recipe.updates * count for count in (at - 1, at, recipe.iterations))
        updates = UpdateRange(first=first, last=last, total=total)
        return self._train_tracker(stepper, clips, updates, "tracker", at, random)

    def _track_plain(self, random: np.random.Generator) -> _Work:
        """No generator: the gait's feet go to the ground's heights, and PPO must find the rest.

        Its rate and its disturbances follow the same schedule as in the loop's first iteration.
        """
        recipe = self.recipe
        updates = UpdateRange(0, recipe.plain_updates, recipe.plain_updates * recipe.iterations)
        return self._train_tracker(np.zeros(1, STEPPER), [], updates, PLAIN, PLAIN, random)

    def _train_tracker(
        self,
        stepper: Record,
        clips: Sequence[TerrainClip],
        updates: UpdateRange,
        checkpoint: str,
        name: int | str,
        random: np.random.Generator,
    ) -> _Work:
        network, saved = open_to_terrain(self.flat.network), self.run.checkpoint(checkpoint)
        if updates.first and not saved.exists():
            raise InputError(f"{saved}: is missing, so this run cannot go on")
        start = self.flat._replace(network=network, stepper=stepper)
        out, rewards, falls = self.run.footwork(name), [], []
        for update in train_tracker(
            self.body, start, clips, self.recipe.fighters, updates, saved, out, self.machine, random
        ):
            rewards.append(update.reward)
            falls.append(update.figures["falls a minute"])
            yield update.done - updates.first, updates.last - updates.first
        return StageLog(_curve(rewards), {"falls a minute": _curve(falls)[-1]} if falls else {})

    def _keep(self, at: int, random: np.random.Generator) -> _Work:
        footwork = load_footwork(self.run.footwork(at), self.body)
        clips, threads = self._clips(at), self.machine.threads
        motions, success = correct(self.body, footwork, clips, LaneSimulator, threads)
        save_motions(self.run.motions(at), self.body, motions)
        yield 1, 1
        return StageLog(
            metrics={"tracking success, %": 100 * success, "motions kept": len(motions)}
        )


def _curve(values: list[float]) -> list[float]:
    stretches = np.array_split(values, min(_POINTS, len(values))) if values else []
    return [round(float(stretch.mean()), 4) for stretch in stretches]
