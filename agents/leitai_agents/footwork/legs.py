"""A leg's mechanics: the angles that put its sole in a pose, and the torques that bear a load."""

from leitai_agents.footwork.state import TRACKED, JointReference, Walker
from leitai_agents.physics.kinematics import centre_of_mass
from leitai_agents.physics.model import BodyModel
from leitai_agents.physics.spatial import Inertia, Spatial, at_point, dyad, force_at, power, solve
from leitai_agents.physics.state import BodyState
from leitai_agents.physics.vectors import (
    Matrix,
    Pose,
    Quaternion,
    Symmetric,
    Vector,
    about,
    compose,
    cross,
    dot,
    flatten,
    rotate,
    turn_between,
)
from leitai_combat.jit.formulas import formula
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import Lanes, clip, maximum
from leitai_combat.jit.tables import Table

_DAMPING = 0.002
_LEVER = 0.3  # metres of error in the sole's place that count as much as a radian in its turn
_HOMING = 0.02  # the share of the way to the guard that each solving starts with, to unlock a knee
_MAX_STEP = 0.6  # radians
_UNLOADED = 0.012  # metres of lift at which a foot bears nothing
_GRAVITY = 9.81


@formula
def _diagonal(value: Lanes) -> Inertia:
    block = Symmetric(value, 0, 0, value, 0, value)
    return Inertia(block, Matrix.zero(), block)


@kernel
def reach_foot(
    walker: Walker, model: BodyModel, frame: int, leg: int, sole: Pose, steps: int
) -> None:
    """Improve a frame's angles of one leg. `sole` is in the axes of the hips.

    It is damped least squares from the last solution, so a step or two is enough for each tick.
    """
    shape, angles, columns = walker.shapes[leg], walker.angles[frame], walker.columns
    for at in range(shape.first, shape.end):
        angles[at].value += (walker.guard[at] - angles[at].value) * _HOMING
    for _ in range(steps):
        position, orientation = Vector(0.0, 0.0, 0.0), Quaternion(1.0, Vector(0.0, 0.0, 0.0))
        for at in range(shape.first, shape.end):
            if walker.bearers[at]:
                link = model.links[walker.legs[at] + 1]
                position += rotate(orientation, link.offset)
                axis = rotate(orientation, link.axis)
                columns[at].effect = Spatial(axis, cross(position, axis))
                orientation = compose(
                    orientation, about(link.axis, angles[at].value - link.reference)
                )
        position += rotate(orientation, shape.middle)
        gram = _diagonal(Lanes(_DAMPING))
        for at in range(shape.first, shape.end):
            if walker.bearers[at]:
                effect = columns[at].effect
                columns[at].effect = effect = Spatial(
                    effect.angular * _LEVER, at_point(effect, position)
                )
                gram += dyad(effect, effect)
        turn = turn_between(orientation, compose(sole.orientation, shape.mount))
        pull = solve(gram, Spatial(turn * _LEVER, sole.position - position))
        for at in range(shape.first, shape.end):
            if walker.bearers[at]:
                hinge = model.hinges[walker.legs[at]]
                step = clip(power(columns[at].effect, pull), -_MAX_STEP, _MAX_STEP)
                angles[at].value = clip(angles[at].value + step, hinge.low, hinge.high)


@kernel
def bear_weight(walker: Walker, body: BodyState, reference: Table[JointReference]) -> None:
    """Share the weight between the feet that should be down, each pushing at the centre of mass.

    Without this a leg sags by more than the other foot is lifted, and no step ever begins.
    """
    centre, hips = centre_of_mass(body), body.root[0].position
    left, right = walker.feet[0].sole - hips, walker.feet[1].sole - hips
    apart = flatten(left - right)
    lever = clip(dot(flatten(centre - right), apart) / maximum(dot(apart, apart), 1e-4), 0.1, 0.9)
    one = lever * maximum(1.0 - walker.soles[TRACKED, 0].lift * (1 / _UNLOADED), 0.0)
    other = (1.0 - lever) * maximum(1.0 - walker.soles[TRACKED, 1].lift * (1 / _UNLOADED), 0.0)
    for leg, shape in enumerate(walker.shapes):
        sole, share = (right, other) if leg else (left, one)
        weight = share / maximum(one + other, 0.1) * (_GRAVITY * body.model.mass)
        push = force_at(sole, (centre - sole) * (weight / maximum(centre.z - sole.z, 0.3)))
        for at in range(shape.first, shape.end):
            joint = walker.legs[at]
            torque = -power(body.links[joint + 1].axis, push) * walker.bearers[at]
            reference[joint].support = torque * (1 / max(body.model.hinges[joint].gain, 1.0))
