"""Adding users' terms to the scores of a batch of rollouts."""

from collections.abc import Mapping

import numpy as np

from leitai_agents.planner.notes import RolloutScores
from leitai_agents.planner.rollouts import Paths, part_names
from leitai_agents.terms import TERMS, Features, Motion, evaluate_term
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.world.scene import TICK


def add_own_terms(
    weights: Mapping[str, float],
    bodies: tuple[Body, Body],
    own: Paths,
    other: Paths,
    likely: int | None,
    ledger: RolloutScores,
    rows: slice,
) -> None:
    """Each rollout meets row `likely` of `other`; or, if that is None, the row of its own."""
    count, times = own.qpos.shape[:2]

    def read_only(array: Floats, row: int | None = None) -> Floats:
        return np.broadcast_to(array if row is None else array[row], (count, *array.shape[1:]))

    def motion(body: Body, paths: Paths, row: int | None) -> Motion:
        arrays = (read_only(one, row) for one in (paths.centres, paths.qpos, paths.support))
        return Motion(body, part_names(body), *arrays)

    hands = ledger.hands[rows]
    features = Features(
        np.linspace(0, TICK * (times - 1), times),
        motion(bodies[0], own, None),
        motion(bodies[1], other, likely),
        hands["landed"].sum(axis=1),
        hands["taken"].sum(axis=1),
        dict(zip(TERMS, read_only(ledger.terms[rows]).T, strict=True)),
    )
    for name, weight in weights.items():
        ledger.own_terms[name][rows] = values = weight * evaluate_term(name, features)
        ledger.totals[rows] += values
