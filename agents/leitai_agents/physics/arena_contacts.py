"""Contact with the ground and the ropes, with MuJoCo's pyramid of friction.

A contact is four soft constraints, along the pyramid's edges. Each pass of a step takes a guess at
which of them push, solves for that exactly, and guesses again: Newton's method on MuJoCo's own
problem. The first guess is the last step's.
"""

from leitai_agents.physics.forces import ArenaContact, Forces, Timestep
from leitai_agents.physics.kinematics import locate
from leitai_agents.physics.model import EDGE, GROUND, ROPE_X, Probe
from leitai_agents.physics.softness import respond
from leitai_agents.physics.spatial import at_point
from leitai_agents.physics.state import LinkPose, Root
from leitai_agents.physics.surface import Face, Surface, face_at, leaving, over, top_at
from leitai_agents.physics.vectors import (
    Symmetric,
    Vector,
    apply,
    cross,
    dot,
    flatten,
    norm,
    outer,
    upper,
)
from leitai_combat.jit.formulas import formula, some
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.lanes import Lanes, Mask, maximum, select, where

_NEAR = 0.05  # metres within which a link's probes are looked at
_LEDGE = 0.01  # metres: a smaller step has no edge to stand on
_CLEAR = 1.0  # the gap of a probe that has nothing to feel


@inline
def find_arena_contacts(forces: Forces, surface: Surface, step: Timestep) -> None:
    body, root = forces.body, forces.body.root[0]
    for index, link in enumerate(body.model.links):
        if link.first_probe == link.end_probe:
            continue
        pose = body.links[index]
        origin, reach = root.position + pose.position, link.reach + _NEAR
        low = origin.z < surface.highest + reach
        wide = maximum(abs(origin.x), abs(origin.y)) > surface.half_ring - reach
        for at in range(link.first_probe, link.end_probe):
            probe, contact = body.model.probes[at], forces.contacts[at]
            near = low if probe.kind <= EDGE else wide
            touched, forces.touching[at] = forces.touching[at], False
            if some(near) and not (probe.kind == EDGE and surface.level):
                point, face = _feel(probe, pose, root, surface)
                velocity = at_point(pose.velocity, point)
                touching = near & (face.gap + step.lag * dot(face.normal, velocity) < 0)
                if some(touching):
                    forces.touching[at] = True
                    contact.point, contact.normal = point, face.normal
                    _begin(probe, contact, face, velocity, touching, touched, step)


@inline
def _feel(probe: Probe, pose: LinkPose, root: Root, surface: Surface) -> tuple[Vector, Face]:
    """Where a probe would touch, from the root, and what."""
    centre = locate(pose, probe.start)
    point = root.position + centre
    if probe.kind == GROUND and surface.level:
        face = Face(point.z - probe.radius, Vector(0.0, 0.0, 1.0))
    elif probe.kind == GROUND:
        face = face_at(surface, root.site, point - Vector(0.0, 0.0, probe.radius))
    elif probe.kind == EDGE:
        point, face = _edge(surface, root.site, point, root.position + locate(pose, probe.end))
        centre, face = point - root.position, Face(face.gap - probe.radius, face.normal)
    else:
        along = point.x if probe.kind == ROPE_X else point.y
        inward = where(along > 0, -1.0, 1.0)
        normal = Vector(inward, 0.0, 0.0) if probe.kind == ROPE_X else Vector(0.0, inward, 0.0)
        face = Face(surface.half_ring - abs(along) - probe.radius, normal)
    return centre - face.normal * probe.radius, face


@inline
def _edge(surface: Surface, site: Lanes, start: Vector, end: Vector) -> tuple[Vector, Face]:
    """Where a sole's side crosses the edge of a step, on which it can rest."""
    one, other = top_at(surface, site, flatten(start)), top_at(surface, site, flatten(end))
    middle = (start + end) * 0.5
    rise = over(other, middle).gap - over(one, middle).gap
    inside, outside = select(rise > 0, start, end), select(rise > 0, end, start)
    top = select(rise > 0, one, other)
    way = (outside - inside) * leaving(top, inside, outside)
    face = over(top, inside + way)
    # If it is further below the top than it is past the edge, it has run into the step's side.
    rests = (abs(rise) > _LEDGE) & (-face.gap < norm(way))
    return inside + way, Face(where(rests, face.gap, _CLEAR), face.normal)


@inline
def _begin(
    probe: Probe,
    contact: ArenaContact,
    face: Face,
    velocity: Vector,
    touching: Mask,
    touched: bool,
    step: Timestep,
) -> None:
    response = respond(probe.softness, face.gap, step.lead)
    contact.goal = goal = (
        -face.normal * (response.stiffness * face.gap) - velocity * response.damping
    )
    guess = select((contact.mass > 0) & touched, contact.shortfall, goal)
    contact.mass = mass = where(touching, response.mass, 0.0)
    contact.stiffening = _stiffening(face.normal, probe.friction, mass, guess)


@inline
def revise_arena_contacts(forces: Forces) -> None:
    """Note each contact's force, and guess again from the accelerations just found."""
    model = forces.body.model
    for index, link in enumerate(model.links):
        for at in range(link.first_probe, link.end_probe):
            if forces.touching[at]:
                contact, friction = forces.contacts[at], model.probes[at].friction
                reached = at_point(forces.links[index].acceleration, contact.point)
                contact.shortfall = shortfall = contact.goal - reached
                contact.force = apply(contact.stiffening, shortfall)
                contact.stiffening = _stiffening(contact.normal, friction, contact.mass, shortfall)


@formula
def _stiffening(
    normal: Vector, friction: Lanes | float, mass: Lanes, shortfall: Vector
) -> Symmetric:
    """The inertia that is added by the edges that push. Every normal of an arena is square to y,
    or along it."""
    across = select(abs(normal.y) < 0.5, Vector(0, friction, 0), Vector(0, 0, friction))
    along, total = cross(normal, across), Symmetric.zero()
    for edge in (normal + across, normal - across, normal + along, normal - along):
        total += upper(outer(edge * where(dot(edge, shortfall) > 0, mass, 0.0), edge))
    return total
