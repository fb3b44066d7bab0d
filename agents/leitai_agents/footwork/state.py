"""What a fighter's footwork carries from tick to tick, and what it knows of its legs."""

from leitai_agents.footwork.network import LaneNetwork
from leitai_agents.physics.spatial import Spatial
from leitai_agents.physics.vectors import Planar, Pose, Quaternion, Vector
from leitai_combat.arrays import Floats, Ints
from leitai_combat.jit.formulas import formula
from leitai_combat.jit.lanes import Composite, Lanes, Mask
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Shared, Table

COMING, TRACKED = range(2)
"""The two frames of the reference that the tracker sees."""
LOOK_AHEAD = (7, 1)
"""The ticks until each."""
SOON = 3
"""The ticks until a third, in which it sees only the upper body."""


@formula
class WalkCommand(Composite):
    velocity: Planar
    """Forward and to the left of `facing`, in m/s."""
    facing: Lanes
    """A yaw in the world."""
    crouch: Lanes


@formula
class Foothold(Composite):
    """In the world's axes."""

    shift: Planar
    """From where the level gait puts the foot."""
    level: Lanes
    slope: Planar


@formula
class Swing(Composite):
    """What the stepper adds to the level gait's swing, at three evenly spaced times in it."""

    slowing: Lanes
    """By what share the step takes longer."""
    lifts: Vector
    ways: Vector
    """Shares of the way to the foothold."""


class GaitState(Row):
    command: WalkCommand
    phase: Lanes
    stepping: Mask
    velocity: Planar
    """The command's, in the world's axes and limited in acceleration."""
    crouch: Lanes
    drift: Planar
    """The root's smoothed velocity."""
    bearing: Lanes
    """The smoothed angle from the heading to the commanded facing."""
    slowing: Lanes
    """By what share the steps take longer; below zero in a stumble."""
    stray: Planar
    """From the root to where the reference would have it by now. It is slowly forgotten."""
    heading: Lanes
    """The world yaw of the reference's x axis."""
    sway: Planar
    """The velocity that the technique gives the hips, along the heading; and `coming_sway`."""
    coming_sway: Planar
    rooted: Mask
    """Whether the technique needs the steps to end."""
    square: Mask
    """Whether the carriage is that of the body's own stance, in place of the technique's."""
    fresh: Mask
    """Whether the reference has yet to begin, from wherever the feet are."""
    beat: Lanes
    """The phase of the rhythm that a fighter keeps when it is not stepping."""
    rhythm: Lanes
    """Its size, from 0 to 1."""


class Carried(Row):
    """A foot or the hips, as the technique places it: a row of its carriage."""

    seam: Pose
    """What is left of the jumps between moves."""
    tracked: Pose
    coming: Pose


class FootState(Row):
    sole: Vector
    """Its middle, in the world."""
    airborne: Mask
    """Whether it was in its swing at the last tick."""
    origin: Planar
    """Where it last stood."""
    hold: Foothold
    next_hold: Foothold
    swing: Swing


class FootReference(Row):
    sole: Vector
    lift: Lanes
    """Over its footing. Zero is the label of contact."""


class JointReference(Row):
    """The blend tree's, which the tracker follows."""

    angle: Lanes
    """At the end of the tick."""
    rate: Lanes
    soon: Lanes
    """How much further it will have turned at `SOON`; and likewise at the COMING frame."""
    coming: Lanes
    support: Lanes
    """What its servo needs to bear the body's weight."""
    offset: Lanes
    """What the tracker adds to its servo's target."""


class Column(Row):
    """How a unit turn of a joint turns and moves a sole."""

    effect: Spatial


class LegShape(Row):
    link: int
    middle: Shared[Vector]
    """Of the sole, in the foot's link."""
    mount: Shared[Quaternion]
    """The link's orientation when the sole lies flat along x."""
    first: int
    """Its joints begin here among the walker's `legs`, and end before `end`."""
    end: int
    half_length: float
    half_width: float


class Walker(Struct):
    """A fighter that has no footwork has one with no `legs`, which is never run."""

    gait: Table[GaitState]
    """One row."""
    feet: Table[FootState]
    carried: Table[Carried]
    angles: Table[Table[Cell]]
    """(frame, leg joint) of the reference; and likewise its `soles` and the root's `heights`."""
    soles: Table[FootReference]
    heights: Table[Cell]

    legs: Ints
    """The joints of each leg, from the hip down."""
    bearers: Ints
    """For each of `legs`, whether it lies between the hips and the foot."""
    guard: Floats
    shapes: Table[LegShape]
    columns: Table[Column]
    carries: bool
    """Whether its tracker follows a carriage. If not, it only ever walks in the body's stance."""
    adapts: bool
    """Whether it has a stepper, made of `hold_judge` and `swing_shaper`."""
    hold_judge: LaneNetwork
    swing_shaper: LaneNetwork
