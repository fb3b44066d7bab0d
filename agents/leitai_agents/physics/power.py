"""What a body's servos put out, measured as the referee does."""

from leitai_agents.physics.state import BodyState
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import Lanes, clip, maximum
from leitai_combat.world.scene import STEP


@kernel
def joint_power(body: BodyState) -> Lanes:
    """Watts in the step just taken: each servo's positive power, beyond the joint's damping."""
    total = Lanes(0.0)
    for index, hinge in enumerate(body.model.hinges):
        joint = body.joints[index]
        target = clip(joint.target, hinge.min_target, hinge.max_target)
        before = joint.angle - joint.rate * STEP  # MuJoCo reports the torque at a step's start
        pull = hinge.gain * (target - before) - hinge.servo_damping * joint.rate
        torque = clip(pull, hinge.min_torque, hinge.max_torque) - hinge.damping * joint.rate
        total += maximum(torque * joint.rate, 0.0)
    return total
