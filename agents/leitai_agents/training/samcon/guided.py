"""Guided SAMCON (Liu, van de Panne and Yin 2016): linear feedback, learned along random walks.

An iteration runs SAMCON with actions drawn about the present policy, a ~ N(M s + b, sigma^2),
collects (state, action) tuples for each fragment, and fits M and b to them by ridge regression.
The paper takes its tuples from the winning path alone. Here every sample gives one, with the action
that hindsight prefers.
"""

from collections.abc import Iterable

import numpy as np

from leitai_agents.graphs.feedback import FEATURES
from leitai_agents.graphs.graph import Feedback
from leitai_agents.training.samcon.cost import Cost
from leitai_agents.training.samcon.fragments import Walk
from leitai_agents.training.samcon.hindsight import Experience, better_actions, on_features
from leitai_agents.training.samcon.packs import CHEST, STRIKER
from leitai_agents.training.samcon.search import SearchBudget, Stage, search
from leitai_agents.training.samcon.simulation import Simulator
from leitai_agents.training.samcon.starts import perturbed_starts
from leitai_combat.arrays import Ints, Record, fieldwise
from leitai_combat.body.kinematics import seen_from

SAMPLES, KEPT = 48, 28
LIMIT = 200.0
"""The cost at which the first iteration's search fails. Later ones allow more."""
SIGMA = 0.04
"""Radians."""
CHEST_PUSH, STRIKER_PUSH = 35.0, 35.0
"""The standard deviations, in newtons, of the pushes during a fragment and during a strike."""
_FEWEST = 2 * SAMPLES  # tuples from which a fragment is fitted


def explore(
    simulator: Simulator, cost: Cost, walk: Walk, iteration: int, random: np.random.Generator
) -> list[Stage]:
    """SAMCON along `walk`, guided by the simulator's policy. `iteration` counts from 1.

    It begins in perturbed starts about the reference, and does so again wherever it fails, so that
    no fragment has to wait for those before it to be learned.
    """
    acting, fragments = simulator.acting, simulator.fragments
    budget = SearchBudget(SAMPLES, KEPT, LIMIT * iteration)
    stages: list[Stage] = []

    def draw(position: int, samples: Record) -> None:
        fragment = fragments.all[walk[len(stages) + position]]
        move = fragments.graph.moves[fragment.move]
        striking = bool(move.striker) and move.action[0] < fragment.start < move.action[1]
        samples["noise"][:, acting] = random.normal(0, SIGMA, (len(samples), len(acting)))
        samples["push"][:, CHEST] = random.normal(0, CHEST_PUSH, (len(samples), 2))
        samples["push"][:, STRIKER] = random.normal(0, STRIKER_PUSH * striking, (len(samples), 2))
        samples["pushed"] = 0, fragment.end - fragment.start

    while rest := walk[len(stages) :]:
        starts = perturbed_starts(simulator, rest[0], KEPT, random)
        stages += search(simulator, cost, rest, starts, draw, budget)
    return stages


def fit(
    simulator: Simulator, cost: Cost, policy: Feedback, stages: Iterable[Stage], step: float
) -> Feedback:
    """The policy that follows from `stages`, which were sampled under `policy`."""
    acting = simulator.acting
    parts: dict[int, list[Experience]] = {}
    for stage in stages:
        parts.setdefault(stage.fragment, []).append(_experience(stage, acting))
    seen = {
        at: fieldwise(lambda *arrays: np.concatenate(arrays), *own)
        for at, own in parts.items()
        if sum(len(part.before) for part in own) >= _FEWEST
    }

    gains, states, offsets = (array.copy() for array in policy)
    for at, actions in better_actions(seen, simulator.fragments, cost, step).items():
        features = seen[at].before[:, :FEATURES]
        # Fitting the change leaves the gains as they were where the states did not vary.
        gains[at, acting] += on_features(features, actions - seen[at].actions)
        states[at], offsets[at, acting] = features.mean(axis=0), actions.mean(axis=0)
    return Feedback(gains, states, offsets)


def _experience(stage: Stage, acting: Ints) -> Experience:
    samples = stage.samples
    noise = samples["noise"][:, acting]
    actions = samples["correction"][:, acting] - noise
    pushes = seen_from(samples["qpos"], samples["push"]).reshape(len(samples), -1)
    rows = Experience(
        before=stage.before, actions=actions, noise=noise, pushes=pushes, after=stage.after
    )
    return fieldwise(lambda array: array[~stage.fallen], rows)
