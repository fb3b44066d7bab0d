"""Spatial algebra (Featherstone 2008), in the world's axes and about a body's root.

With one frame for all links, nothing is transformed on the way up or down the tree.
"""

from leitai_agents.physics.vectors import (
    Matrix,
    Symmetric,
    Vector,
    apply,
    cross,
    dot,
    inverse,
    outer,
    product,
    skew,
    transpose,
    upper,
)
from leitai_combat.jit.formulas import formula
from leitai_combat.jit.lanes import Composite, Lanes, Number


@formula
class Spatial(Composite):
    """A velocity or an acceleration; or a torque and a force."""

    angular: Vector
    linear: Vector


@formula
class RigidInertia(Composite):
    mass: Lanes
    moment: Vector
    """The mass times its centre."""
    rotational: Symmetric


@formula
class Inertia(Composite):
    """A symmetric 6 by 6 matrix, by its blocks."""

    angular: Symmetric
    coupling: Matrix
    linear: Symmetric


@formula
def no_force() -> Spatial:
    return Spatial.zero()


@formula
def no_inertia() -> Inertia:
    return Inertia.zero()


@formula
def power(motion: Spatial, force: Spatial) -> Lanes:
    return dot(motion.angular, force.angular) + dot(motion.linear, force.linear)


@formula
def at_point(motion: Spatial, point: Vector) -> Vector:
    return motion.linear + cross(motion.angular, point)


@formula
def force_at(point: Vector, force: Vector) -> Spatial:
    return Spatial(cross(point, force), force)


@formula
def cross_motion(velocity: Spatial, motion: Spatial) -> Spatial:
    linear = cross(velocity.angular, motion.linear) + cross(velocity.linear, motion.angular)
    return Spatial(cross(velocity.angular, motion.angular), linear)


@formula
def cross_force(velocity: Spatial, force: Spatial) -> Spatial:
    angular = cross(velocity.angular, force.angular) + cross(velocity.linear, force.linear)
    return Spatial(angular, cross(velocity.angular, force.linear))


@formula
def rigid_inertia(mass: Number, centre: Vector, axes: Matrix, own: Symmetric) -> RigidInertia:
    """Of a link whose inertia about its `centre` is `own` in its `axes`."""
    moment = centre * mass
    turned = upper(product(product(axes, own), transpose(axes)))
    return RigidInertia(Lanes(mass), moment, turned - upper(product(skew(moment), skew(centre))))


@formula
def as_matrix(rigid: RigidInertia) -> Inertia:
    mass = rigid.mass
    return Inertia(rigid.rotational, skew(rigid.moment), Symmetric(mass, 0, 0, mass, 0, mass))


@formula
def point_inertia(point: Vector, mass: Symmetric) -> Inertia:
    """Of a point whose mass differs by direction."""
    coupling = product(skew(point), mass)
    return Inertia(upper(-product(coupling, skew(point))), coupling, mass)


@formula
def times(inertia: Inertia | RigidInertia, motion: Spatial) -> Spatial:
    blocks = as_matrix(inertia) if isinstance(inertia, RigidInertia) else inertia
    return Spatial(
        apply(blocks.angular, motion.angular) + apply(blocks.coupling, motion.linear),
        apply(transpose(blocks.coupling), motion.angular) + apply(blocks.linear, motion.linear),
    )


@formula
def dyad(a: Spatial, b: Spatial) -> Inertia:
    """The outer product of two parallel vectors."""
    angular, linear = upper(outer(a.angular, b.angular)), upper(outer(a.linear, b.linear))
    return Inertia(angular, outer(a.angular, b.linear), linear)


@formula
def solve(inertia: Inertia, force: Spatial) -> Spatial:
    """The acceleration that `force` gives, by the Schur complement of the linear block."""
    mobility = inverse(inertia.linear)
    lever = product(inertia.coupling, mobility)
    complement = inertia.angular - upper(product(lever, transpose(inertia.coupling)))
    angular = apply(inverse(complement), force.angular - apply(lever, force.linear))
    return Spatial(angular, apply(mobility, force.linear) - apply(transpose(lever), angular))
