"""Each hinge's own torques: its servo, spring, damper, dry friction and limits.

All are implicit. A torque that will fall as the joint accelerates counts as inertia of its own.
"""

from leitai_agents.physics.forces import Forces, JointForce, Timestep
from leitai_agents.physics.model import Hinge
from leitai_agents.physics.softness import respond
from leitai_agents.physics.state import Joint
from leitai_combat.jit.formulas import some
from leitai_combat.jit.kernels import inline
from leitai_combat.jit.lanes import Lanes, clip, where


@inline
def drive_joints(forces: Forces, step: Timestep, first: bool) -> None:
    """After the `first` pass, limits and friction go by the accelerations that the last found."""
    for index, hinge in enumerate(forces.body.model.hinges):
        joint, own = forces.body.joints[index], forces.joints[index]
        expected = Lanes(0.0) if first else own.acceleration
        ahead = joint.angle + step.lead * joint.rate
        torque, yielding = _servo(hinge, joint, step)
        own.torque = torque + hinge.stiffness * (hinge.rest - ahead) - hinge.damping * joint.rate
        yielding += hinge.damping + step.lead * hinge.stiffness
        own.inertia = hinge.armature + step.lead * yielding
        if hinge.friction > 0:
            _rub(hinge, joint, own, expected, step)
        _limit(hinge, joint, own, expected, step)


@inline
def _servo(hinge: Hinge, joint: Joint, step: Timestep) -> tuple[Lanes, Lanes]:
    """Its torque, and what that loses for each rad/s gained. As in MuJoCo, it is held to its
    limits by the torque at the step's start."""
    target = clip(joint.target, hinge.min_target, hinge.max_target)
    now = hinge.gain * (target - joint.angle) - hinge.servo_damping * joint.rate
    judged = now - hinge.gain * step.lag * joint.rate
    held = clip(judged, hinge.min_torque, hinge.max_torque)
    free = held == judged
    yielding = where(free, hinge.servo_damping + step.lead * hinge.gain, 0.0)
    return where(free, now - hinge.gain * step.lead * joint.rate, held), yielding


@inline
def _rub(hinge: Hinge, joint: Joint, own: JointForce, expected: Lanes, step: Timestep) -> None:
    """Dry friction is a fixed torque while the hinge slips, and a stiff damper while it sticks.
    A hinge that turns back slips on only if it would do so with the friction reversed."""
    rate = joint.rate + step.lead * expected
    way = where(rate > 0, 1.0, -1.0)
    reversal = 2 * hinge.friction * step.lead * own.mobility
    slips = way * rate > hinge.creep + where(way * joint.rate < -hinge.creep, reversal, 0.0)
    damping = where(slips, 0.0, hinge.friction / hinge.creep)
    own.torque -= where(slips, way * hinge.friction, damping * joint.rate)
    own.inertia += step.lead * damping


@inline
def _limit(hinge: Hinge, joint: Joint, own: JointForce, expected: Lanes, step: Timestep) -> None:
    judged = joint.angle + step.lag * joint.rate
    under, over = judged < hinge.low, judged > hinge.high
    if some(under | over):
        inward = where(under, 1.0, -1.0)
        gap = inward * (joint.angle - where(under, hinge.low, hinge.high))
        response = respond(hinge.limit, gap, step.lead)
        goal = -inward * response.stiffness * gap - response.damping * joint.rate
        mass = where((under | over) & (inward * (goal - expected) > 0), response.mass, 0.0)
        own.torque += mass * goal
        own.inertia += mass
