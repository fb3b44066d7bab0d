"""The open-loop targets that sampling starts from: a reference, led by its inverse dynamics.

A PD servo lags its target, and sags under load. Aiming it at `angle + torque / kp` removes most of
both, which leaves the samples only balance to find.
"""

from dataclasses import replace

import mujoco
import numpy as np

from leitai_agents.graphs.graph import ControlGraph
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body, solo_model
from leitai_combat.world.scene import TICK

_LIFTED = 0.04  # metres above the floor at which a foot bears nothing
_LEVER = 0.04  # metres by which the pressure under a foot may be off its middle


def with_feedforward(graph: ControlGraph) -> ControlGraph:
    moves = (
        replace(move, poses=_targets(graph.body, move.reference))
        if move.whole_body and move.reference is not None
        else move
        for move in graph.moves
    )
    return replace(graph, moves=tuple(moves))


def velocities(model: mujoco.MjModel, motion: Floats) -> Floats:
    """(frames, nv) for a `qpos` at every tick, by central differences."""
    qvel = np.zeros((len(motion), model.nv))
    for frame, row in enumerate(qvel):
        before, after = max(frame - 1, 0), min(frame + 1, len(motion) - 1)
        seconds = (after - before) * TICK
        mujoco.mj_differentiatePos(model, row, seconds, motion[before], motion[after])
    return qvel


def _targets(body: Body, motion: Floats) -> Floats:
    model = solo_model(body)
    data, qvel = mujoco.MjData(model), velocities(model, motion)
    feet = [model.geom(leg.foot).id for leg in body.roles.legs]
    torques = np.zeros_like(qvel)
    for frame, qacc in enumerate(np.gradient(qvel, TICK, axis=0)):
        data.qpos, data.qvel, data.qacc = motion[frame], qvel[frame], qacc
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel):
            stage(model, data)
        mujoco.mj_rne(model, data, 1, torques[frame])
        torques[frame] += model.dof_armature * qacc + model.dof_damping * qvel[frame]
        torques[frame] -= _support(model, data, feet, torques[frame, :ROOT_QVEL])
    possible = np.clip(torques[:, ROOT_QVEL:], *model.actuator_forcerange.T)
    targets: Floats = motion[:, ROOT_QPOS:] + possible / model.actuator_gainprm[:, 0]
    return targets


def _support(model: mujoco.MjModel, data: mujoco.MjData, feet: list[int], needed: Floats) -> Floats:
    """The generalised force of the floor, coming as near to what the root needs as feet can."""
    jacobians, shares = np.zeros((len(feet), 6, model.nv)), np.zeros((len(feet), 6))
    for jacobian, share, foot in zip(jacobians, shares, feet, strict=True):
        mujoco.mj_jacGeom(model, data, jacobian[:3], jacobian[3:], foot)
        depth = np.abs(data.geom_xmat[foot].reshape(3, 3)[2]) @ model.geom_size[foot]
        down = np.clip(1 - (data.geom_xpos[foot, 2] - depth) / _LIFTED, 0, 1) ** 2
        share[:] = down * np.repeat([1, _LEVER], 3)
    effect = (jacobians * shares[..., None]).reshape(-1, model.nv)[:, :ROOT_QVEL]
    least = effect @ np.linalg.solve(effect.T @ effect + 1e-5 * np.eye(ROOT_QVEL), needed)
    wrenches = least.reshape(shares.shape) * shares
    most = np.maximum(wrenches[:, 2:3], 0) * np.array([0.6, 0.6, 1, _LEVER, _LEVER, _LEVER])
    force: Floats = np.einsum("fw,fwv->v", np.clip(wrenches, -most, most), jacobians)
    return force
