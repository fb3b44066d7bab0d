"""The planner that a user would write: both full fighters in `mujoco.batch`, NumPy between steps.

It borrows the compiled graph player and observation, which only makes it faster.
"""

import numpy as np
from mujoco.batch import Batch

from leitai_agents.control.step import ControlModel, build_control_model, control
from leitai_agents.footwork.gait import advance
from leitai_agents.footwork.tracker import OBSERVATION_LIMIT, Network, observe, write_legs
from leitai_agents.graphs.feedback import Scratch
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.graphs.player import compile_graph
from leitai_agents.planner.rollouts import Start, find_parts, part_names
from leitai_combat.arrays import Floats, Record, Singles
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.jit.kernels import kernel
from leitai_combat.world.scene import TICK, compile_coarse, compose, find_seats


class Baseline:
    """`count` rollouts of `steps` ticks at a time, on one thread."""

    def __init__(
        self, body: Body, graph: ControlGraph, ring: float, count: int, steps: int
    ) -> None:
        model = compile_coarse(compose([body, body], ring), TICK)
        self._seats, self._batch = find_seats(model, [body, body]), Batch(model, count, 1)
        self._body, self._scratch = body, Scratch(body)
        self._rig = build_control_model(body, compile_graph(graph), self._scratch)
        self._parts = find_parts(self._seats[0])
        self._geoms = np.array([seat.geoms(part_names(body)) for seat in self._seats])
        self._controls = np.zeros((count, steps, model.nu))

    def score(self, starts: list[Start], plans: list[Floats]) -> Floats:
        """Simulate each row of the two fighters' plans, and return the first one's objective."""
        batch, rig, (count, steps, _) = self._batch, self._rig, self._controls.shape
        qpos, qvel, ctrl = (batch.bind(name) for name in ("qpos", "qvel", "ctrl"))
        places, frames = batch.bind("geom_xpos"), batch.bind("geom_xmat")
        motors, centres, axes, poses = [np.repeat(one.motors, count) for one in starts], [], [], []
        self._reset(starts)
        for step in range(steps):
            for seat, motor, own in zip(self._seats, motors, plans, strict=True):
                state = (qpos[:, seat.qpos].copy(), qvel[:, seat.qvel].copy())
                _sense(rig, motor, own, step * TICK, *state)
                motor["footwork"]["action"] = _policy(rig.network, motor["footwork"]["observation"])
                _write_legs(rig, motor)
                angles = state[0][:, ROOT_QPOS:]
                ctrl[:, seat.ctrl] = angles + motor["strength"][:, None] * (
                    motor["targets"] - angles
                )
            self._controls[:, step] = ctrl
            batch.step()
            centres.append(places[:, self._geoms])
            axes.append(frames.reshape(count, -1, 9)[:, self._geoms, 2::3])
            poses.append(qpos[:, self._seats[0].qpos].copy())
        return self._objective(*(np.stack(one, axis=1) for one in (centres, axes, poses)))

    def floor(self, starts: list[Start]) -> None:
        """The same steps as the last `score`, in bare `Batch.rollout`."""
        self._reset(starts)
        self._batch.rollout(self._controls.shape[1], self._controls, record=())

    def _reset(self, starts: list[Start]) -> None:
        for seat, start in zip(self._seats, starts, strict=True):
            self._batch.bind("qpos")[:, seat.qpos] = start.qpos
            self._batch.bind("qvel")[:, seat.qvel] = start.qvel
        self._batch.bind("qacc_warmstart")[:] = 0

    def _objective(self, centres: Floats, axes: Floats, qpos: Floats) -> Floats:
        """The two principles with impact, then guard, range and effort. Paths are indexed
        (rollout, time, fighter, part, 3)."""
        parts, total = self._parts, np.zeros(len(qpos))
        lateness = 0.5 ** (np.arange(qpos.shape[1]) * TICK / 0.35)
        for striker, sign in ((0, 1), (1, -1)):
            gloves = centres[:, :, striker, parts.strikers[:2], None]
            offsets = gloves - centres[:, :, 1 - striker, None, : parts.solid]
            axis, half = (
                axes[:, :, 1 - striker, None, : parts.solid],
                parts.half_length[: parts.solid],
            )
            along = np.clip((offsets * axis).sum(axis=4), -half, half)
            gaps = np.linalg.norm(offsets - along[..., None] * axis, axis=4)
            touching = gaps < parts.radius[: parts.solid] + parts.radius[parts.strikers[0]] + 0.01
            speeds = np.linalg.norm(np.gradient(gloves[..., 0, :], TICK, axis=1), axis=3)
            hits = touching[..., : parts.critical].any(axis=3) * speeds**2 * lateness[:, None]
            blocks = touching[..., parts.critical :].any(axis=(1, 2, 3))
            near = np.exp(-4 * np.square(gaps[..., : parts.critical]).mean(axis=1)).max(axis=(1, 2))
            total += sign * (0.1 * near + hits.max(axis=(1, 2)) / 25 - 0.2 * blocks)
        angles, thorax = qpos[..., ROOT_QPOS + self._body.upper], centres[:, -1, :, 2, :2]
        total -= 0.2 * np.square(angles - self._body.guard[self._body.upper]).sum(axis=2).mean(
            axis=1
        )
        total -= np.abs(np.linalg.norm(thorax[:, 0] - thorax[:, 1], axis=1) - 0.85)
        total -= np.square(np.diff(angles, axis=1)).sum(axis=2).mean(axis=1)
        return total


def _policy(network: Network, observations: Singles) -> Singles:
    values = np.clip(
        (observations - network.mean) * network.scale, -OBSERVATION_LIMIT, OBSERVATION_LIMIT
    )
    for weights, bias in ((network.weights0, network.bias0), (network.weights1, network.bias1)):
        values = values @ weights + bias
        values = np.where(values > 0, values, np.expm1(np.minimum(values, 0)))
    actions: Singles = values @ network.weights2 + network.bias2
    return actions


@kernel
def _sense(
    rig: ControlModel, motors: Record, plans: Floats, now: float, qpos: Floats, qvel: Floats
) -> None:
    for at in range(len(motors)):
        motor = motors[at]
        motor.gliding = 1  # so that `control` leaves the legs to the NumPy policy
        control(rig, motors[at : at + 1], plans[at], now, TICK, qpos[at], qvel[at])
        advance(rig.senses.gait, motor.footwork.gait, motor.command, qpos[at], qvel[at])
        observe(rig.senses, motor.footwork, qpos[at], qvel[at], motor.targets, motor.strength)


@kernel
def _write_legs(rig: ControlModel, motors: Record) -> None:
    for motor in motors:
        write_legs(rig.senses, motor.footwork, motor.targets)
