"""The footwork's own functions of the ground and the legs, for arrays with a row for each case."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import mujoco
import numpy as np

from leitai_agents.footwork.gait import ride_height, tilted
from leitai_agents.footwork.legs import reach_foot
from leitai_agents.footwork.state import TRACKED, LegShape, Walker
from leitai_agents.footwork.stepper import (
    PROFILE,
    UNDER,
    Footprint,
    footing,
    sense_hold,
    sense_swing,
)
from leitai_agents.footwork.walker import make_walker, walker_tables
from leitai_agents.footwork.weights import Footwork
from leitai_agents.physics.fighters import body_model
from leitai_agents.physics.model import BodyModel
from leitai_agents.physics.surface import Surface
from leitai_agents.physics.vectors import Planar, Pose, Vector, compose, direction, rotate, yawed
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body, solo_model
from leitai_combat.body.limbs import LENGTH, WIDTH, YAW, measure_limbs
from leitai_combat.jit import lanes
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Lanes
from leitai_combat.jit.tables import Cell, Table, TableBlock, store

_IK_STEPS = 8


def locate_soles(body: Body, qpos: Floats) -> Floats:
    """(poses, 2, 3): the middle of each sole."""
    model, feet = solo_model(body), [leg.foot for leg in body.roles.legs]
    data, geoms = mujoco.MjData(model), [model.geom(foot).id for foot in feet]
    centres, axes = np.empty((1 + len(qpos), 2, 3)), np.empty((1 + len(qpos), 2, 3, 3))
    for at, pose in enumerate([np.eye(model.nq)[3], *qpos]):  # the first is that of `Limbs`
        data.qpos = pose
        mujoco.mj_kinematics(model, data)
        centres[at], axes[at] = data.geom_xpos[geoms], data.geom_xmat[geoms].reshape(2, 3, 3)
    arms = measure_limbs(body).points[:, 0] - centres[0]
    soles: Floats = centres[1:] + np.einsum("plij,lkj,lk->pli", axes[1:], axes[0], arms)
    return soles


def footings(surface: Surface, sole: Floats, places: Floats, ceiling: float = np.inf) -> Floats:
    """The level and the gradient under a row of `Limbs.soles`, at each (x, y, yaw)."""
    return _by_rows(_footings, (surface, _shape(sole), ceiling), places, 3)


def sense_holds(surface: Surface, sole: Floats, places: Floats) -> Floats:
    """What the stepper's judge sees at each (x, y, yaw)."""
    return _by_rows(_sense_holds, (surface, _shape(sole)), places, len(UNDER))


def sense_swings(
    surface: Surface, sole: Floats, starts: Floats, ends: Floats, yaws: Floats
) -> Floats:
    """What the stepper's shaper sees of swings between points, which land at `yaws`."""
    rows = np.column_stack([ends[:, :2], yaws, ends[:, 2], starts])
    return _by_rows(_sense_swings, (surface, _shape(sole)), rows, PROFILE + 2)


def ride_heights(levels: Floats) -> Floats:
    """`ride_height`, for each pair of the feet's levels."""
    return _by_rows(_ride_heights, (), levels, 1)[:, 0]


def bend_legs(body: Body, footwork: Footwork, soles: Floats, slopes: Floats) -> Floats:
    """The legs' angles for soles at (cases, 2, 3) from the hips, on slopes (cases, 2, 2). Both are
    along the heading, and feet and hips are turned as in the stance."""
    walker, rows = (
        make_walker(body, footwork, TableBlock(**walker_tables(body))),
        np.dstack([soles, slopes]),
    )
    hips, toes = math.radians(body.roles.stance.yaw), measure_limbs(body).soles[:, YAW]
    given = ((walker, body_model(body), leg, hips, toes[leg]) for leg in range(2))
    sizes = (len(leg.joints) for leg in body.roles.legs)
    return np.hstack([*map(partial(_by_rows, _bend), given, rows.swapaxes(0, 1), sizes)])


def _shape(sole: Floats) -> Table[LegShape]:
    return LegShape.rows([{"half_length": sole[LENGTH], "half_width": sole[WIDTH]}])


def _by_rows(
    function: Callable[..., None], given: tuple[Any, ...], rows: Floats, size: int
) -> Floats:
    """Call a kernel with `rows` in lanes, and with room for `size` results for each."""
    padded = np.pad(rows, ((0, -len(rows) % lanes.WIDTH), (0, 0)))
    packed = padded.reshape(-1, lanes.WIDTH, rows.shape[1]).swapaxes(1, 2)
    inputs, outputs = Cell.table(*packed.shape[:2]), Cell.table(len(packed), size)
    inputs["value"] = packed
    function(*given, inputs, outputs)
    return np.array(outputs["value"].swapaxes(1, 2).reshape(-1, size)[: len(rows)], np.float64)


@inline
def _footprint(row: Table[Cell]) -> Footprint:
    return Footprint(Planar(row[0].value, row[1].value), direction(row[2].value), 0.0)


@kernel
def _footings(
    surface: Surface, shape: Table[LegShape], ceiling: float, rows: Any, out: Any
) -> None:
    for at in range(len(rows)):
        found = footing(surface, shape[0], _footprint(rows[at]), Lanes(ceiling))
        store(out[at], 0, (found.level, found.slope.x, found.slope.y))


@kernel
def _sense_holds(surface: Surface, shape: Table[LegShape], rows: Any, out: Any) -> None:
    for at in range(len(rows)):
        sense_hold(surface, shape[0], _footprint(rows[at]), out[at])


@kernel
def _sense_swings(surface: Surface, shape: Table[LegShape], rows: Any, out: Any) -> None:
    for at in range(len(rows)):
        row = rows[at]
        start, levels = Planar(row[4].value, row[5].value), (row[6].value, row[3].value)
        sense_swing(surface, shape[0], start, _footprint(row), levels, out[at])


@kernel
def _ride_heights(rows: Any, out: Any) -> None:
    for at in range(len(rows)):
        out[at, 0].value = ride_height(rows[at, 0].value, rows[at, 1].value)


@kernel
def _bend(
    walker: Walker, model: BodyModel, leg: int, hips: float, toes: float, rows: Any, out: Any
) -> None:
    shape, back = walker.shapes[leg], yawed(Lanes(-hips))
    for at in range(len(rows)):
        row = rows[at]
        place = rotate(back, Vector(row[0].value, row[1].value, row[2].value))
        turned = compose(tilted(Planar(row[3].value, row[4].value)), yawed(Lanes(toes)))
        for joint in range(shape.first, shape.end):
            walker.angles[TRACKED][joint].value = walker.guard[joint]
        reach_foot(walker, model, TRACKED, leg, Pose(place, compose(back, turned)), _IK_STEPS)
        for joint in range(shape.first, shape.end):
            out[at, joint - shape.first].value = walker.angles[TRACKED][joint].value
