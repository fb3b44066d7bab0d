"""The action that each sample should have taken, judged by what all the samples show.

Each fragment's samples give a linear model of its end from its start and its action. The cost is
quadratic, so the cost to go is too, and it is found by sweeping back over the graph as for a linear
quadratic regulator. A better action lowers it without straying far from what was tried.
"""

from typing import NamedTuple

import numpy as np

from leitai_agents.graphs.feedback import FEATURES
from leitai_agents.training.samcon.cost import ACTION, Cost
from leitai_agents.training.samcon.fragments import Fragments
from leitai_combat.arrays import Floats

DISCOUNT = 0.9
"""For each fragment."""
SWEEPS = 12
MODEL_RIDGE, POLICY_RIDGE = 0.01, 0.02
"""For each sample, on inputs of unit spread."""
FEATURE_SPREADS = np.repeat([0.05, 0.02, 0.02, 0.1, 0.03, 0.05], [2, 1, 3, 3, 6, 3])
_RELATIVE_DAMPING = 0.05


class Experience(NamedTuple):
    """One fragment's samples, a row each."""

    before: Floats
    actions: Floats
    """What the policy chose, to which `noise` was added."""
    noise: Floats
    pushes: Floats
    after: Floats


class _Model(NamedTuple):
    """Linear maps of a description with a 1 appended."""

    drift: Floats
    """To the end under the present policy."""
    control: Floats
    """From a change of action to the change of the end."""
    policy: Floats
    """To the present action."""
    seen: Floats
    """To the description that is to be expected from its features, which is all a policy sees."""
    moments: Floats
    """The mean outer product of the samples' starts."""


def on_features(features: Floats, values: Floats, ridge: float = POLICY_RIDGE) -> Floats:
    """The (values, features) slopes of a ridge regression."""
    return _slopes(features, FEATURE_SPREADS, values, ridge)


def _slopes(inputs: Floats, spreads: Floats, values: Floats, ridge: float) -> Floats:
    scaled = (inputs - inputs.mean(axis=0)) / spreads
    gram = scaled.T @ scaled + ridge * len(values) * np.eye(len(spreads))
    slopes: Floats = np.linalg.solve(gram, scaled.T @ values).T / spreads
    return slopes


def better_actions(
    seen: dict[int, Experience], fragments: Fragments, cost: Cost, step: float
) -> dict[int, Floats]:
    """Actions for each fragment's starts. They differ from the policy's by about `step` at most."""
    models = {at: _identify(seen[at]) for at in sorted(seen, reverse=True)}
    to_go: dict[int, Floats] = {}
    changes: dict[int, Floats] = {}
    own = {at: cost.quadratic(at) for at in models}
    for _ in range(SWEEPS):
        for at, model in models.items():
            ahead = [to_go[other] for other in fragments.successors[at] if other in to_go]
            at_end = own[at] + DISCOUNT * sum(ahead) / max(len(ahead), 1)
            changes[at], to_go[at] = _back_up(model, at_end, step)
    return {at: seen[at].actions + _padded(seen[at].before) @ changes[at].T for at in changes}


def _back_up(model: _Model, at_end: Floats, step: float) -> tuple[Floats, Floats]:
    """From the cost to go at a fragment's end: the change of action, and the cost at its start."""
    effect, identity = model.control.T @ at_end, np.eye(len(model.policy))
    curvature = effect @ model.control + identity / ACTION**2
    slope = effect @ model.drift + model.policy / ACTION**2
    # Along the curvature's own axes, the size of the change under any damping is a plain sum.
    stiffness, axes = np.linalg.eigh(curvature)
    slope, damping = axes.T @ slope, _RELATIVE_DAMPING * stiffness.mean()
    squares = np.sum(slope @ model.moments * slope, axis=1)
    while squares @ (stiffness + damping) ** -2 > len(slope) * step**2:
        damping *= 2
    change = -(axes / (stiffness + damping)) @ slope
    feasible = change @ model.seen
    end, action = model.drift + model.control @ feasible, model.policy + feasible
    return change, end.T @ at_end @ end + action.T @ action / ACTION**2


def _identify(experience: Experience) -> _Model:
    before, actions, noise, pushes, after = experience
    inputs = np.hstack([before, noise, pushes])
    spreads = np.maximum(inputs.std(axis=0), 1e-3)
    slopes = _slopes(inputs, spreads, after, MODEL_RIDGE)
    drift, control, _ = np.split(slopes, np.cumsum([before.shape[1], noise.shape[1]]), axis=1)
    calm = after - inputs[:, before.shape[1] :] @ slopes[:, before.shape[1] :].T
    features, last = before[:, :FEATURES], np.eye(before.shape[1] + 1)[-1:]

    def affine(slopes: Floats, values: Floats) -> Floats:
        wide = np.pad(slopes, ((0, 0), (0, before.shape[1] - slopes.shape[1])))
        return np.column_stack([wide, values.mean(axis=0) - wide @ before.mean(axis=0)])

    return _Model(
        drift=np.vstack([affine(drift, calm), last]),
        control=np.pad(control, ((0, 1), (0, 0))),
        policy=affine(on_features(features, actions, 1e-9), actions),
        seen=np.vstack([affine(on_features(features, before), before), last]),
        moments=_padded(before).T @ _padded(before) / len(before),
    )


def _padded(descriptions: Floats) -> Floats:
    return np.column_stack([descriptions, np.ones(len(descriptions))])
