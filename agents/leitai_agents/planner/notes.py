"""What a replan tells the inspector: why its plan was chosen, and what else was tried."""

from typing import Any

import numpy as np

from leitai_agents.control.move_plans import GOAL
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.graphs.player import NONE
from leitai_agents.planner.objective.scoring import HAND
from leitai_agents.planner.rollouts import Parts, Paths
from leitai_agents.terms import TERMS
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body

REJECTED = 4
STRIDE = 2
"""Ticks from one point of a noted path to the next."""


class RolloutScores:
    """One row for each rollout of the present replan."""

    def __init__(
        self, body: Body, graph: ControlGraph | None, parts: Parts, steps: int, rollouts: int
    ) -> None:
        moves = () if graph is None else graph.moves
        self._strikers, self._moves = body.roles.strikers, [move.name for move in moves]
        used = {*body.hands, *(move.striker for move in moves)}
        self._traced = [name for name in self._strikers if name in used]
        self._parts = parts.strikers[[self._strikers.index(name) for name in self._traced]]
        self.hands = np.zeros((rollouts, len(self._strikers)), HAND)
        self.terms, self.totals = np.zeros((rollouts, len(TERMS))), np.zeros(rollouts)
        self.own_terms: dict[str, Floats] = {}
        self._goals = np.zeros(rollouts)
        self._paths = np.zeros((rollouts, steps // STRIDE + 1, len(self._traced), 3))

    def enter(self, rows: slice, plans: Floats, paths: Paths) -> None:
        self._goals[rows] = plans[:, GOAL]
        self._paths[rows] = paths.centres[:, ::STRIDE, self._parts]

    def notes(self, done: int) -> dict[str, Any]:
        """The best of the first `done` rows, and the best for each of a few other goals."""
        goals = np.floor(self._goals[:done] + 0.5).astype(int).tolist()
        best: dict[int, int] = {}
        for row in np.argsort(-self.totals[:done], kind="stable").tolist():
            if len(best) <= REJECTED and self.totals[row] > -np.inf:
                best.setdefault(goals[row], row)
        chosen, *rejected = (self._describe(goal, row) for goal, row in best.items())
        row = next(iter(best.values()))
        modes = ("attack" if on else "defence" for on in self.hands["attacking"][row].tolist())
        return chosen | {
            "modes": dict(zip(self._strikers, modes, strict=True)),
            "terms": dict(zip(TERMS, self.terms[row].round(3).tolist(), strict=True))
            | {name: round(float(values[row]), 3) for name, values in self.own_terms.items()},
            "rejected": rejected,
        }

    def _describe(self, goal: int, row: int) -> dict[str, Any]:
        millimetres = np.rint(1000 * self._paths[row]).astype("<i2")
        return {
            "goal": None if goal == NONE else self._moves[min(goal, len(self._moves) - 1)],
            "total": round(float(self.totals[row]), 3),
            "paths": {name: millimetres[:, at].tobytes() for at, name in enumerate(self._traced)},
        }
