"""Setting up a fighter's footwork, and moving its reference on by a tick."""

from typing import Any

import numpy as np

from leitai_agents.footwork.footholds import plan_steps
from leitai_agents.footwork.gait import advance_gait, write_reference
from leitai_agents.footwork.limbs import LENGTH, WIDTH, YAW
from leitai_agents.footwork.network import make_network
from leitai_agents.footwork.state import FootReference, FootState, GaitState, LegShape, Walker
from leitai_agents.footwork.tracker import LOOK_AHEAD
from leitai_agents.footwork.weights import Gait
from leitai_agents.physics.fighters import body_model, compiled_model
from leitai_agents.physics.kinematics import locate
from leitai_agents.physics.model import Frames
from leitai_agents.physics.state import BodyState
from leitai_agents.physics.surface import Surface
from leitai_combat.body.body import Body
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.tables import Cell, TableBlock


def walker_tables(body: Body) -> dict[str, tuple[Any, ...]]:
    """Those of a walker's tables that last from tick to tick, for a `TableBlock`."""
    return {"gait": (GaitState, 1), "feet": (FootState, 2), "actions": (Cell, len(body.legs))}


def make_walker(body: Body, gait: Gait | None, memory: TableBlock) -> Walker:
    frames, stepper = len(LOOK_AHEAD), [] if gait is None else gait.stepper.tolist()
    layers = stepper[0] if stepper else []
    bends = [[], []] if gait is None else [_bend(gait, leg) for leg in range(2)]
    return Walker(
        gait=memory["gait"],
        feet=memory["feet"],
        actions=memory["actions"],
        angles=Cell.table(frames, len(body.legs)),
        soles=FootReference.table(frames, 2),
        heights=Cell.table(frames),
        legs=body.legs[: 0 if gait is None else None],
        upper=body.upper,
        shapes=LegShape.rows([] if gait is None else [_shape(body, gait, leg) for leg in range(2)]),
        height=0.0 if gait is None else gait.height,
        yaw=0.0 if gait is None else gait.yaw,
        bends=tuple(map(make_network, bends)),
        adapts=bool(stepper),
        hold_judge=make_network(layers[:4]),
        swing_shaper=make_network(layers[4:]),
    )


def _bend(gait: Gait, leg: int) -> list[Any]:
    weights = np.vstack([gait.angles[leg], gait.limbs.tilts[leg]])
    return [weights, np.zeros(weights.shape[1])]


def _shape(body: Body, gait: Gait, leg: int) -> dict[str, Any]:
    model, sole = compiled_model(body), gait.limbs.soles[leg]
    foot = model.geom_bodyid[body_model(body).geoms[leg]]
    frames = Frames(model)
    return {
        "link": frames.link_of[foot],
        "middle": frames.place(foot, gait.limbs.points[leg, 0]),
        "home": gait.homes[leg, :2],
        "stance": sole[:2],
        "yaw": sole[YAW],
        "half_length": sole[LENGTH],
        "half_width": sole[WIDTH],
    }


@inline
def locate_soles(walker: Walker, body: BodyState) -> None:
    for leg, shape in enumerate(walker.shapes):
        walker.feet[leg].sole = body.root[0].position + locate(body.links[shape.link], shape.middle)


@inline
def walk(walker: Walker, body: BodyState, surface: Surface) -> None:
    """Follow the command for a tick, and write the reference."""
    root = body.root[0]
    advance_gait(walker, root)
    locate_soles(walker, body)
    if walker.adapts and not surface.level:
        plan_steps(walker, root, surface)
    for frame, ahead in enumerate(LOOK_AHEAD):
        write_reference(walker, root, frame, ahead)
