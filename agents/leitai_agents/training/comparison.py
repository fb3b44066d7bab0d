"""How far a body is from the reference that it was given for the tick just simulated."""

from leitai_agents.control.state import Controls
from leitai_agents.footwork.gait import HIPS, pace
from leitai_agents.footwork.state import TRACKED
from leitai_agents.footwork.walker import locate_soles
from leitai_agents.physics.fighters import body_model, capsules_of
from leitai_agents.physics.kinematics import place_links
from leitai_agents.physics.spatial import at_point
from leitai_agents.physics.state import BodyState, new_state
from leitai_agents.physics.vectors import (
    Planar,
    compose,
    direction,
    flatten,
    norm,
    rotate_back,
    turn,
    turn_between,
    yawed,
)
from leitai_combat.arrays import Ints
from leitai_combat.body.body import Body
from leitai_combat.jit.functions import square
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Lanes, maximum, sqrt
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Row, Table
from leitai_combat.world.scene import TICK


class TrackingError(Row):
    """In metres, seconds and radians. Those of two limbs are left, then right."""

    hands: Planar
    """From the hips, in the world's axes."""
    hands_alone: Planar
    """The same in the hips' own axes, and so whatever their turn."""
    slowness: Lanes
    """By how much the hands together are slower than their joints should make them."""
    upper: Lanes
    """The root mean square of those joints'; and likewise the `legs`'."""
    legs: Lanes
    turn: Lanes
    height: Lanes
    velocity: Lanes
    places: Planar
    """Of the soles along the floor."""
    levels: Planar
    """Of the soles, upwards."""


class Comparison(Struct):
    ghost: BodyState
    """The reference as a body."""
    hands: Ints
    upper: Ints
    errors: Table[TrackingError]


def make_comparison(body: Body) -> Comparison:
    return Comparison(
        ghost=new_state(body_model(body)),
        hands=capsules_of(body, body.hands),
        upper=body.upper,
        errors=TrackingError.table(1),
    )


@inline
def _spread(controls: Controls, joints: Ints) -> Lanes:
    total = Lanes(0.0)
    for index in joints:
        total += square(controls.reference[index].angle - controls.body.joints[index].angle)
    return sqrt(total * (1 / len(joints)))


@inline
def _hand(body: BodyState, ghost: BodyState, capsule: int) -> Planar:
    own, meant = body.capsules[capsule].centre, ghost.capsules[capsule].centre
    alone = rotate_back(body.root[0].orientation, own) - rotate_back(
        ghost.root[0].orientation, meant
    )
    return Planar(norm(own - meant), norm(alone))


@inline
def _speed(body: BodyState, capsule: int) -> Lanes:
    link = body.links[body.model.capsules[capsule].link]
    return norm(at_point(link.velocity, body.capsules[capsule].centre))


@kernel
def compare(controls: Controls, comparison: Comparison) -> None:
    body, walker, ghost, error = (
        controls.body,
        controls.walker,
        comparison.ghost,
        comparison.errors[0],
    )
    root, gait = body.root[0], walker.gait[0]
    ghost.root[0].orientation = compose(
        yawed(gait.heading), walker.carried[HIPS].tracked.orientation
    )
    for index, joint in enumerate(ghost.joints):
        joint.angle, joint.rate = controls.reference[index].angle, controls.reference[index].rate
    ghost.root[0].spin, ghost.root[0].velocity = root.spin, root.velocity
    place_links(ghost)
    left, right = _hand(body, ghost, comparison.hands[0]), _hand(body, ghost, comparison.hands[1])
    error.hands, error.hands_alone = Planar(left.x, right.x), Planar(left.y, right.y)
    error.slowness = 0.0
    for hand in comparison.hands:
        error.slowness += maximum(_speed(ghost, hand) - _speed(body, hand), 0.0)
    error.upper, error.legs = _spread(controls, comparison.upper), _spread(controls, walker.legs)
    error.turn = norm(turn_between(root.orientation, ghost.root[0].orientation))
    error.height = root.position.z - walker.heights[TRACKED].value
    error.velocity = norm(
        flatten(root.velocity) - pace(gait) - turn(gait.sway, direction(gait.heading))
    )
    locate_soles(walker, body)
    one = walker.feet[0].sole - walker.soles[TRACKED, 0].sole
    other = walker.feet[1].sole - walker.soles[TRACKED, 1].sole
    moved = flatten(root.velocity) * TICK
    error.places = Planar(norm(flatten(one) - moved), norm(flatten(other) - moved))
    error.levels = Planar(one.z, other.z)
