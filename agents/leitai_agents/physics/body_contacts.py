"""Frictionless contact between capsules, of one body or of two.

These close loops that the articulated-body algorithm cannot, so they act as known forces. The first
pass of a step takes the last step's, and the next corrects them by a projected Jacobi update.
"""

import numpy as np

from leitai_agents.physics.dynamics import mobility_of
from leitai_agents.physics.forces import Forces, Timestep
from leitai_agents.physics.softness import Softness, respond, softness_of
from leitai_agents.physics.spatial import at_point, force_at, power
from leitai_agents.physics.vectors import Vector, dot, norm
from leitai_combat.jit.formulas import formula, some
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.lanes import Lanes, clip, maximum, where
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Row, Shared, Table

_NEAR = 0.05  # metres within which two capsules are looked at closely


class Pair(Row):
    one: int
    other: int
    reach: float
    """Their centres are further apart than this unless they are near."""
    softness: Shared[Softness]
    touching: bool
    """In any lane. If not, its contact is out of date."""


class PairContact(Row):
    normal: Vector
    """From the first capsule to the second."""
    point: Vector
    """From the first body's root."""
    goal: Lanes
    mass: Lanes
    """Zero where there is no touch."""
    force: Lanes
    impulse: Lanes
    """The sum since a body was last loaded, in N·s."""


class Collider(Struct):
    """The pairs that can touch between two bodies, which may be the same one."""

    one: Forces
    other: Forces
    pairs: Table[Pair]
    contacts: Table[PairContact]


def make_collider(one: Forces, other: Forces) -> Collider:
    first, second = one.body.model, other.body.model
    meet = (first.contact_bits[:, None] & second.contact_bits[:, ::-1]).any(axis=2)
    if one is other:
        meet = np.triu(meet & ~first.parted)
    pairs = Pair.table(meet.sum())
    pairs["one"], pairs["other"] = a, b = np.nonzero(meet)
    pairs["reach"] = first.capsules["reach"][a] + second.capsules["reach"][b] + _NEAR
    pairs["softness"] = softness_of(
        solref=(first.solref[a] + second.solref[b]) / 2,
        solimp=(first.solimp[a] + second.solimp[b]) / 2,
        mass=1 / (first.capsules["mobility"][a] + second.capsules["mobility"][b]),
    )
    return Collider(one=one, other=other, pairs=pairs, contacts=PairContact.table(len(pairs)))


@formula
def closest_points(apart: Vector, u: Vector, v: Vector) -> tuple[Vector, Vector]:
    """On the segments from -u to u and from -v to v about centres `apart`: each from its centre."""
    uu, vv, uv = dot(u, u) + 1e-8, dot(v, v) + 1e-8, dot(u, v)
    along_u, along_v = dot(u, apart), dot(v, apart)
    s = clip((along_u * vv - along_v * uv) / (uu * vv - uv * uv + 1e-12), -1.0, 1.0)
    t = clip((s * uv - along_v) / vv, -1.0, 1.0)
    return u * clip((t * uv + along_u) / uu, -1.0, 1.0), v * t


@inline
def find_body_contacts(collider: Collider, step: Timestep) -> None:
    first, second = collider.one.body, collider.other.body
    roots_apart = second.root[0].position - first.root[0].position
    for index, pair in enumerate(collider.pairs):
        a, b = first.capsules[pair.one], second.capsules[pair.other]
        apart = roots_apart + b.centre - a.centre
        near = dot(apart, apart) < pair.reach * pair.reach
        touched, pair.touching = pair.touching, False
        if not some(near):
            continue
        one, other = first.model.capsules[pair.one], second.model.capsules[pair.other]
        on_one, on_other = closest_points(apart, a.half, b.half)
        between = apart + on_other - on_one
        distance = maximum(norm(between), 1e-6)
        gap = distance - (one.radius + other.radius)
        near &= gap < _NEAR
        if not some(near):
            continue
        normal = between * (1.0 / distance)
        point = a.centre + on_one + normal * one.radius
        mine = at_point(first.links[one.link].velocity, point)
        opening = dot(
            normal, at_point(second.links[other.link].velocity, point - roots_apart) - mine
        )
        touching = near & (gap + step.lag * opening < 0)
        if some(touching):
            contact, response = collider.contacts[index], respond(pair.softness, gap, step.lead)
            pair.touching, contact.normal, contact.point = True, normal, point
            contact.goal = -response.stiffness * gap - response.damping * opening
            contact.mass = where(touching, response.mass, 0.0)
            contact.force = where(touching & touched, contact.force, 0.0)
            _push_apart(collider, pair, contact, contact.force)
            collider.one.links[one.link].crowding += where(touching, 1.0, 0.0)
            collider.other.links[other.link].crowding += where(touching, 1.0, 0.0)


@inline
def revise_body_contacts(collider: Collider) -> None:
    """Give each contact the force that would bring it to its goal, were it the only one. Those
    that share a link share its mass."""
    first, second = collider.one.body, collider.other.body
    roots_apart = second.root[0].position - first.root[0].position
    for index, pair in enumerate(collider.pairs):
        if pair.touching:
            contact = collider.contacts[index]
            link, other_link = (
                first.model.capsules[pair.one].link,
                second.model.capsules[pair.other].link,
            )
            one, other = collider.one.links[link], collider.other.links[other_link]
            pressing = force_at(contact.point, contact.normal)
            pressed = force_at(contact.point - roots_apart, contact.normal)
            reached = power(other.acceleration, pressed) - power(one.acceleration, pressing)
            mobility = one.crowding * mobility_of(collider.one, link, pressing)
            mobility += other.crowding * mobility_of(collider.other, other_link, pressed)
            last = contact.force
            change = (contact.mass * (contact.goal - reached) - last) / (
                1 + contact.mass * mobility
            )
            contact.force = force = maximum(last + change, 0.0)
            _push_apart(collider, pair, contact, force - last)


@inline
def add_impulses(collider: Collider, step: Timestep) -> None:
    for index, pair in enumerate(collider.pairs):
        if pair.touching:
            contact = collider.contacts[index]
            contact.impulse += contact.force * step.seconds


@inline
def _push_apart(collider: Collider, pair: Pair, contact: PairContact, newtons: Lanes) -> None:
    first, second, force = collider.one.body, collider.other.body, contact.normal * newtons
    roots_apart = second.root[0].position - first.root[0].position
    one = collider.one.links[first.model.capsules[pair.one].link]
    one.force -= force_at(contact.point, force)
    other = collider.other.links[second.model.capsules[pair.other].link]
    other.force += force_at(contact.point - roots_apart, force)
