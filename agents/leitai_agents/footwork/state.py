"""What a fighter's footwork carries from tick to tick, and what it knows of its legs."""

from leitai_agents.footwork.network import LaneNetwork
from leitai_agents.physics.vectors import Planar, Vector
from leitai_combat.arrays import Ints
from leitai_combat.jit.formulas import formula
from leitai_combat.jit.lanes import Composite, Lanes, Mask
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Shared, Table

COMING, TRACKED = range(2)
"""The two frames of the reference that the tracker sees."""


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
    stray: Planar
    """From the root to a clip's root. The gait has none of its own."""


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


class LegShape(Row):
    link: int
    middle: Shared[Vector]
    """Of the sole, in the foot's link."""
    home: Shared[Planar]
    """The ankle in the stance, from the root; and likewise the sole's `stance` and `yaw`."""
    stance: Shared[Planar]
    yaw: float
    half_length: float
    half_width: float


class Walker(Struct):
    """A fighter that has no footwork has one with no `legs`, which is never run."""

    gait: Table[GaitState]
    """One row."""
    feet: Table[FootState]
    actions: Table[Cell]
    """The tracker's last, for each of `legs`."""
    angles: Table[Cell]
    """(frame, leg joint) of the reference; and likewise its `soles` and the root's `heights`."""
    soles: Table[FootReference]
    heights: Table[Cell]

    legs: Ints
    upper: Ints
    shapes: Table[LegShape]
    height: float
    yaw: float
    """Of the root in the stance."""
    bends: tuple[LaneNetwork, ...]
    """For each leg, its angles as a linear function of `gait.bend_leg`'s terms."""
    adapts: bool
    """Whether it has a stepper, made of `hold_judge` and `swing_shaper`."""
    hold_judge: LaneNetwork
    swing_shaper: LaneNetwork
