"""What a pack of 16 duels is made of.

The tables that Python reads and writes are slices of ones with a row for every pack, so no copy
passes between the kernels and NumPy.
"""

from typing import Any, TypeAlias

from leitai_agents.control.state import Controls
from leitai_agents.physics.forces import Forces
from leitai_agents.physics.spatial import Spatial
from leitai_agents.physics.vectors import Planar, Quaternion, Vector
from leitai_agents.physics.worlds import Worlds
from leitai_agents.planner.objective.referee import LaneRules
from leitai_combat.arrays import Ints, Singles
from leitai_combat.jit.lanes import Lanes, Mask
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Shared, Table

BETWEEN = 1
"""Of a pack's colliders, the one between its two fighters."""
NECK, TRUNK = range(2)
"""The places that give way to a blow."""
FOOT, SHIN, ABOVE = range(3)
"""Where on a body a probe is."""

Tables: TypeAlias = dict[str, Any]
"""One seat's, by name, each with a row for every pack."""


class Clock(Row):
    steps: Lanes
    bell: Lanes
    """The step at which the round ends."""
    later_rounds: Lanes
    """Their seconds."""
    placed: Mask
    """Whether the fighters have just been put somewhere."""
    diverged: Mask
    due: Mask
    """Whether the referee has anything to rule on."""


class Account(Row):
    """The numbers on a `Card`, by the same names."""

    score: Lanes
    health: Lanes
    stamina: Lanes
    daze: Lanes
    round_falls: Lanes
    fouls: Lanes
    rounds_lost: Lanes
    pressure: Lanes
    hugging: Lanes
    fleeing: Lanes
    flailing: Lanes
    throws: Lanes


class Command(Row):
    """A corner's orders, and the manner of the fighter who takes them."""

    request: Lanes
    steered: Mask
    steering: Vector
    """Forward, left and crouch."""
    distance: Lanes
    """The range that it keeps when it is not steered."""
    reflexes: Mask
    """Whether it has its gaze and its reaction to hits."""
    posed: Mask
    """Whether its joints' goals go through the tracker."""


class JointGoal(Row):
    held: Mask
    goal: Lanes


class Condition(Row):
    """This and the rows down to `LaneImpact` are all zeros for a fighter just placed."""

    move: Lanes
    strength: Lanes
    work: Lanes
    """The sum of its joints' watts over the tick's steps."""
    last_hit: Lanes
    limp: Lanes
    since_hit: Lanes
    grounded: Mask
    off: Mask


class LaneFlinch(Row):
    began: Lanes
    size: Lanes


class JointReaction(Row):
    wobble: Lanes
    gives_to: Lanes


class Stroke(Row):
    """What the judge remembers about a striker."""

    followed: Mask
    place: Vector
    travel: Lanes
    fast: Mask
    counted: Mask
    last_in_flight: Lanes
    rests_until: Lanes
    struck: Mask
    first_step: Lanes
    settled: Mask


class Spot(Row):
    spot: Planar


class LaneImpact(Row):
    """One striker against one part. It begins with the fields of a `Delivery`."""

    speed: Lanes
    drive: Lanes
    alignment: Lanes
    stamina: Lanes
    two_handed: Mask
    spoiled: Mask
    met: Mask
    step: Lanes
    clean: Lanes
    impulse: Lanes
    peak_force: Lanes
    position: Vector


class Motion(Row):
    motion: Spatial


class SeenTrunk(Row):
    """This and the next two are in an observer's frame, by the names of an observation's fields."""

    position: Vector
    forward: Vector
    up: Vector
    velocity: Vector
    spin: Vector
    head: Vector
    chest: Vector
    head_velocity: Vector


class SeenPart(Row):
    place: Vector
    velocity: Vector


class SeenRing(Row):
    centre: Planar
    ropes: Lanes


class SeenJoint(Row):
    angles: Lanes
    rates: Lanes
    targets: Lanes


class JointSpec(Row):
    low: float
    high: float
    limpness: float
    """Its weight in the blend tree's reaction to hits."""
    lead: float
    wobble_rate: float
    gives: int
    """`NECK`, `TRUNK`, or -1."""
    covers: bool
    guard: float


class Limb(Row):
    capsule: int
    is_foot: bool
    shoulder: int
    elbow: int
    """These two are links."""


class Target(Row):
    """A part of the opponent that a blow can meet."""

    capsule: int
    gives: int
    """`NECK` or `TRUNK` for a critical part, and -1 for a blocker."""


class Face(Row):
    chest_axes: Shared[Quaternion]
    """Of the chest's body, in its link's frame."""
    nose: Shared[Vector]
    """From the head's centre, in its link's frame."""


class Build(Struct):
    """What a seat's fighters have in common. Parts are capsules."""

    joints: Table[JointSpec]
    neck: Ints
    head: int
    chest: int
    face: Table[Face]
    """One row."""
    extremities: Ints
    """The hands, then the two feet."""
    limbs: Table[Limb]
    targets: Table[Target]
    pairs: Ints
    """(limb, target): their pair in the collider between the two fighters, or -1."""
    probes: Ints
    """`FOOT`, `SHIN` or `ABOVE`, for each."""
    down_height: float
    mass: float
    steps: Singles
    """(move, 3): each move's own footwork."""
    strikes: Singles
    """For each move, whether it does."""
    mix: Singles
    """That of the blend tree's compiled nodes."""


class Seen(Struct):
    trunk: Table[SeenTrunk]
    parts: Table[SeenPart]
    """The `extremities`."""


class LaneFighter(Struct):
    """A table that is not said to have more has one row."""

    build: Build
    forces: Forces
    controls: Controls
    account: Table[Account]
    command: Table[Command]
    goals: Table[JointGoal]
    condition: Table[Condition]
    flinches: Table[LaneFlinch]
    """For `NECK` and `TRUNK`."""
    reactions: Table[JointReaction]
    strokes: Table[Stroke]
    thrown: Table[Cell]
    """These two are for each limb."""
    shoulders: Table[Spot]
    """(limb, tick), the oldest first."""
    impacts: Table[LaneImpact]
    """(limb, target)."""
    motions: Table[Motion]
    """Each link's, at the start of the step."""
    itself: Seen
    opponent: Seen
    ring: Table[SeenRing]
    ground: Table[Cell]
    joints: Table[SeenJoint]


class Limits(Struct):
    """The rules that act at every tick, by their names in `Rules`."""

    lanes: LaneRules
    half_ring: float
    platform: bool
    min_speed: float
    weakest: float
    daze: float
    """The share of it that is left after a tick."""
    full_impulse: float
    seconds: float
    snap: float
    fold: float
    cover: float
    stagger: float
    hug_distance: float
    hug_seconds: float
    flee_distance: float
    flee_speed: float
    flee_seconds: float
    flail_rate: float
    flail_throws: float


class DuelPack(Struct):
    worlds: Worlds
    fighters: tuple[LaneFighter, ...]
    clock: Table[Clock]
    limits: Limits
    grid: Singles
    """Where an observation samples the ground."""
