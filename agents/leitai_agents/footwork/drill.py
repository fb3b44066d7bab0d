"""Many fighters, each alone on a floor: the world in which footwork is trained and measured."""

import mujoco
import numpy as np
from mujoco.batch import Batch

from leitai_agents.footwork.gait import COMMAND, Gait, advance
from leitai_agents.footwork.tracker import (
    Network,
    Senses,
    decide,
    footwork_state,
    observe,
    write_legs,
)
from leitai_combat.body import ROOT_QPOS, Body
from leitai_combat.compiled import Bools, Floats, Record, Singles, kernel
from leitai_combat.scene import TICK, compile_coarse, compose, find_seats
from leitai_combat.terrain import flat

_LOADED = 20.0  # newtons under a foot that count as contact


class Drill:
    """Set `commands`, the upper body's `targets`, `strength` and `push`; then `look` and `move`."""

    def __init__(self, body: Body, gait: Gait, count: int, timestep: float, threads: int) -> None:
        spec = compose([body], None)
        for leg in body.roles.legs:
            foot = {"objtype": mujoco.mjtObj.mjOBJ_GEOM, "objname": f"0/{leg.foot}"}
            net_force = [1 << int(mujoco.mjtConDataField.mjCONDATA_FORCE), 3, 1]
            floor = {"reftype": mujoco.mjtObj.mjOBJ_GEOM, "refname": "floor"}
            spec.add_sensor(type=mujoco.mjtSensor.mjSENS_CONTACT, intprm=net_force, **foot, **floor)
            spec.add_sensor(type=mujoco.mjtSensor.mjSENS_FRAMELINVEL, **foot)
            spec.add_sensor(type=mujoco.mjtSensor.mjSENS_FRAMEPOS, **foot)
        model = compile_coarse(spec, timestep)
        chest = model.geom_bodyid[find_seats(model, [body])[0].geoms([body.roles.chest])[0]]

        self.body = body
        self._substeps = round(TICK / timestep)
        self._batch = Batch(model, count, threads)
        self._senses = Senses(gait, flat(), body.legs, body.upper)
        sensed = self._batch.bind("sensordata").reshape(count, 2, 3, 3)
        self._foot_force, self.foot_velocity, self.foot_position = np.moveaxis(sensed, 2, 0)
        self.qpos: Floats = self._batch.bind("qpos")
        self.qvel: Floats = self._batch.bind("qvel")
        self.push: Floats = self._batch.bind("xfrc_applied")[:, chest, :3]
        self.states: Record = np.zeros(count, footwork_state(body))
        self.commands: Record = np.zeros(count, COMMAND)
        self.targets = np.tile(body.guard, (count, 1))
        self.strength = np.ones(count)
        self.stand(np.ones(count, dtype=bool))

    def stand(self, who: Bools) -> None:
        """Put fighters back in their stance at the origin."""
        self.qpos[who] = self.body.standing()
        self.qvel[who] = self._batch.bind("qacc_warmstart")[who] = 0
        self.states[who] = np.zeros((), self.states.dtype)
        self.targets[who] = self.body.guard

    def look(self) -> Singles:
        """Advance the gaits by a tick, and return the observations."""
        _look(
            self._senses,
            self.states,
            self.commands,
            self.qpos,
            self.qvel,
            self.targets,
            self.strength,
        )
        return np.array(self.states["observation"])

    def move(self, actions: Singles) -> None:
        """Simulate one tick."""
        self.states["action"] = actions
        _write_legs(self._senses, self.states, self.targets)
        angles, ctrl = self.qpos[:, ROOT_QPOS:], self._batch.bind("ctrl")
        for _ in range(self._substeps):
            ctrl[:] = angles + self.strength[:, None] * (self.targets - angles)
            self._batch.step()

    def follow(self, network: Network) -> None:
        """Simulate one tick under a trained tracker."""
        self.look()
        _decide(network, self.states)
        self.move(self.states["action"])

    @property
    def touching(self) -> Bools:
        """(fighters, 2): whether each foot bears weight."""
        touching: Bools = np.abs(self._foot_force[..., 2]) > _LOADED
        return touching

    @property
    def uprightness(self) -> Floats:
        """The cosine of each root's tilt."""
        cosine: Floats = 1 - 2 * (self.qpos[:, 4] ** 2 + self.qpos[:, 5] ** 2)
        return cosine

    @property
    def fallen(self) -> Bools:
        return (self.qpos[:, 2] < 0.6 * self.body.roles.stance.height) | (self.uprightness < 0.55)


@kernel
def _look(
    senses: Senses,
    states: Record,
    commands: Record,
    qpos: Floats,
    qvel: Floats,
    targets: Floats,
    strength: Floats,
) -> None:
    for at in range(len(states)):
        advance(senses.gait, states[at].gait, commands[at], qpos[at], qvel[at])
        observe(senses, states[at], qpos[at], qvel[at], targets[at], strength[at])


@kernel
def _decide(network: Network, states: Record) -> None:
    for at in range(len(states)):
        decide(network, states[at])


@kernel
def _write_legs(senses: Senses, states: Record, targets: Floats) -> None:
    for at in range(len(states)):
        write_legs(senses, states[at], targets[at])
