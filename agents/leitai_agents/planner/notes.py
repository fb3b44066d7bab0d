"""What a replan tells the inspector: why its plan was chosen, and what else was tried."""

from typing import Any

import numpy as np

from leitai_agents.control.plans import PlanKind
from leitai_agents.control.state import GOAL
from leitai_agents.graphs.player import NONE
from leitai_agents.physics.fighters import capsules_of
from leitai_agents.planner.objective.scoring import Encounter, Objective
from leitai_agents.terms import TERMS
from leitai_combat.arrays import Floats

REJECTED = 4
STRIDE = 2
"""Ticks from one point of a noted path to the next."""


class RolloutScores:
    """One row for each rollout of the present replan."""

    def __init__(self, kind: PlanKind, ticks: int, rollouts: int) -> None:
        body, self._moves = kind.spec.body, kind.graph.names
        used, self._strikers = (
            {*body.hands, *(m.striker for m in kind.graph.moves)},
            body.roles.strikers,
        )
        self._traced = [name for name in self._strikers if name in used]
        self._parts = capsules_of(body, self._traced)
        self.terms, self.totals = np.zeros((rollouts, len(TERMS))), np.zeros(rollouts)
        self.own_terms: dict[str, Floats] = {}
        self._goals, self._attacking = np.zeros(rollouts), np.zeros((len(self._strikers), rollouts))
        self._paths = np.zeros((ticks // STRIDE + 1, len(self._traced), 3, rollouts), np.float32)

    def enter(self, rows: slice, objective: Objective, encounter: Encounter) -> None:
        """Take the scores of the first lanes. A rollout that diverged scores minus infinity."""
        lanes = slice(rows.stop - rows.start)
        self.terms[rows] = objective.terms["value"][:, lanes].T * objective.weights
        totals, diverged = (
            self.terms[rows].sum(axis=1),
            encounter.own.moments["diverged"][-1, lanes],
        )
        self.totals[rows] = np.where(np.isfinite(totals) & (diverged == 0), totals, -np.inf)
        self._goals[rows] = encounter.route["value"][GOAL, lanes]
        self._attacking[:, rows] = objective.hands["attacking"][:, lanes]
        self._paths[..., rows] = encounter.own.parts["centre"][::STRIDE, self._parts, :, lanes]

    def notes(self, done: int) -> dict[str, Any]:
        """The best of the first `done` rows, and the best for each of a few other goals."""
        goals, totals = np.floor(self._goals[:done] + 0.5).astype(int).tolist(), self.totals[:done]
        best: dict[int, int] = {}
        for row in np.argsort(-totals, kind="stable")[: (totals > -np.inf).sum()].tolist():
            best.setdefault(goals[row], row)
            if len(best) > REJECTED:
                break
        chosen, *rejected = (self._describe(goal, row) for goal, row in best.items())
        row = next(iter(best.values()))
        modes = ("attack" if on else "defence" for on in self._attacking[:, row].tolist())
        return chosen | {
            "modes": dict(zip(self._strikers, modes, strict=True)),
            "terms": dict(zip(TERMS, self.terms[row].round(3).tolist(), strict=True))
            | {name: round(float(values[row]), 3) for name, values in self.own_terms.items()},
            "rejected": rejected,
        }

    def _describe(self, goal: int, row: int) -> dict[str, Any]:
        millimetres = np.rint(1000 * self._paths[..., row]).astype("<i2")
        return {
            "goal": None if goal == NONE else self._moves[min(goal, len(self._moves) - 1)],
            "total": round(float(self.totals[row]), 3),
            "paths": {name: millimetres[:, at].tobytes() for at, name in enumerate(self._traced)},
        }
