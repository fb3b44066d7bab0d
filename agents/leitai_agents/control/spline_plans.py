"""Plans as in Hämäläinen et al. (2014): a spline through knots, for every joint.

(seconds from the knot before, offset of each joint from the stance) for each knot
"""

from collections.abc import Sequence

import numpy as np

from leitai_agents.control.plans import PlanKind
from leitai_agents.control.splines import INTERVAL
from leitai_agents.control.state import Controls, ControlSpec
from leitai_agents.graphs.authoring import stance_graph
from leitai_agents.graphs.graph import Move
from leitai_agents.graphs.player import compile_graph
from leitai_combat.arrays import Floats, Singles
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.jit.tables import cells
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import TICK

LEG_FREEDOM = 0.7
"""Radians by which a knot may move a leg's joint from the stance, either way."""


class SplinePlans(PlanKind):
    def __init__(self, body: Body, knots: int, horizon: float) -> None:
        self.graph = stance_graph(body)
        self.spec = ControlSpec(
            body=body,
            graph=compile_graph(self.graph),
            footwork=None,
            bent=np.zeros(0, np.int64),
            knots=knots,
        )
        offsets = body.limits - body.guard[:, None]
        offsets[body.legs] = offsets[body.legs].clip(-LEG_FREEDOM, LEG_FREEDOM)
        self.low, self.high = np.tile(np.vstack([[TICK, 1.5 * horizon / knots], offsets]).T, knots)
        self.discrete = np.zeros(len(self.low), np.bool_)
        self.rest = np.tile(np.r_[horizon / knots, np.zeros(len(body.joints))], knots)

    def knots_of(self, plans: Floats) -> Floats:
        """A view (..., knot, 1 + joints)."""
        return plans.reshape(*plans.shape[:-1], self.spec.knots, 1 + len(self.spec.body.joints))

    def table(self, controls: Controls) -> Singles:
        values: Singles = cells(controls.spline)["value"]
        return values

    def shift(self, plans: Floats, begun: int, seconds: float) -> None:
        """A knot that has passed is dropped, and the last one is repeated."""
        knots = self.knots_of(plans)
        last = knots[:, -1].copy()
        knots[:, 0, INTERVAL] -= seconds
        while (passed := knots[:, 0, INTERVAL] < TICK / 2).any():
            owed = knots[passed, 0, INTERVAL]
            knots[passed, :-1], knots[passed, -1] = knots[passed, 1:], last[passed]
            knots[passed, 0, INTERVAL] += owed

    def present(self, plan: Floats, controls: Controls, seconds: float) -> Floats:
        plan = plan.copy()
        self.shift(plan[None], 0, seconds)
        return plan

    def needs_planning(self, seen: Observation) -> bool:
        """It must plan merely to stand through a count."""
        return seen.me.strength > 0

    def unplanned(self, seen: Observation, move: Move, distance: float) -> None:
        return None

    def check_steering(self, forward: float, left: float, crouch: float) -> tuple[float, ...]:
        raise InputError("steer: a whole-body fighter has no footwork to steer")

    def steer(self, plans: Floats, steering: Sequence[float]) -> None:
        """There is never any."""

    def adopt(self, stored: Floats) -> Floats:
        return self.rest.copy()
