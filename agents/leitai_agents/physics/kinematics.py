"""Where each link is and how it moves, from the joints' angles and rates."""

from leitai_agents.physics.model import Link
from leitai_agents.physics.spatial import RigidInertia, Spatial, no_force, rigid_inertia, times
from leitai_agents.physics.state import BodyState, LinkPose
from leitai_agents.physics.vectors import Vector, about, apply, compose, cross, matrix_of, rotate
from leitai_combat.jit.kernels import inline, kernel


@kernel
def place_links(body: BodyState) -> None:
    model, root, base = body.model, body.root[0], body.links[0]
    base.orientation = root.orientation
    base.velocity = Spatial(rotate(root.orientation, root.spin), root.velocity)
    for index, joint in enumerate(body.joints):
        link, pose = model.links[index + 1], body.links[index + 1]
        parent = body.links[link.parent]
        frame, turned = parent.orientation, about(link.axis, joint.angle - link.reference)
        position, axis = parent.position + rotate(frame, link.offset), rotate(frame, link.axis)
        motion = Spatial(axis, cross(position, axis))
        pose.orientation, pose.position = compose(frame, turned), position
        pose.axis, pose.velocity = motion, parent.velocity + motion * joint.rate
    for index, capsule in enumerate(model.capsules):
        pose, placed = body.links[capsule.link], body.capsules[index]
        axes = matrix_of(pose.orientation)
        placed.centre = pose.position + apply(axes, capsule.centre)
        placed.half = apply(axes, capsule.half)


@inline
def locate(pose: LinkPose, point: Vector) -> Vector:
    """A point that is fixed in a link, from the root."""
    return pose.position + rotate(pose.orientation, point)


@inline
def inertia_of(link: Link, pose: LinkPose) -> RigidInertia:
    axes = matrix_of(pose.orientation)
    return rigid_inertia(link.mass, pose.position + apply(axes, link.centre), axes, link.inertia)


@inline
def centre_of_mass(body: BodyState) -> Vector:
    """From the root."""
    moment = Vector(0.0, 0.0, 0.0)
    for index, link in enumerate(body.model.links):
        if link.mass > 0:
            moment += locate(body.links[index], link.centre) * link.mass
    return moment * (1 / body.model.mass)


@inline
def momentum(body: BodyState) -> Spatial:
    total = no_force()
    for index, link in enumerate(body.model.links):
        if link.mass > 0:
            pose = body.links[index]
            total += times(inertia_of(link, pose), pose.velocity)
    return total
