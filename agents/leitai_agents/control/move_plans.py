"""Plans that are a way through the graph, with a footwork command and a continuous residual.

    goal | forward, left, crouch | residual (3 stages, free joints)

The goal is the move to make for, by the quickest path; or NONE, to carry on with the present one.
The residual bends that move's wind-up, action and recovery. It is timed by the move itself, so
shifting a plan in time loses nothing. A strike keeps the bend that it began with until it lands:
one that homed in could not be slipped.
"""

from collections.abc import Sequence
from numbers import Real

import numpy as np

from leitai_agents.control.plans import PlanKind
from leitai_agents.control.state import (
    CROUCH,
    FORWARD,
    GOAL,
    RESIDUAL,
    STAGES,
    Controls,
    ControlSpec,
)
from leitai_agents.footwork.gait import MAX_CROUCH
from leitai_agents.footwork.weights import footwork_of
from leitai_agents.graphs.fitting import fit_graph
from leitai_agents.graphs.graph import ControlGraph, Move
from leitai_agents.graphs.player import NONE, compile_graph
from leitai_combat.arrays import Floats, Ints, Singles
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.world.observation import Observation

TOP_SPEED = 0.8
FREEDOM = 0.14
"""How far a residual may bend a joint either way, as a share of the joint's range."""

WALK = 0.5  # m/s at which a fighter with no planner comes into range, or backs off for a count
SLACK = 0.15  # metres past its range at which it does
NEAR = 1.0  # metres within which a move's own step gives way, or the gloves would hook each other
BRAKE = 2.0  # m/s of that step that each further metre allows
GIVE = 0.3  # m/s at which it gives way, at the most
TOO_CLOSE = 0.88  # metres within which gloves touch, and it steps back unless it wants to be there
_RESPECT = 1.9  # metres to keep from a fighter who is down


def free_joints(body: Body) -> Ints:
    """The joints that a plan bends: trunk and arms."""
    return np.setdiff1d(body.upper, body.indices(body.roles.neck))


def freedom(body: Body) -> Floats:
    radians: Floats = FREEDOM * np.ptp(body.limits[free_joints(body)], axis=1)
    return radians


def residuals(plans: Floats) -> Floats:
    """A view (plan, stage, free joint)."""
    return plans[:, RESIDUAL:].reshape(len(plans), STAGES, (plans.shape[1] - RESIDUAL) // STAGES)


def number_between(name: str, value: float, low: float, high: float) -> float:
    if not (isinstance(value, Real) and low <= value <= high):
        raise InputError(f"{name}: must be from {low} to {high}, not {value!r:.40}")
    return float(value)


class MovePlans(PlanKind):
    def __init__(self, body: Body, graph: ControlGraph) -> None:
        footwork, bend = footwork_of(body), np.tile(freedom(body), STAGES)
        self.graph = graph = fit_graph(graph, body, footwork.network.tracks_carriage)
        self.spec = ControlSpec(
            body=body,
            graph=compile_graph(graph),
            footwork=footwork,
            bent=free_joints(body),
            knots=0,
        )
        self.low = np.concatenate([[NONE, -TOP_SPEED, -TOP_SPEED, 0], -bend])
        self.high = np.concatenate([[len(graph.moves), TOP_SPEED, TOP_SPEED, MAX_CROUCH], bend])
        self.discrete = np.arange(len(self.low)) == GOAL
        self.rest = np.where(self.discrete, float(NONE), 0.0)

    def table(self, controls: Controls) -> Singles:
        values: Singles = controls.route["value"]
        return values

    def shift(self, plans: Floats, begun: int, seconds: float) -> None:
        """Those that made for the move now `begun` carry on with it."""
        plans[np.round(plans[:, GOAL]) == begun, GOAL] = NONE

    def present(self, plan: Floats, controls: Controls, seconds: float) -> Floats:
        """Once its goal is reached, it is to carry on."""
        plan = plan.copy()
        if controls.orders["goal"][0, 0] == NONE:
            plan[GOAL], plan[RESIDUAL:] = NONE, controls.residual["value"][..., 0].ravel()
        return plan

    def needs_planning(self, seen: Observation) -> bool:
        return seen.boxing

    def unplanned(self, seen: Observation, move: Move, distance: float) -> Floats:
        """Take the move's own step, and otherwise keep in range."""
        apart, plan = seen.me.distance_to(seen.opponent), self.rest.copy()
        plan[FORWARD : CROUCH + 1] = move.step
        plan[FORWARD] = min(plan[FORWARD], max(BRAKE * (apart - min(distance, NEAR)), -GIVE))
        if not seen.boxing:
            plan[FORWARD] = -WALK * (apart < _RESPECT)
        elif apart > distance + SLACK:
            plan[FORWARD] = max(WALK, plan[FORWARD])
        elif apart < min(distance, TOO_CLOSE) and not move.striker:
            plan[FORWARD] = min(-WALK, plan[FORWARD])
        return plan

    def check_steering(self, forward: float, left: float, crouch: float) -> tuple[float, ...]:
        return (
            number_between("forward", forward, -TOP_SPEED, TOP_SPEED),
            number_between("left", left, -TOP_SPEED, TOP_SPEED),
            number_between("crouch", crouch, 0, MAX_CROUCH),
        )

    def steer(self, plans: Floats, steering: Sequence[float]) -> None:
        if steering:
            plans[..., FORWARD : CROUCH + 1] = steering

    def adopt(self, stored: Floats) -> Floats:
        if len(stored) != len(self.rest):
            return self.rest.copy()
        return np.where(self.discrete, self.rest, stored.clip(self.low, self.high))
