"""The reference gait: a boxer's short steps, as leg angles and contact labels.

The feet keep their places in the stance and swing about them in turn, by a stride that is
proportional to the commanded velocity. With nowhere to go, and no stumble to catch, they stay down.
On uneven ground, `footholds` says where each foot lands, how it gets there, and how much longer
that takes. All of those are zero on a level floor.
"""

import math
from itertools import combinations_with_replacement

from leitai_agents.footwork.network import LaneNetwork, evaluate
from leitai_agents.footwork.state import FootState, GaitState, Walker
from leitai_agents.physics.state import Root
from leitai_agents.physics.vectors import (
    Planar,
    Vector,
    direction,
    dot,
    flatten,
    norm,
    turn,
    turn_back,
    yaw_of,
)
from leitai_combat.jit.formulas import formula
from leitai_combat.jit.functions import cos_sin, flush, fraction, wrap
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.lanes import Composite, Lanes, Mask, clip, maximum, minimum, select, where
from leitai_combat.jit.tables import store
from leitai_combat.world.scene import TICK

PERIOD = 0.48
"""Seconds for a step of each foot."""
SWING = 0.38
"""The share of the period that each foot spends in the air."""
LIFT = 0.055
MAX_SPEED = 0.9
MAX_CROUCH = 0.16
MAX_TURN_RATE = 2.0
CUBIC_TERMS = 35
"""Of a polynomial of degree three in four variables."""

_MAX_TUCK = 0.3  # metres that a foot can be drawn up before the cubic goes wrong
_RIDE = 0.15  # the share of the rise to the higher foot that the hips take
_ACCELERATION = 4.0  # m/s^2
_CROUCH_RATE = 0.8  # m/s
_TURN_GAIN = 4.0  # rad/s per radian off the commanded facing
_SMOOTHING = TICK / 0.1
_STUMBLE, _SETTLED = 0.3, 0.2  # m/s, or radians off the facing, that start and end the stepping
_ROUNDING = 1e-4  # of a period: more than the error that the phase gathers in a step


@formula
class Stride(Composite):
    """A foot at one moment of the gait."""

    reach: Lanes
    """From -1 at lift-off to 1 at touchdown, and back."""
    lift: Lanes
    way: Lanes
    """The share of the way from its foothold to the next."""
    level: Lanes
    """Of its footing."""


@inline
def heading(walker: Walker, root: Root) -> Lanes:
    """The world yaw that the stance points along."""
    return yaw_of(root.orientation) - walker.yaw


@formula
def _at_most(vector: Planar, length: float) -> Planar:
    return vector * minimum(length / maximum(norm(vector), 1e-9), 1.0)


@formula
def in_second_half(phase: Lanes) -> Mask:
    """Whether it is the second leg's turn."""
    return fraction(phase + _ROUNDING) >= 0.5


@inline
def advance_gait(walker: Walker, root: Root) -> None:
    """Move on by one tick, under the command."""
    gait, yaw = walker.gait[0], heading(walker, root)
    command = gait.command
    wanted = _at_most(turn(command.velocity, direction(command.facing)), MAX_SPEED)
    velocity = gait.velocity + _at_most(wanted - gait.velocity, _ACCELERATION * TICK)
    gait.velocity = Planar(flush(velocity.x), flush(velocity.y))
    sink = clip(command.crouch, 0.0, MAX_CROUCH) - gait.crouch
    gait.crouch += clip(sink, -_CROUCH_RATE * TICK, _CROUCH_RATE * TICK)
    gait.bearing += (wrap(command.facing - yaw) - gait.bearing) * _SMOOTHING
    gait.drift += (flatten(root.velocity) - gait.drift) * _SMOOTHING

    going, upset = norm(velocity) > 0.05, maximum(norm(gait.drift), abs(gait.bearing))
    phase = fraction(gait.phase + TICK / PERIOD / (1.0 + gait.slowing))
    changes_feet = in_second_half(phase) ^ in_second_half(gait.phase)
    stops = changes_feet & ~going & (upset < _SETTLED)
    starts = ~gait.stepping & (going | (upset > _STUMBLE))
    way = turn_back(select(going, velocity, gait.drift), direction(yaw))
    first_is_nearer = dot(way, walker.shapes[0].home - walker.shapes[1].home) > 0
    opening = where(starts, where(first_is_nearer, 0.0, 0.5), gait.phase)
    gait.phase = where(gait.stepping, phase, opening)
    gait.stepping = starts | gait.stepping & ~stops


@inline
def turn_rate(gait: GaitState) -> Lanes:
    return where(gait.stepping, clip(gait.bearing * _TURN_GAIN, -MAX_TURN_RATE, MAX_TURN_RATE), 0.0)


@formula
def cycle_of(phase: Lanes, leg: int) -> Lanes:
    """Periods since a swinging foot lifted, or less than 0 until a planted one does."""
    cycle = fraction(phase - 0.5 * leg - (0.5 - SWING) / 2)
    return where(cycle < SWING, cycle, cycle - 1)


@formula
def ride_height(one: Lanes, other: Lanes) -> Lanes:
    """The level that the hips keep their height over, with the feet at two levels."""
    return minimum(one, other) + _RIDE * abs(one - other)


@formula
def _between_knots(knots: Vector, share: Lanes) -> Lanes:
    """Interpolate evenly spaced knots, with a zero before and after them."""
    place = share * (Vector.size + 1)
    return dot(knots, Vector(*(maximum(1 - abs(place - knot), 0.0) for knot in (1, 2, 3))))


@inline
def _stride(gait: GaitState, foot: FootState, leg: int, ahead: float) -> Stride:
    cycle = cycle_of(gait.phase, leg) + ahead / PERIOD / (1.0 + gait.slowing)
    share, landed = cycle * (1 / SWING), where(cycle > 0, 1.0, 0.0)
    cos, sin = cos_sin(share * math.pi)
    blend, arc = 0.5 - cos * 0.5, sin * LIFT
    way = clip(blend + _between_knots(foot.swing.ways, share), 0.0, 1.0)
    lift = maximum(arc + _between_knots(foot.swing.lifts, share), arc * 0.5)
    low, rise = foot.hold.level, foot.next_hold.level - foot.hold.level
    swinging = Stride(way * 2.0 - 1.0, lift, way, low + blend * rise)
    planted = Stride(
        1.0 - (fraction(cycle) - SWING) * (2 / (1 - SWING)), 0.0, landed, low + landed * rise
    )
    moving = select((cycle >= 0) & (cycle < SWING), swinging, planted)
    return select(gait.stepping, moving, Stride(0.0, 0.0, 0.0, low))


@inline
def write_reference(walker: Walker, root: Root, frame: int, ahead: float) -> None:
    """Write a frame of the reference, for `ahead` seconds from now."""
    gait, facing = walker.gait[0], direction(heading(walker, root))
    velocity, spin = turn_back(gait.velocity, facing), turn_rate(gait)
    first, second = _stride(gait, walker.feet[0], 0, ahead), _stride(gait, walker.feet[1], 1, ahead)
    room = maximum(MAX_CROUCH - abs(first.level - second.level), 0.0)
    base = ride_height(first.level, second.level) - minimum(gait.crouch, room)
    walker.heights[frame].value = base + walker.height
    for leg, shape in enumerate(walker.shapes):
        foot, stride = walker.feet[leg], second if leg else first
        hold = foot.hold + (foot.next_hold - foot.hold) * stride.way
        seconds = stride.reach * (PERIOD * (1 - SWING) / 2)
        swung = velocity + Planar(-shape.home.y, shape.home.x) * spin
        offset, height = swung * seconds + turn_back(hold.shift, facing), stride.level + stride.lift
        bend, slope = walker.bends[leg], turn_back(hold.slope, facing)
        bend_leg(bend, Vector(offset.x, offset.y, height - base), seconds * spin, slope)
        for joint, angle in enumerate(bend.outputs):
            walker.angles[frame, leg * len(bend.outputs) + joint].value = angle.value
        place, reference = (
            flatten(root.position) + turn(offset + shape.stance, facing),
            walker.soles[frame, leg],
        )
        reference.sole, reference.lift = Vector(place.x, place.y, height), stride.lift


@formula
def _terms(offset: Vector, yaw: Lanes, slope: Planar) -> tuple[Lanes, ...]:
    factors = (Lanes(1.0), offset.x, offset.y, minimum(offset.z, _MAX_TUCK), yaw)
    cubic = (a * b * c for a, b, c in combinations_with_replacement(factors, 3))
    return (*cubic, slope.x, slope.y)


@inline
def bend_leg(bend: LaneNetwork, offset: Vector, yaw: Lanes, slope: Planar) -> None:
    """Leave in `bend.outputs` a leg's angles, for its foot moved from the stance and on a slope."""
    store(bend.inputs, 0, _terms(offset, yaw, slope))
    evaluate(bend)
