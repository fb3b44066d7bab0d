"""The learning loop: the open loop, then iterations of guided SAMCON, each one tried."""

import hashlib
import io
import zipfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from leitai_agents.graphs.graph import ControlGraph, Feedback
from leitai_agents.graphs.store import graph_bytes
from leitai_agents.training.samcon import guided
from leitai_agents.training.samcon.cost import Cost
from leitai_agents.training.samcon.feedforward import with_feedforward
from leitai_agents.training.samcon.fragments import Fragments
from leitai_agents.training.samcon.improved import open_loop
from leitai_agents.training.samcon.packs import LanePack
from leitai_agents.training.samcon.search import Stage
from leitai_agents.training.samcon.simulation import Simulator
from leitai_agents.training.samcon.trials import Trial, random_pushes, try_walks
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError
from leitai_combat.files.outputs import replace_file

ITERATIONS = 10
VISITS = 8
"""Of each fragment in an iteration."""
FIRST_STEP = 0.04
"""The root mean square by which the first iteration may change the actions, in radians."""
TRIAL_VISITS, TRIAL_PUSH = 24, 60.0
"""A policy's trial plays each fragment this often. Every other walk gets a push, in newtons."""
TRIAL_REST = 30
"""Fragments of standing after each walk. A move may leave a lean that takes a second to fell it."""
MOST_FALLS = 0.5
"""A move has not been learned if more than this share of its plays in the trial end in a fall."""

_SAMPLING, _TRIAL = 1, 2  # random streams; every policy gets the same trial


class LearningState(NamedTuple):
    """All that the next iteration needs."""

    done: int
    policy: Feedback
    best: Feedback
    """The policy whose trial went best: fewest falls, then least cost."""
    score: Floats
    falls: Floats
    """For each fragment, the share of its plays in which the best policy fell. NaN if unreached."""


def checkpoint_beside(out: Path, graph: ControlGraph, seed: int) -> Path:
    """Named after what is being learned, so that one run never resumes from another's."""
    digest = hashlib.sha256(graph_bytes(graph) + str(seed).encode()).hexdigest()
    return out.with_name(f"{out.stem}.{digest[:8]}.checkpoint")


def learn_graph(
    graph: ControlGraph,
    *,
    iterations: int = ITERATIONS,
    seed: int = 0,
    workers: int = 1,
    checkpoint: Path | None = None,
    progress: Callable[[float, float], None] = lambda done, total: None,
) -> ControlGraph:
    """`graph` with its whole-body moves learned from their references.

    The result is the same for any number of `workers`, and after resuming from `checkpoint`.
    """
    fragments = Fragments(with_feedforward(graph))
    fragments = Fragments(fragments.with_policy(fragments.no_policy()))
    state = _resume(checkpoint) if checkpoint and checkpoint.exists() else None
    # Threads in the linear algebra would change its rounding.
    with Simulator(fragments, workers, LanePack) as simulator, threadpool_limits(1):
        cost = Cost(simulator)
        while state is None or state.done < iterations:
            done = 0 if state is None else state.done + 1
            random = np.random.default_rng([seed, _SAMPLING, done])
            if state is None:
                progress(0, iterations + 1)
                policy = open_loop(simulator, cost, random)
            else:
                simulator.use(state.policy)
                stages: list[Stage] = []
                for number, walk in enumerate(walks := fragments.cover(random, VISITS)):
                    progress(done + number / len(walks), iterations + 1)
                    stages += guided.explore(simulator, cost, walk, done, random)
                step = FIRST_STEP / np.sqrt(done)
                policy = guided.fit(simulator, cost, state.policy, stages, step)
            score, falls = _try(simulator, cost, policy, np.random.default_rng([seed, _TRIAL]))
            if state is None or tuple(score) < tuple(state.score):
                state = LearningState(
                    done=done, policy=policy, best=policy, score=score, falls=falls
                )
            state = state._replace(done=done, policy=policy)
            if checkpoint:
                _save(checkpoint, state)
    _refuse_unlearned(fragments, state)
    return fragments.with_policy(state.best)


def _try(
    simulator: Simulator, cost: Cost, policy: Feedback, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """A `LearningState`'s score and falls."""
    simulator.use(policy)
    fragments = simulator.fragments
    walks = [fragments.with_rest(one, TRIAL_REST) for one in fragments.cover(random, TRIAL_VISITS)]
    pushes = random_pushes(len(walks), TRIAL_PUSH, (0.0, 1.5), random)
    pushes[::2] = random_pushes(len(pushes[::2]), 0.0, (0.0, 0.0), random)
    runs = try_walks(simulator, cost, walks, random, pushes)
    missed = sum(len(run.walk) - run.completed for run in runs)
    return np.array([missed, np.mean([run.cost for run in runs])]), _falls(runs, simulator)


def _falls(runs: list[Trial], simulator: Simulator) -> Floats:
    falls = Counter(run.fell_in for run in runs)
    plays = Counter(at for run in runs for at in run.walk[: run.completed + 1])
    every = range(len(simulator.fragments))
    return np.array([falls[at] / plays[at] if plays[at] else np.nan for at in every])


def _refuse_unlearned(fragments: Fragments, state: LearningState) -> None:
    falls = np.nan_to_num(state.falls)
    failing = {name: 1 - np.prod(1 - falls[own]) for name, own in fragments.of_move.items()}
    worst = max(failing, key=lambda name: failing[name])
    if failing[worst] > MOST_FALLS or np.isnan(state.falls).any():
        own = fragments.of_move[worst]
        raise InputError(
            f"{fragments.graph.name}: cannot learn {fragments.all[own[falls[own].argmax()]].name}: "
            f"after iteration {state.done} the body falls, or leaves the reference, in "
            f"{failing[worst]:.0%} of the move's plays, most often there. Slow the motion down or "
            "keep its weight over its feet; or ask for more iterations, which go on from here"
        )


def _save(path: Path, state: LearningState) -> None:
    file = io.BytesIO()
    np.savez(file, state.done, *state.policy, *state.best, state.score, state.falls)
    replace_file(path, file.getvalue())


def _resume(path: Path) -> LearningState:
    try:
        with np.load(path, allow_pickle=False) as file:
            done, *arrays, score, falls = file.values()
        policy, best = Feedback._make(arrays[:3]), Feedback._make(arrays[3:])
        return LearningState(done=int(done), policy=policy, best=best, score=score, falls=falls)
    except (OSError, EOFError, ValueError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path}: cannot be resumed from ({error}); delete it to start again"
        ) from None
