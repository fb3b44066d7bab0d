"""The control step's state, which has one layout in bouts, rollouts and training."""

from typing import NamedTuple

import numpy as np

from leitai_agents.footwork.observation import input_names
from leitai_agents.footwork.state import JointReference, Walker
from leitai_agents.footwork.tracker import Tracker, make_tracker
from leitai_agents.footwork.walker import make_walker, walker_tables
from leitai_agents.footwork.weights import Footwork
from leitai_agents.graphs.feedback import FEATURES
from leitai_agents.graphs.player import NONE, CompiledGraph, Cursor, PlayedJoint, Player
from leitai_agents.physics.state import BodyState
from leitai_agents.physics.surface import Surface
from leitai_agents.physics.vectors import Planar
from leitai_agents.shadows.coordinator import CONSTANT, FOOTWORK, GRAPH, plain_mix
from leitai_combat.arrays import Ints, Singles
from leitai_combat.body.body import Body
from leitai_combat.jit.lanes import Lanes
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Table, TableBlock
from leitai_combat.world.arena import servo_slack

GOAL, FORWARD, LEFT, CROUCH, RESIDUAL = range(5)
"""Where each part of a plan over the graph begins."""
STAGES = 3


class ControlSpec(NamedTuple):
    """What a fighter's control is made of."""

    body: Body
    graph: CompiledGraph
    footwork: Footwork | None
    bent: Ints
    """The joints that a plan's residual bends."""
    knots: int
    """Of the spline that a plan lays over every joint, if it does."""


class Orders(Row):
    focus: Planar
    """The point on the floor to face."""
    strength: Lanes
    request: Lanes
    """The move that the client or a rule asks for. It overrules the plan."""
    goal: Lanes
    """The plan's move, until it is reached."""
    begun: Lanes
    """The plan's move, once it is."""
    handover: Lanes
    """How far the legs have passed from the footwork to the graph, from 0 to 1."""


class Controls(Struct):
    """One fighter's control in 16 worlds. The tables up to `mix`, and those of the player and the
    walker that last from tick to tick, are views of `memory`: a copy of that is a snapshot."""

    memory: Singles
    """(floats, 16)."""
    orders: Table[Orders]
    """One row."""
    residual: Table[Cell]
    """(stage, bent joint), of the present move."""
    shadows: Table[Table[Cell]]
    """(shadow, joint), in the rows of a mix."""
    slopes: Table[Cell]
    """Of the planner's shadow."""
    targets: Table[Cell]
    actions: Table[Cell]
    """The tracker's last, for each joint."""
    mix: Table[Table[Table[Cell]]]
    """(mode, shadow, joint): the blend tree, as the coordinator flattens it."""

    route: Table[Cell]
    """The plan over the graph: a goal, a footwork command and a residual."""
    spline: Table[Cell]
    """(knot, 1 + joints): the plan's spline."""
    bent: Ints
    leaders: Ints
    """For each joint, the shadow whose weight in the mix is the tracker's too."""
    slack: Singles
    """By which each target may lead its joint."""
    player: Player
    walker: Walker
    reference: Table[JointReference]
    tracker: Tracker
    observation: Table[Cell]
    body: BodyState
    surface: Surface


def make_controls(spec: ControlSpec, state: BodyState, surface: Surface) -> Controls:
    """At rest in the guard, for the body in `state`."""
    body, joints, footwork = spec.body, len(spec.body.joints), spec.footwork
    memory = TableBlock(
        orders=(Orders, 1),
        residual=(Cell, STAGES, len(spec.bent)),
        shadows=(Cell, CONSTANT + 1, joints),
        slopes=(Cell, joints),
        targets=(Cell, joints),
        actions=(Cell, joints),
        mix=(Cell, 2, CONSTANT + 1, joints),
        cursor=(Cursor, 1),
        played=(PlayedJoint, joints),
        **walker_tables(body),
    )
    orders, shadows = memory["orders"], memory["shadows"]["value"]
    shadows[[GRAPH, FOOTWORK]] = memory["targets"]["value"] = body.guard[:, None]
    shadows[CONSTANT] = orders["strength"] = 1.0
    orders["request"] = orders["goal"] = orders["begun"] = NONE
    memory["mix"]["value"] = plain_mix(body)[..., None]
    names = input_names(body)
    route = Cell.table(RESIDUAL + STAGES * len(spec.bent))
    route["value"][GOAL] = NONE
    return Controls(
        memory=memory.values,
        orders=orders,
        residual=memory["residual"],
        shadows=memory["shadows"],
        slopes=memory["slopes"],
        targets=memory["targets"],
        actions=memory["actions"],
        mix=memory["mix"],
        route=route,
        spline=Cell.table(spec.knots, 1 + joints),
        bent=spec.bent,
        leaders=np.where(np.isin(range(joints), body.legs), FOOTWORK, GRAPH),
        slack=servo_slack(body).astype(np.float32),
        player=Player(
            graph=spec.graph,
            cursor=memory["cursor"],
            joints=memory["played"],
            features=Cell.table(FEATURES),
        ),
        walker=make_walker(body, footwork, memory),
        reference=JointReference.table(joints),
        tracker=make_tracker(footwork and footwork.network, names, body.joints),
        observation=Cell.table(len(names)),
        body=state,
        surface=surface,
    )
