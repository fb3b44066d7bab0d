"""Servos that move a joint in one coarse step as they would in several fine ones.

MuJoCo's implicit step gives a servo its force at the step's end, but holds it to its limit by the
force at the start. In a coarse step a fast joint is far behind its target there, so it would seem
to be at its limit when it is not, and be flung past. Rollouts limit the target instead.
"""

import mujoco
import numpy as np

from leitai_agents.control.step import COARSE_LAG
from leitai_agents.footwork.gait import clamp
from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body, solo_model
from leitai_combat.jit.kernels import kernel
from leitai_combat.world.scene import STEP, TICK

_LAG = COARSE_LAG * (TICK - STEP)
_DUE = TICK - _LAG  # seconds into a coarse step


def ease(model: mujoco.MjModel, servos: range | Ints) -> None:
    """Leave these servos' limits to `restrain`, and take off their joints the damping that a coarse
    step adds to a fine one, or fast arms would lag."""
    model.actuator_forcelimited[servos] = False
    dofs = model.jnt_dofadr[model.actuator_trnid[servos, 0]]
    added = model.actuator_gainprm[servos, 0] * _LAG
    model.dof_damping[dofs] = np.maximum(
        model.dof_damping[dofs] - added, model.dof_damping[dofs] / 4
    )


def leashes(body: Body) -> Floats:
    """(joints, 2): the radians from its target at which each servo reaches its limits. The legs'
    are endless, since they are slow enough to leave to MuJoCo."""
    model = solo_model(body)
    radians: Floats = model.actuator_forcerange / model.actuator_gainprm[:, :1]
    radians[body.legs] = (-np.inf, np.inf)
    return radians


@kernel
def restrain(leash: Floats, qpos: Floats, qvel: Floats, ctrl: Floats) -> None:
    """Keep each target within its leash of where the joint is when the target is due."""
    for joint in range(len(ctrl)):
        due = qpos[ROOT_QPOS + joint] + _DUE * qvel[ROOT_QVEL + joint]
        ctrl[joint] = clamp(ctrl[joint], due + leash[joint, 0], due + leash[joint, 1])
