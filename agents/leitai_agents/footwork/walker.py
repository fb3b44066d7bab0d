"""Setting up a fighter's footwork, and moving its reference on by a tick."""

from typing import Any

import mujoco
import numpy as np

from leitai_agents.footwork.footholds import plan_steps
from leitai_agents.footwork.gait import HIPS, advance_gait, quicken_steps, write_reference
from leitai_agents.footwork.network import make_network
from leitai_agents.footwork.state import (
    LOOK_AHEAD,
    Carried,
    Column,
    FootReference,
    FootState,
    GaitState,
    LegShape,
    Walker,
)
from leitai_agents.footwork.stepper import STEPPER
from leitai_agents.footwork.weights import Footwork
from leitai_agents.physics.fighters import body_model, compiled_model
from leitai_agents.physics.kinematics import locate
from leitai_agents.physics.model import Frames
from leitai_agents.physics.state import BodyState
from leitai_agents.physics.surface import Surface
from leitai_combat.arrays import Ints
from leitai_combat.body.body import Body
from leitai_combat.body.kinematics import turned
from leitai_combat.body.limbs import LENGTH, WIDTH, YAW, measure_limbs
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.tables import Cell, TableBlock


def walker_tables(body: Body) -> dict[str, tuple[Any, ...]]:
    """Those of a walker's tables that last from tick to tick, for a `TableBlock`."""
    return {
        "gait": (GaitState, 1),
        "feet": (FootState, 2),
        "carried": (Carried, HIPS + 1),
        "angles": (Cell, len(LOOK_AHEAD), len(body.legs)),
        "soles": (FootReference, len(LOOK_AHEAD), 2),
    }


def leg_joints(body: Body) -> Ints:
    """Each leg's, from the hip down."""
    return np.concatenate([np.sort(body.indices(leg.joints)) for leg in body.roles.legs])


def make_walker(body: Body, footwork: Footwork | None, memory: TableBlock) -> Walker:
    """About to begin, in the body's stance."""
    carries, legs = footwork is not None and footwork.network.tracks_carriage, leg_joints(body)
    # With no stepper, such a tracker's feet still go to the ground's heights.
    stepper = (
        []
        if footwork is None
        else footwork.stepper.tolist() or np.zeros(int(carries), STEPPER).tolist()
    )
    layers = [np.asarray(layer) for layer in stepper[0]] if stepper else []
    bearers = np.concatenate([body.moving(leg.foot) for leg in body.roles.legs])
    memory["gait"]["fresh"] = memory["gait"]["square"] = True
    memory["angles"]["value"] = body.guard[legs, None]
    return Walker(
        gait=memory["gait"],
        feet=memory["feet"],
        carried=memory["carried"],
        angles=memory["angles"],
        soles=memory["soles"],
        heights=Cell.table(len(LOOK_AHEAD)),
        legs=legs[: 0 if footwork is None else None],
        bearers=np.isin(legs, bearers).astype(np.int64),
        guard=body.guard[legs],
        shapes=LegShape.rows([] if footwork is None else [_shape(body, leg) for leg in range(2)]),
        columns=Column.table(len(legs)),
        carries=carries,
        adapts=bool(stepper),
        hold_judge=make_network(layers[:4]),
        swing_shaper=make_network(layers[4:]),
    )


def _shape(body: Body, leg: int) -> dict[str, Any]:
    model, limbs = compiled_model(body), measure_limbs(body)
    foot, frames = model.geom_bodyid[body_model(body).geoms[leg]], Frames(model)
    standing, link = mujoco.MjData(model), np.empty(4)
    standing.qpos = body.standing()
    mujoco.mj_kinematics(model, standing)
    mujoco.mju_mulQuat(link, standing.xquat[foot], frames.data.xquat[foot] * [1, -1, -1, -1])
    first = leg * len(body.roles.legs[0].joints)
    return {
        "link": frames.link_of[foot],
        "middle": frames.place(foot, limbs.points[leg, 0]),
        "mount": turned(link, 0, 0, -limbs.soles[leg, YAW]),
        "first": first,
        "end": first + len(body.roles.legs[leg].joints),
        "half_length": limbs.soles[leg, LENGTH],
        "half_width": limbs.soles[leg, WIDTH],
    }


@inline
def locate_soles(walker: Walker, body: BodyState) -> None:
    for leg, shape in enumerate(walker.shapes):
        walker.feet[leg].sole = body.root[0].position + locate(body.links[shape.link], shape.middle)


@inline
def walk(walker: Walker, body: BodyState, surface: Surface) -> None:
    """Follow the command for a tick, and write the reference, once soles and carriage are known."""
    root = body.root[0]
    advance_gait(walker, root)
    if walker.adapts and not surface.level:
        plan_steps(walker, root, surface)
    else:
        walker.gait[0].slowing = 0.0
    if walker.carries:
        quicken_steps(walker)
    for frame in range(len(LOOK_AHEAD)):
        write_reference(walker, body, frame, surface.level)
    walker.gait[0].fresh = False
