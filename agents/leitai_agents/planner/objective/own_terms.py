"""A pack of rollouts as users' terms see it."""

from typing import Any

import numpy as np

from leitai_agents.physics.fighters import named_parts
from leitai_agents.planner.objective.scoring import Encounter, Objective
from leitai_agents.planner.paths import Paths
from leitai_agents.terms import TERMS, Features, Motion
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.world.scene import TICK


class FeatureReader:
    """Its motions are views of the paths, so each is made only once."""

    def __init__(self, objective: Objective, encounter: Encounter, bodies: tuple[Body, Body]):
        self._encounter, self._bodies = encounter, bodies
        self._landed, self._taken = objective.hands["landed"], objective.hands["taken"]
        times = TICK * np.arange(len(encounter.own.moments))
        self._times = _rows(times, len(times))
        self._motions: dict[tuple[Paths, int], Motion] = {}

    def read(self, terms: Floats) -> Features:
        """Of the first lanes, for which `terms` has the built-in terms, weighted."""
        (body, other), encounter, count = self._bodies, self._encounter, len(terms)
        return Features(
            times=self._times,
            me=self._motion(body, encounter.own, count),
            opponent=self._motion(other, encounter.others[encounter.odds.argmax()], count),
            landed=_rows(self._landed.sum(axis=0), count),
            taken=_rows(self._taken.sum(axis=0), count),
            terms=dict(zip(TERMS, _rows(terms.T, count).T, strict=True)),
        )

    def _motion(self, body: Body, paths: Paths, count: int) -> Motion:
        if (paths, count) not in self._motions:
            self._motions[paths, count] = Motion(
                body=body,
                parts=named_parts(body),
                centres=_rows(paths.parts["centre"], count),
                hips=_rows(paths.moments["hips"], count),
                centre_of_mass=_rows(paths.moments["centre_of_mass"], count),
                angles=_rows(paths.angles["value"], count),
            )
        return self._motions[paths, count]


def _rows(lanes: Any, count: int) -> Any:
    """A read-only view of the first lanes, with the last axis first."""
    view = lanes.transpose(-1, *range(lanes.ndim - 1))[:count]
    view.flags.writeable = False
    return view
