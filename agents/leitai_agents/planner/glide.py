"""The far part of a rollout: trunk and arms alone, on hips that glide as the footwork was told.

Legs, their contacts and the footwork's network are most of a step's cost. Springs and dampers stand
in for them here, so that the hips still give way to a punch. No bout is simulated like this.
"""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_agents.footwork.gait import MAX_CROUCH, Gait, clamp, rotate, wrap
from leitai_agents.planner.servos import ease
from leitai_combat.arrays import Floats, Ints, Record
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body
from leitai_combat.jit.kernels import kernel
from leitai_combat.world.scene import TICK, compile_coarse

ON_A_LEG = -1

X, Y, Z, YAW, PITCH, ROLL = range(HIPS := 6)

# What stands in for the legs in each of the hips' freedoms, for each kilogram of the body. These
# are rounded from a fit of the hands' paths to those of full rollouts, in the boxer's bouts.
_STIFFNESS = (0.0, 0.0, 150.0, 2.5, 36.0, 100.0)
_DAMPING = (1.5, 1.5, 20.0, 0.15, 5.0, 8.0)
_INERTIA = (0.16, 0.16, 0.2, 0.04, 0.25, 0.5)
_OBEYED = 0.9  # the share of a commanded speed that footwork reaches


class Torso(NamedTuple):
    """Views of a simulation that has no legs."""

    model: int
    data: int
    joints: Ints
    """Of the body, in the order of this model's after the hips'."""
    geoms: Ints
    """This model's, for each traced part; or ON_A_LEG."""
    qpos: Floats
    qvel: Floats
    ctrl: Floats
    push: Floats
    stiffness: Floats
    damping: Floats
    weight: float
    geom_xpos: Floats
    geom_xmat: Floats
    warmstart: Floats
    warnings: np.ndarray[tuple[int], np.dtype[np.int32]]


class Glider:
    """Owns the simulation that its `torso` points into."""

    def __init__(self, body: Body, parts: list[str]) -> None:
        spec = mujoco.MjSpec.from_string(body.mjcf)
        root = spec.worldbody.first_body()
        for thigh in [spec.bodies[body.links(leg.foot)[1]] for leg in body.roles.legs]:
            spec.delete(thigh)
        spec.delete(root.first_joint())
        root.pos, root.quat = np.zeros(3), (1, 0, 0, 0)
        root.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
        for freedom, axis in enumerate(np.eye(3)[[0, 1, 2, 2, 1, 0]]):
            kind = mujoco.mjtJoint.mjJNT_SLIDE if freedom < YAW else mujoco.mjtJoint.mjJNT_HINGE
            root.add_joint(
                type=kind,
                axis=axis,
                limited=False,
                pos=(0, 0, 0),
                ref=0,
                springref=0,
                frictionloss=0,
            )
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
        spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
        spec.option.solver = mujoco.mjtSolver.mjSOL_CG  # the faster, with only joint limits to keep
        self._model = model = compile_coarse(spec, TICK)
        ease(model, range(model.nu))
        model.jnt_stiffness[:HIPS] = body.mass * np.array(_STIFFNESS)
        model.dof_damping[:HIPS] = body.mass * np.array(_DAMPING)
        model.dof_armature[:HIPS] = body.mass * np.array(_INERTIA)
        self._data = data = mujoco.MjData(model)
        joints = body.indices(model.joint(index).name for index in range(HIPS, model.njnt))
        geoms = np.array([mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, n) for n in parts])
        legs = (
            model.jnt_stiffness,
            model.dof_damping,
            -model.opt.gravity[2] * model.body_mass.sum(),
        )
        state = (data.qpos, data.qvel, data.ctrl, data.qfrc_applied, *legs)
        rest = (data.geom_xpos, data.geom_xmat, data.qacc_warmstart, data.warning.number)
        self.torso = Torso(model._address, data._address, joints, geoms, *state, *rest)


@kernel
def load(torso: Torso, qpos: Floats, qvel: Floats) -> None:
    """Give the torso a whole body's state. The hips are near enough level to need no finesse."""
    w, x, y, z = qpos[3], qpos[4], qpos[5], qpos[6]
    for axis in range(3):
        torso.qpos[axis], torso.qvel[axis] = qpos[axis], qvel[axis]
        torso.qvel[ROLL - axis] = qvel[3 + axis]
    torso.qpos[YAW] = math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
    torso.qpos[PITCH] = math.asin(clamp(2 * (w * y - x * z), -1.0, 1.0))
    torso.qpos[ROLL] = math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
    for index, joint in enumerate(torso.joints):
        torso.qpos[HIPS + index] = qpos[ROOT_QPOS + joint]
        torso.qvel[HIPS + index] = qvel[ROOT_QVEL + joint]


@kernel
def unload(torso: Torso, qpos: Floats, qvel: Floats) -> None:
    """The reverse of `load`, which leaves the legs' joints as they were."""
    for axis in range(3):
        qpos[axis], qvel[axis] = torso.qpos[axis], torso.qvel[axis]
        qvel[3 + axis] = torso.qvel[ROLL - axis]
    pitch, roll, yaw = torso.qpos[PITCH] / 2, torso.qpos[ROLL] / 2, torso.qpos[YAW] / 2
    (a, b), (c, d) = rotate(1.0, 0.0, pitch), rotate(1.0, 0.0, roll)
    qpos[3], qpos[6] = rotate(a * c, -b * d, yaw)
    qpos[4], qpos[5] = rotate(a * d, b * c, yaw)
    for index, joint in enumerate(torso.joints):
        qpos[ROOT_QPOS + joint] = torso.qpos[HIPS + index]
        qvel[ROOT_QVEL + joint] = torso.qvel[HIPS + index]


@kernel
def steer(torso: Torso, gait: Gait, command: Record, floor: float, ctrl: Floats) -> None:
    """Draw the hips towards the commanded velocity, height and facing, and pass on `ctrl`."""
    for axis, wanted in enumerate(rotate(command.forward, command.left, command.facing)):
        torso.push[axis] = torso.damping[axis] * _OBEYED * wanted
    height = floor + gait.height - clamp(command.crouch, 0.0, MAX_CROUCH)
    torso.push[Z] = torso.weight + torso.stiffness[Z] * height
    yaw = torso.qpos[YAW]
    torso.push[YAW] = torso.stiffness[YAW] * (yaw + wrap(command.facing + gait.yaw - yaw))
    for index, joint in enumerate(torso.joints):
        torso.ctrl[index] = ctrl[joint]
