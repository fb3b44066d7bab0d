"""What moves a crowd's bodies: the lane engine to train, and MuJoCo to measure as a bout would."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import cycle
from typing import Any, Protocol, TypeAlias

import mujoco
import numpy as np
from mujoco.batch import Batch

from leitai_agents.control.step import drive
from leitai_agents.footwork.tracker import write_offsets
from leitai_agents.physics.fighters import body_model, capsules_of
from leitai_agents.physics.forces import Forces, new_forces, timestep
from leitai_agents.physics.spatial import at_point
from leitai_agents.physics.vectors import Vector
from leitai_agents.physics.worlds import Worlds, make_worlds, step_worlds
from leitai_agents.training.crowd import ControlPack, Crowd, load_pack, save_pack
from leitai_agents.training.packs import (
    Mirror,
    Share,
    Workers,
    make_mirrors,
    read_arrays,
    write_arrays,
)
from leitai_combat.arrays import Bools, Floats, Ints
from leitai_combat.body.body import Body
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import Mask
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Table
from leitai_combat.world.ground import Ground
from leitai_combat.world.scene import STEP, STEPS_PER_TICK, TICK, compile_coarse, compose

TRAINING_STEPS = (0.01, 0.005, 0.01)
"""Seconds for a step of the lane engine, pack by pack: those of rollouts and of bouts."""
CHEST, HEAD, HANDS = 0, 1, slice(2, 4)
"""The parts that can be pushed."""


class Simulator(Protocol):
    """Its arrays have a row for each fighter. Those of the feet are (fighters, 2, 3)."""

    qpos: Floats
    """May be written between ticks; and likewise `qvel`, `pushes` and `wobble`."""
    qvel: Floats
    pushes: Floats
    """(fighters, parts, 3): the forces on the chest, the head and each hand."""
    wobble: Floats
    """(fighters, joints): added to the servos' targets, as a daze is in a bout."""
    foot_force: Floats
    """From the ground."""
    foot_velocity: Floats
    foot_position: Floats

    def tick(self, active: Bools) -> None:
        """Simulate a tick. What becomes of a fighter that is not `active` means nothing."""


Engine: TypeAlias = Callable[[Crowd], Simulator]


class _Foot(Row):
    force: Vector
    velocity: Vector
    position: Vector


class _Push(Row):
    force: Vector


class _Fate(Row):
    diverged: Mask


class _WorldPack(Struct):
    control: ControlPack
    worlds: Worlds
    feet: Table[_Foot]
    pushes: Table[_Push]
    wobble: Table[Cell]
    fate: Table[_Fate]
    mirror: Mirror


class LaneSimulator:
    """A fighter whose world diverges is left sunk in the ground, so that it counts as fallen."""

    def __init__(self, crowd: Crowd) -> None:
        body, model = crowd.body, body_model(crowd.body)
        pushed, packs = capsules_of(body, _pushed_parts(body)).tolist(), []
        tables: list[dict[str, Any]] = [
            {
                "feet": _Foot.table(2),
                "pushes": _Push.table(len(pushed)),
                "wobble": Cell.table(len(body.joints)),
                "fate": _Fate.table(1),
            }
            for _ in crowd.packs
        ]
        mirrors, arrays = make_mirrors(crowd.count, tables)
        for at, (control, step) in enumerate(zip(crowd.packs, cycle(TRAINING_STEPS))):
            forces = replace(new_forces(model, pushed), body=control.controls.body)
            worlds = make_worlds([forces], crowd.surface, step)
            packs.append(
                _WorldPack(control=control, worlds=worlds, mirror=mirrors[at], **tables[at])
            )
        self._workers, self._sunk = Workers(packs, crowd.threads), body.standing()
        self._sunk[2], self._diverged = 0.0, arrays["fate"]["diverged"][:, 0]
        self.qpos, self.qvel = crowd.qpos, crowd.qvel
        self.pushes: Floats = arrays["pushes"]["force"]
        self.wobble: Floats = arrays["wobble"]
        self.foot_force: Floats = arrays["feet"]["force"]
        self.foot_velocity: Floats = arrays["feet"]["velocity"]
        self.foot_position: Floats = arrays["feet"]["position"]

    def tick(self, active: Bools) -> None:
        self._workers.run(_tick)
        if (lost := self._diverged != 0).any():
            self.qpos[lost] = self._sunk
            for array in (self.qvel, self.foot_force, self.foot_velocity, self.foot_position):
                array[lost] = 0


@kernel
def _tick(share: Share) -> None:
    for pack in share.packs:
        controls, forces, step = pack.control.controls, pack.worlds.bodies[0], pack.worlds.step
        load_pack(pack.control)
        read_arrays(pack.mirror)
        for index, push in enumerate(pack.pushes):
            forces.pushes[index].force = push.force
        write_offsets(controls.tracker, controls.actions, controls.reference)
        for count in range(int(TICK / step.seconds + 0.5)):
            drive(controls, step, count * step.seconds, count * step.seconds)
            for index, joint in enumerate(forces.body.joints):
                joint.target += pack.wobble[index].value
            step_worlds(pack.worlds)
        for leg, foot in enumerate(pack.feet):
            _sense_foot(forces, leg, foot)
        pack.fate[0].diverged = forces.body.root[0].diverged
        write_arrays(pack.mirror)
        save_pack(pack.control)


@inline
def _sense_foot(forces: Forces, capsule: int, foot: _Foot) -> None:
    body = forces.body
    link, centre = body.model.capsules[capsule].link, body.capsules[capsule].centre
    foot.position = body.root[0].position + centre
    foot.velocity, foot.force = at_point(body.links[link].velocity, centre), Vector(0.0, 0.0, 0.0)
    for probe in range(body.model.links[link].first_probe, body.model.links[link].end_probe):
        if forces.touching[probe]:
            foot.force += forces.contacts[probe].force


class MujocoSimulator:
    """At the bout's own step."""

    def __init__(self, crowd: Crowd) -> None:
        self._crowd, self._step = crowd, timestep(STEP)
        self._model_at = cache(lambda site: _compile(crowd.body, crowd.grounds[site]))
        geoms = (self._model_at(0).geom(f"0/{part}") for part in _pushed_parts(crowd.body))
        self._pushed = [geom.bodyid[0] for geom in geoms]
        self._sites: Ints = np.full(crowd.count, -1)
        self._batches: list[tuple[Ints, Batch]] = []
        self._sensed = np.zeros((crowd.count, 2, 3, 3))
        self.qpos, self.qvel = crowd.qpos.astype(np.float64), crowd.qvel.astype(np.float64)
        self.pushes: Floats = np.zeros((crowd.count, len(self._pushed), 3))
        self.wobble: Floats = np.zeros(crowd.servos.shape)
        self.foot_force, self.foot_velocity, self.foot_position = np.moveaxis(self._sensed, 2, 0)

    def tick(self, active: Bools) -> None:
        crowd = self._crowd
        if (self._sites != crowd.sites).any():
            self._sites, self._batches = crowd.sites.copy(), self._make_batches()
        for count in range(STEPS_PER_TICK):
            crowd.qpos[:], crowd.qvel[:] = self.qpos, self.qvel
            crowd.drive(self._step, count * STEP)
            for rows, batch in self._batches:
                if active[rows].any():
                    self._step_batch(rows, batch, np.flatnonzero(active[rows]))

    def _make_batches(self) -> list[tuple[Ints, Batch]]:
        """The models of a batch must be of one size."""
        models, batches = list(map(self._model_at, self._crowd.sites.tolist())), []
        sizes = np.array([model.ngeom for model in models])
        for rows in (np.flatnonzero(sizes == size) for size in np.unique(sizes)):
            batch = Batch(models[rows[0]], len(rows), self._crowd.threads)
            batch.set_models([models[row] for row in rows])
            batches.append((rows, batch))
        return batches

    def _step_batch(self, rows: Ints, batch: Batch, stepped: Ints) -> None:
        qpos, qvel, sensed = map(batch.bind, ("qpos", "qvel", "sensordata"))
        qpos[:], qvel[:] = self.qpos[rows], self.qvel[rows]
        batch.bind("ctrl")[:] = self._crowd.servos[rows] + self.wobble[rows]
        applied = batch.bind("xfrc_applied")
        applied[:] = 0
        for part, link in enumerate(self._pushed):
            applied[:, link, :3] += self.pushes[rows, part]
        batch.step(stepped)
        self.qpos[rows], self.qvel[rows] = qpos, qvel
        self._sensed[rows] = sensed.reshape(-1, 2, 3, 3)


def _pushed_parts(body: Body) -> list[str]:
    return [body.roles.chest, body.roles.head, *body.hands]


def _compile(body: Body, ground: Ground) -> mujoco.MjModel:
    spec = compose([body], None, ground)
    for leg in body.roles.legs:
        foot = {"objtype": mujoco.mjtObj.mjOBJ_GEOM, "objname": f"0/{leg.foot}"}
        net_force = [1 << int(mujoco.mjtConDataField.mjCONDATA_FORCE), 3, 1]
        world = {"reftype": mujoco.mjtObj.mjOBJ_BODY, "refname": "world"}
        spec.add_sensor(type=mujoco.mjtSensor.mjSENS_CONTACT, intprm=net_force, **foot, **world)
        spec.add_sensor(type=mujoco.mjtSensor.mjSENS_FRAMELINVEL, **foot)
        spec.add_sensor(type=mujoco.mjtSensor.mjSENS_FRAMEPOS, **foot)
    return compile_coarse(spec, STEP)
