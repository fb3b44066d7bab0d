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


def describe_rollouts(
    objective: Objective, encounter: Encounter, bodies: tuple[Body, Body], terms: Floats
) -> Features:
    """Of the first lanes, for which `terms` has the built-in terms, weighted."""

    def rows(lanes: Any) -> Any:
        view = np.moveaxis(lanes, -1, 0)[: len(terms)]
        view.flags.writeable = False
        return view

    def motion(body: Body, paths: Paths) -> Motion:
        return Motion(
            body=body,
            parts=named_parts(body),
            centres=rows(paths.parts["centre"]),
            hips=rows(paths.moments["hips"]),
            centre_of_mass=rows(paths.moments["centre_of_mass"]),
            angles=rows(paths.angles["value"]),
        )

    return Features(
        times=TICK * np.arange(len(encounter.own.moments), dtype=np.float64),
        me=motion(bodies[0], encounter.own),
        opponent=motion(bodies[1], encounter.others[encounter.odds.argmax()]),
        landed=rows(objective.hands["landed"].sum(axis=0, dtype=float)),
        taken=rows(objective.hands["taken"].sum(axis=0, dtype=float)),
        terms=dict(zip(TERMS, rows(terms.T).T, strict=True)),
    )
