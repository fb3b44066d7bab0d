"""Handing the graph's carriage to the walker, with no jump between one move and the next.

A planted foot stays where it is until it next steps. All else fades over to the new move.
"""

import math

from leitai_agents.control.state import Controls
from leitai_agents.footwork.gait import HIPS, PERIOD, replace_feet
from leitai_agents.footwork.state import COMING, LOOK_AHEAD, TRACKED, GaitState
from leitai_agents.footwork.walker import locate_soles
from leitai_agents.graphs.player import frame_ahead
from leitai_agents.physics.vectors import (
    Planar,
    Pose,
    Quaternion,
    Vector,
    direction,
    flatten,
    normalised,
    turn_back,
    yaw_of,
)
from leitai_agents.shadows.coordinator import FOOTWORK
from leitai_combat.arrays import Singles
from leitai_combat.jit.formulas import formula, some
from leitai_combat.jit.functions import cos_sin, flush, fraction
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Lanes, Mask, each, maximum, select, where
from leitai_combat.jit.tables import gather
from leitai_combat.world.scene import TICK

BOUNCE, ROCK = 0.012, 0.018
"""Metres by which the hips of a fighter who is not stepping dip, and rock to and fro."""

_KEPT = 0.85  # the share of a seam that is left after a tick
_START, _END = range(2)
_LOW = 0.03  # metres: about the height up to which a sole holds the body's place


@kernel
def _pose_at(carriage: Singles, frame: Lanes, side: int, part: int) -> Pose:
    x, y, z = (
        gather(carriage, frame, side, part, 0),
        gather(carriage, frame, side, part, 1),
        gather(carriage, frame, side, part, 2),
    )
    axis = Vector(
        gather(carriage, frame, side, part, 4),
        gather(carriage, frame, side, part, 5),
        gather(carriage, frame, side, part, 6),
    )
    return Pose(Vector(x, y, z), Quaternion(gather(carriage, frame, side, part, 3), axis))


@formula
def _faded(seam: Pose, kept: float, kept_along_floor: float) -> Pose:
    x, y, z = seam.position.leaves()
    position = Vector(x * kept_along_floor, y * kept_along_floor, z * kept)
    return each(flush, Pose(position, seam.orientation * kept))


@formula
def _moved(pose: Pose, shift: Vector) -> Pose:
    return Pose(pose.position + shift, normalised(pose.orientation))


@kernel
def carry(controls: Controls, before: Lanes, squares: Mask) -> None:
    """Follow the frame after `before`, or take up the body's own stance where `squares` says."""
    walker, graph, gait = controls.walker, controls.player.graph, controls.walker.gait[0]
    carriage, frame = graph.carriage, controls.player.cursor[0].frame
    stance, ticks = Lanes(len(carriage) - 1), LOOK_AHEAD[COMING]
    old, now = where(gait.square, stance, before), where(squares, stance, frame)
    coming = where(squares, stance, frame_ahead(controls.player, ticks))
    gait.square, gait.rooted = squares, gather(graph.rooted, frame) > 0
    locate_soles(walker, controls.body)
    replace_feet(walker)
    if walker.carries and some((now != old + 1) | (old == gather(graph.last, old)) | gait.fresh):
        _join(controls, old, now)
    hips = walker.carried[HIPS]
    start, next_start = (
        _pose_at(carriage, now, _START, HIPS),
        _pose_at(carriage, coming, _START, HIPS),
    )
    origin = start.position + hips.seam.position + _rhythm(gait, 0)
    next_origin = next_start.position + hips.seam.position * _KEPT ** (ticks - 1)
    idles = where(gait.stepping | gait.rooted | squares, 0.0, 1.0 * walker.carries)
    gait.beat = fraction(gait.beat + TICK / PERIOD / 2)
    gait.rhythm = flush(gait.rhythm + (idles - gait.rhythm) * (1 - _KEPT))
    later, dip, next_dip = _KEPT ** (ticks - 1), _rhythm(gait, 0), _rhythm(gait, ticks - 1)
    for part, own in enumerate(walker.carried):
        hips_only = 1.0 if part == HIPS else 0.0
        own.seam = _faded(own.seam, _KEPT, _KEPT**hips_only)
        seam = _faded(own.seam, later, later**hips_only)
        own.tracked = _moved(_pose_at(carriage, now, _END, part) + own.seam, dip * hips_only)
        own.coming = _moved(_pose_at(carriage, coming, _END, part) + seam, next_dip * hips_only)
    gait.sway = flatten(hips.tracked.position - origin) * (1 / TICK)
    gait.coming_sway = flatten(hips.coming.position - next_origin - _rhythm(gait, ticks - 2)) * (
        1 / TICK
    )


@inline
def _rhythm(gait: GaitState, ticks: int) -> Vector:
    """The hips dip over each foot in turn."""
    cos, sin = cos_sin((gait.beat + ticks * TICK / PERIOD / 2) * math.tau)
    return Vector(sin * ROCK, 0.0, (cos * cos - sin * sin) * BOUNCE) * gait.rhythm


@inline
def _join(controls: Controls, old: Lanes, now: Lanes) -> None:
    """Add the jump to the seams, less that of the planted feet together, which is no jump at all:
    a move begins wherever they are."""
    walker, carriage = controls.walker, controls.player.graph.carriage
    common, total, hips = Planar(0.0, 0.0), Lanes(0.0), _pose_at(carriage, old, _END, HIPS)
    _begin_afresh(controls, old, hips)
    for leg in range(HIPS):
        ended = _pose_at(carriage, old, _END, leg).position
        weight = 1.0 / maximum(ended.z * ended.z, _LOW * _LOW)
        shift = ended - _pose_at(carriage, now, _START, leg).position
        common, total = common + flatten(shift) * weight, total + weight
    for part, own in enumerate(walker.carried):
        jump = _pose_at(carriage, old, _END, part) - _pose_at(carriage, now, _START, part)
        own.seam += Pose(
            jump.position - Vector(common.x / total, common.y / total, 0.0), jump.orientation
        )


@inline
def _begin_afresh(controls: Controls, old: Lanes, hips: Pose) -> None:
    """Where it is fresh, the reference starts from the feet and the legs as they really are."""
    walker, root, fresh = controls.walker, controls.body.root[0], controls.walker.gait[0].fresh
    facing = direction(yaw_of(root.orientation) - yaw_of(hips.orientation))
    for leg in range(HIPS):
        own, ended = walker.carried[leg], _pose_at(controls.player.graph.carriage, old, _END, leg)
        off = turn_back(flatten(walker.feet[leg].sole - root.position), facing)
        off -= flatten(ended.position - hips.position)
        own.seam = select(fresh, Pose(Vector(off.x, off.y, 0.0), own.seam.orientation), own.seam)
    for place, index in enumerate(walker.legs):
        angle = controls.body.joints[index].angle
        for cell in (
            walker.angles[TRACKED][place],
            walker.angles[COMING][place],
            controls.shadows[FOOTWORK][index],
        ):
            cell.value = where(fresh, angle, cell.value)
