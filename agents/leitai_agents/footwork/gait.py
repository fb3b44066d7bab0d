"""The reference gait: a boxer's short steps, laid over a technique's carriage.

The feet keep the places that the technique gives them, and swing about those in turn, by a stride
that is proportional to the commanded velocity. With nowhere to go, no stumble to catch and no new
stance to reach, they stay down. A stumble quickens them.

On uneven ground, `footholds` says where each foot lands, how it gets there, and how much longer
that takes. All of those are zero on a level floor.
"""

import math

from leitai_agents.footwork.legs import reach_foot
from leitai_agents.footwork.state import LOOK_AHEAD, TRACKED, FootState, GaitState, Walker
from leitai_agents.physics.state import BodyState, Root
from leitai_agents.physics.vectors import (
    Planar,
    Pose,
    Quaternion,
    Vector,
    compose,
    direction,
    dot,
    flatten,
    norm,
    normalised,
    rotate,
    rotate_back,
    turn,
    turn_back,
    yaw_of,
    yawed,
)
from leitai_combat.jit.formulas import formula
from leitai_combat.jit.functions import cos_sin, flush, fraction, wrap
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Composite, Lanes, Mask, clip, maximum, minimum, select, where
from leitai_combat.world.scene import TICK

PERIOD = 0.48
"""Seconds for a step of each foot."""
SWING = 0.38
"""The share of the period that each foot spends in the air."""
LIFT = 0.055
MAX_SPEED = 0.9
MAX_CROUCH = 0.16
MAX_TURN_RATE = 2.0
HIPS = 2
"""Their row in `Walker.carried`, after those of the feet."""

_LEEWAY = 0.5  # radians by which the reference may face nearer the command than the body does
_MEMORY = 0.97  # the share of the stray that is kept for a tick
_HURRY = 1.6  # m/s added for each metre of stray, since real steps fall short of the reference
_MISPLACED, _PLACED = 0.08, 0.05  # metres of a foot's seam that start and end the stepping
_AWRY = 0.16  # metres by which the real feet may stand otherwise than the stance, without a step
_REPLACING = 1.6  # m/s at which a foot in the air makes up for its seam
_DRAG = 0.8  # the share of the lift that a slow step on a level floor has
_GROUNDED = 0.02  # metres: a technique's sole that is no higher is planted
_RIDE = 0.15  # the share of the rise to the higher foot that the hips take
_ACCELERATION = 4.0  # m/s^2
_CROUCH_RATE = 0.8  # m/s
_TURN_GAIN = 4.0  # rad/s per radian off the commanded facing
_SMOOTHING = TICK / 0.1
_STUMBLE, _SETTLED = 0.3, 0.2  # m/s, or radians off the facing, that start and end the stepping
_SWAYING = 0.1  # more of it that techniques may cause
_OUTRUN = 0.4  # m/s off the pace; each 0.1 m/s more takes a tenth off the time of a step
_HASTE = 0.35  # the largest share that is taken off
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


@formula
def _at_most(vector: Planar, length: Lanes | float) -> Planar:
    return vector * minimum(length / maximum(norm(vector), 1e-9), 1.0)


@formula
def in_second_half(phase: Lanes) -> Mask:
    """Whether it is the second leg's turn."""
    return fraction(phase + _ROUNDING) >= 0.5


@inline
def bodys_heading(walker: Walker, root: Root) -> Lanes:
    """The heading at which the technique's hips would be turned as the root is."""
    return yaw_of(root.orientation) - yaw_of(walker.carried[HIPS].tracked.orientation)


@inline
def pace(gait: GaitState) -> Planar:
    """The velocity that the steps give, in the world."""
    return gait.velocity * (1.0 / (1.0 + gait.slowing))


@inline
def advance_gait(walker: Walker, root: Root) -> None:
    """Move on by one tick, under the command."""
    gait, yaw, leeway = walker.gait[0], bodys_heading(walker, root), _LEEWAY * walker.carries
    command, off_facing = gait.command, wrap(gait.command.facing - yaw)
    gait.heading = yaw + clip(off_facing, -leeway, leeway)
    wanted = turn(command.velocity, direction(command.facing)) * where(gait.rooted, 0.0, 1.0)
    hurry = _at_most(gait.stray * _HURRY, norm(wanted) * (0.6 * walker.carries))
    wanted = _at_most(wanted + hurry, MAX_SPEED)
    velocity = gait.velocity + _at_most(wanted - gait.velocity, _ACCELERATION * TICK)
    gait.velocity = Planar(flush(velocity.x), flush(velocity.y))
    sink = clip(command.crouch, 0.0, MAX_CROUCH) - gait.crouch
    gait.crouch += clip(sink, -_CROUCH_RATE * TICK, _CROUCH_RATE * TICK)
    gait.bearing += (off_facing - gait.bearing) * _SMOOTHING
    walked = flatten(root.velocity) - turn(gait.sway, direction(gait.heading))
    gait.drift += (walked - gait.drift) * _SMOOTHING
    gait.stray = gait.stray * _MEMORY + (pace(gait) - walked) * (TICK * walker.carries)
    _take_turns(walker)


@inline
def _take_turns(walker: Walker) -> None:
    """Start, go on with or end the stepping. The foot that is nearer the way to go steps first."""
    gait, left, right = walker.gait[0], walker.carried[0], walker.carried[1]
    seams = norm(flatten(left.seam.position)), norm(flatten(right.seam.position))
    going, upset = norm(gait.velocity) > 0.05, maximum(norm(gait.drift), abs(gait.bearing))
    phase, seam = fraction(gait.phase + TICK / PERIOD / (1.0 + gait.slowing)), maximum(*seams)
    changes_feet = in_second_half(phase) ^ in_second_half(gait.phase)
    stops = changes_feet & (gait.rooted | ~going & (upset < _SETTLED) & (seam < _PLACED))
    needed = going | (upset > _STUMBLE + _SWAYING * walker.carries)
    apart = walker.feet[0].sole - walker.feet[1].sole
    awry = norm(flatten(apart - walker.soles[TRACKED, 0].sole + walker.soles[TRACKED, 1].sole))
    misplaced = (seam > _MISPLACED) | (awry > _AWRY) & ~gait.fresh & walker.carries
    starts = ~gait.stepping & ~gait.rooted & (needed | misplaced)
    way = turn_back(select(going, gait.velocity, gait.drift), direction(gait.heading))
    nearer = dot(way, flatten(left.tracked.position - right.tracked.position))
    opening = where(where(needed, nearer, seams[0] - seams[1]) > 0, 0.0, 0.5)
    gait.phase = where(gait.stepping, phase, where(starts, opening, gait.phase))
    gait.stepping = starts | gait.stepping & ~stops


@inline
def quicken_steps(walker: Walker) -> None:
    """At the usual rate, the feet never get ahead of a body that was shoved off its stance."""
    gait = walker.gait[0]
    haste = clip(norm(gait.drift - pace(gait)) - _OUTRUN, 0.0, _HASTE)
    gait.slowing -= where(gait.stepping, haste, 0.0)


@inline
def replace_feet(walker: Walker) -> None:
    """A foot goes to a new move's place for it only through the air."""
    for leg in range(HIPS):
        foot, seam = walker.carried[leg], walker.carried[leg].seam
        most = where(walker.soles[TRACKED, leg].lift > _GROUNDED / 2, _REPLACING * TICK, 0.0)
        mended = flatten(seam.position) * minimum(
            most / maximum(norm(flatten(seam.position)), 1e-9), 1.0
        )
        foot.seam = Pose(seam.position - Vector(mended.x, mended.y, 0.0), seam.orientation)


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
def _stride(gait: GaitState, foot: FootState, leg: int, ahead: float, height: Lanes) -> Stride:
    cycle = cycle_of(gait.phase, leg) + ahead / PERIOD / (1.0 + gait.slowing)
    share, landed = cycle * (1 / SWING), where(cycle > 0, 1.0, 0.0)
    cos, sin = cos_sin(share * math.pi)
    blend, arc = 0.5 - cos * 0.5, sin * height
    way = clip(blend + _between_knots(foot.swing.ways, share), 0.0, 1.0)
    lift = maximum(arc + _between_knots(foot.swing.lifts, share), arc * 0.5)
    low, rise = foot.hold.level, foot.next_hold.level - foot.hold.level
    swinging = Stride(way * 2.0 - 1.0, lift, way, low + blend * rise)
    planted = Stride(
        1.0 - (fraction(cycle) - SWING) * (2 / (1 - SWING)), 0.0, landed, low + landed * rise
    )
    moving = select((cycle >= 0) & (cycle < SWING), swinging, planted)
    return select(gait.stepping, moving, Stride(0.0, 0.0, 0.0, low))


@formula
def tilted(slope: Planar) -> Quaternion:
    """The turn that lays a level sole on ground of this gradient."""
    return normalised(Quaternion(2.0, Vector(slope.y, -slope.x, 0.0)))


@kernel
def write_reference(walker: Walker, body: BodyState, frame: int, level: bool) -> None:
    """Write a frame of the reference: the technique's feet, moved by the steps, under its hips."""
    gait, ahead, tracked = walker.gait[0], LOOK_AHEAD[frame] * TICK, frame == TRACKED
    facing, arc = direction(gait.heading), Lanes(LIFT)
    if level and walker.carries:
        arc *= clip(maximum(norm(gait.velocity), norm(gait.drift)) * (1 / MAX_SPEED), _DRAG, 1.0)
    velocity, spin = turn_back(gait.velocity, facing), turn_rate(gait)
    first, second = (
        _stride(gait, walker.feet[0], 0, ahead, arc),
        _stride(gait, walker.feet[1], 1, ahead, arc),
    )
    hips = walker.carried[HIPS].tracked if tracked else walker.carried[HIPS].coming
    room = maximum(MAX_CROUCH - abs(first.level - second.level), 0.0)
    base = ride_height(first.level, second.level) - minimum(gait.crouch, room)
    walker.heights[frame].value = top = base + hips.position.z
    for leg, shape in enumerate(walker.shapes):
        foot, stride = walker.feet[leg], second if leg else first
        own = walker.carried[leg].tracked if tracked else walker.carried[leg].coming
        hold = foot.hold + (foot.next_hold - foot.hold) * stride.way
        home, seconds = (
            flatten(own.position - hips.position),
            stride.reach * (PERIOD * (1 - SWING) / 2),
        )
        swung = velocity + Planar(-home.y, home.x) * spin
        place = home + swung * seconds + turn_back(hold.shift, facing)
        height = stride.level + stride.lift + own.position.z
        turned = compose(yawed(seconds * spin), own.orientation)
        turned = compose(tilted(turn_back(hold.slope, facing)), turned)
        back = Quaternion(hips.orientation.w, -hips.orientation.axis)
        sole = rotate_back(hips.orientation, Vector(place.x, place.y, height - top))
        reach_foot(walker, body.model, frame, leg, Pose(sole, compose(back, turned)), 1 + tracked)
        place, reference = (
            flatten(body.root[0].position) + turn(place, facing),
            walker.soles[frame, leg],
        )
        toe = rotate(own.orientation, Vector(shape.half_length, 0.0, 0.0))
        reference.sole = Vector(place.x, place.y, height)
        reference.lift = stride.lift + maximum(own.position.z - abs(toe.z) - _GROUNDED, 0.0)
