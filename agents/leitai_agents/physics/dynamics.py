"""The articulated-body algorithm (Featherstone 2008), whose cost is linear in the links."""

from leitai_agents.physics.forces import Forces, Timestep
from leitai_agents.physics.kinematics import inertia_of, locate
from leitai_agents.physics.spatial import (
    Spatial,
    as_matrix,
    cross_force,
    cross_motion,
    dyad,
    force_at,
    no_force,
    no_inertia,
    point_inertia,
    power,
    solve,
    times,
)
from leitai_agents.physics.vectors import (
    Quaternion,
    Vector,
    apply,
    compose,
    cross,
    dot,
    normalised,
    rotate_back,
)
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.lanes import Lanes

GRAVITY = 9.81
MAX_SPEED = 1e3
"""A world has diverged once its rates, in m/s and rad/s, are together longer than this."""


@inline
def begin_forces(forces: Forces) -> None:
    """Each link's inertia, and the force on it from gravity, the velocities and any push."""
    body = forces.body
    for index, link in enumerate(body.model.links):
        pose, own = body.links[index], forces.links[index]
        velocity = pose.velocity
        if index:
            swing = cross_motion(velocity, pose.axis * body.joints[index - 1].rate)
            unforced = forces.links[link.parent].acceleration + swing
        else:
            linear = Vector(0.0, 0.0, GRAVITY) - cross(velocity.angular, velocity.linear)
            unforced = Spatial(Vector(0.0, 0.0, 0.0), linear)
        own.acceleration, own.crowding = unforced, 0.0
        if link.mass > 0:
            own.inertia = inertia = inertia_of(link, pose)
            own.force = -times(inertia, unforced) - cross_force(velocity, times(inertia, velocity))
    for push in forces.pushes:
        point = locate(body.links[push.link], push.point)
        forces.links[push.link].force += force_at(point, push.force)


@inline
def accelerate(forces: Forces) -> None:
    """From the leaves in, fold each link into its parent; then from the root out, accelerate."""
    body = forces.body
    inertia, force = no_inertia(), no_force()
    for index in range(len(body.links) - 1, -1, -1):
        link, own = body.model.links[index], forces.links[index]
        if not link.leads_on:
            inertia, force = no_inertia(), no_force()
        if link.branches:
            branch = forces.branches[index]
            inertia, force = inertia + branch.inertia, force + branch.force
            branch.inertia, branch.force = no_inertia(), no_force()
        if link.mass > 0:
            inertia, force = inertia + as_matrix(own.inertia), force + own.force
        for probe in range(link.first_probe, link.end_probe):
            if forces.touching[probe]:
                contact = forces.contacts[probe]
                inertia += point_inertia(contact.point, contact.stiffening)
                force += force_at(contact.point, apply(contact.stiffening, contact.goal))
        if index:
            axis, joint = body.links[index].axis, forces.joints[index - 1]
            swung = times(inertia, axis)
            joint.mobility = mobility = 1.0 / (power(axis, swung) + joint.inertia)
            own.coupling = coupling = swung * mobility
            joint.acceleration = unmoved = (joint.torque + power(axis, force)) * mobility
            inertia, force = inertia - dyad(coupling, swung), force - swung * unmoved
            if link.parent != index - 1:
                branch = forces.branches[link.parent]
                branch.inertia, branch.force = branch.inertia + inertia, branch.force + force

    forces.whole[0].inertia = inertia
    forces.links[0].acceleration = solve(inertia, force)
    for index, joint in enumerate(forces.joints):
        own = forces.links[index + 1]
        carried = forces.links[body.model.links[index + 1].parent].acceleration
        joint.acceleration = acceleration = joint.acceleration - power(carried, own.coupling)
        own.acceleration = carried + body.links[index + 1].axis * acceleration


@inline
def mobility_of(forces: Forces, link: int, force: Spatial) -> Lanes:
    """How much a link would accelerate along a unit `force` on it, by the last solve."""
    total = Lanes(0.0)
    while link:
        torque = power(forces.body.links[link].axis, force)
        total += torque * torque * forces.joints[link - 1].mobility
        force -= forces.links[link].coupling * torque
        link = forces.body.model.links[link].parent
    return total + power(solve(forces.whole[0].inertia, force), force)


@inline
def integrate(forces: Forces, step: Timestep) -> None:
    """Places move at the velocities of `step.lead` seconds on."""
    root, linear = forces.body.root[0], forces.links[0].acceleration.linear
    angular = rotate_back(root.orientation, forces.links[0].acceleration.angular)
    root.position += (root.velocity + linear * step.lead) * step.seconds
    half_turn = (root.spin + angular * step.lead) * (step.seconds / 2)
    root.orientation = normalised(compose(root.orientation, Quaternion(1.0, half_turn)))
    root.velocity += linear * step.seconds
    root.spin += angular * step.seconds
    squares = dot(root.velocity, root.velocity) + dot(root.spin, root.spin)
    for index, joint in enumerate(forces.body.joints):
        acceleration = forces.joints[index].acceleration
        joint.angle += (joint.rate + acceleration * step.lead) * step.seconds
        joint.rate += acceleration * step.seconds
        squares += joint.rate * joint.rate
    root.diverged |= ~(squares < MAX_SPEED**2)
