"""What whole-body fragments can do with no footwork, and how long they take to learn."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai_agents.graphs.authoring import load_graph, load_unlearned
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.mocap.retargeting import retarget
from leitai_agents.training.samcon.cost import Cost
from leitai_agents.training.samcon.fragments import Fragments
from leitai_agents.training.samcon.loop import learn_graph
from leitai_agents.training.samcon.motion_graph import STAND, motion_graph
from leitai_agents.training.samcon.robustness import upright_share, without_feedback
from leitai_agents.training.samcon.simulation import Simulator
from leitai_agents.training.samcon.trials import (
    effector_error,
    plays,
    random_pushes,
    random_walks,
    try_walks,
)
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.world.scene import TICK

WALK_SECONDS = 300.0
PUSH = 100.0
NUDGE = 50.0
"""Newtons as a clip itself begins, by when the step into it has damped the start's error."""
CLIPS = {
    "one_two": ("snu_boxing_one_two.bvh", 122, 154),
    "hook": ("snu_boxing_hook_left.bvh", 182, 212),
    "front_kick": ("cmu_135_04_front_kick.bvh", 313, 440),
}
"""Each clip's file, and its first and last frame."""

_PUSHES_PER_SEED, _STARTS_PER_SEED = 20, 5
_STANDS_FOR_A_PUSH, _STANDS_AFTER_A_CLIP = 45, 20  # fragments


def measure_walk(series: Series) -> Iterator[Figure]:
    """The shipped balancing graph: one walk for each seed. Then it is learned again, timed."""
    fragments, runs = Fragments(load_graph("balancing")), len(series.seeds)
    random = np.random.default_rng(series.seeds[0])
    with Simulator(fragments, series.workers) as simulator:
        cost, walks = Cost(simulator), random_walks(simulator, runs, WALK_SECONDS, random)
        walked = try_walks(simulator, cost, walks, random)
        ends = [own[-1] for name, own in fragments.of_move.items() if name.endswith("_kick")]
        kicks = np.mean([np.isin(run.walk[: run.completed], ends).sum() for run in walked])
        share = 100 * upright_share(walked)
        yield Figure("five-minute random walks survived", share, "%", (">=", 100))
        yield Figure("kicks in a walk", float(kicks))

        stances = [[*fragments.of_move[STAND]] * _STANDS_FOR_A_PUSH] * (_PUSHES_PER_SEED * runs)
        for newtons in (PUSH, 1.5 * PUSH):
            pushes = random_pushes(len(stances), newtons, (1.0, 1.5), random)
            share = 100 * upright_share(try_walks(simulator, cost, stances, random, pushes))
            name = f"pushes of {newtons:g} N survived in stance"
            yield Figure(name, share, "%", (">=", 90) if newtons == PUSH else None)

        simulator.use(without_feedback(fragments.policy()))
        walked = try_walks(simulator, cost, walks, random)
        share, seconds = 100 * upright_share(walked), np.median([run.seconds for run in walked])
        yield Figure("walks survived with the feedback off", share, "%", ("<=", 0))
        yield Figure("median time to the fall with the feedback off", float(seconds), "s")
    yield from _timed("balancing", load_unlearned("balancing"), fragments.seconds, series)[1]


def measure_clips(series: Series, folder: Path) -> Iterator[Figure]:
    """Each clip from BVH to a controller, which steps into it from a perturbed stance and back."""
    for file, _, _ in CLIPS.values():
        if not (folder / file).is_file():
            raise InputError(f"clips: there is no file {folder / file}")
    for name, (file, first, last) in CLIPS.items():
        motion = retarget(folder / file, boxer(), first=first, last=last).motion
        graph, chains = motion_graph(file, boxer(), {name: motion})
        graph, timings = _timed(name, graph, float(motion.time[-1]), series)
        fragments, (before, own, after) = Fragments(graph), chains[name]
        moves = (STAND, *before, *own, *after, *[STAND] * _STANDS_AFTER_A_CLIP)
        walks = [[at for move in moves for at in fragments.of_move[move]]]
        walks *= _STARTS_PER_SEED * len(series.seeds)
        with Simulator(fragments, series.workers) as simulator:
            random = np.random.default_rng(series.seeds[0])
            begins = TICK * sum(graph.moves[graph.index(move)].ticks for move in (STAND, *before))
            nudges = random_pushes(len(walks), NUDGE, (begins, begins), random)
            runs = try_walks(simulator, Cost(simulator), walks, random, nudges)
            played = [play for run in runs for play in plays(simulator, run, own)]
            error = 100 * float(np.mean([effector_error(simulator, play) for play in played]))
        yield Figure(f"{name}: completed upright", 100 * upright_share(runs), "%", (">=", 90))
        yield Figure(f"{name}: hand and foot error", error, "cm", ("<", 10))
        yield from timings


def _timed(
    name: str, graph: ControlGraph, seconds: float, series: Series
) -> tuple[ControlGraph, list[Figure]]:
    """Learn `graph`. Ten minutes on two cores are 1,200 s of CPU time."""
    wall, cpu = time.perf_counter(), time.process_time()
    learned = learn_graph(
        graph, seed=series.seeds[0], workers=series.workers, progress=series.progress
    )
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return learned, [
        Figure(f"{name}: learning, per second of reference", wall / seconds, "s", ("<=", 600)),
        Figure(f"{name}: the same in CPU time", cpu / seconds, "s", ("<=", 1200)),
    ]
