"""Many fighters, each alone on its ground: the world in which footwork is trained and measured."""

from collections.abc import Sequence

import mujoco
import numpy as np
from mujoco.batch import Batch

from leitai_agents.footwork.gait import COMMAND, Gait, advance
from leitai_agents.footwork.tracker import (
    Network,
    TrackerModel,
    decide,
    footwork_state,
    observe,
    write_legs,
)
from leitai_combat.arrays import Bools, Floats, Ints, Record, Singles
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.jit.kernels import kernel
from leitai_combat.world.ground import Ground
from leitai_combat.world.heights import Terrain, ground_height
from leitai_combat.world.scene import TICK, compile_coarse, compose, find_seats

_LOADED = 20.0  # newtons under a foot that count as contact


class WalkingEnvironment:
    """Set `commands`, the upper body's `targets`, `strength` and `push`; then `look` and `move`.

    Each fighter is on one of `grounds`, as `sites` tells. They all begin at the origin of the
    first, so on any but a level floor, `place` them.
    """

    def __init__(
        self,
        body: Body,
        gait: Gait,
        count: int,
        timestep: float,
        threads: int,
        grounds: Sequence[Ground] = (Ground("ring"),),
    ) -> None:
        boxes = max(len(ground.slabs) for ground in grounds)
        self._models = [_compile(body, ground, boxes, timestep) for ground in grounds]
        model = self._models[0]
        chest = model.geom_bodyid[find_seats(model, [body])[0].geoms([body.roles.chest])[0]]

        self.body, self.grounds = body, grounds
        self.tracker = TrackerModel(
            gait=gait, terrain=grounds[0].terrain, legs=body.legs, upper=body.upper
        )
        self.heights, self.cell = _stack([ground.terrain for ground in grounds])
        self.sites: Ints = np.zeros(count, np.int64)
        self._substeps = round(TICK / timestep)
        self._batch = Batch(model, count, threads)
        sensed = self._batch.bind("sensordata").reshape(count, 2, 3, 3)
        self.foot_force, self.foot_velocity, self.foot_position = np.moveaxis(sensed, 2, 0)
        self.qpos: Floats = self._batch.bind("qpos")
        self.qvel: Floats = self._batch.bind("qvel")
        self.push: Floats = self._batch.bind("xfrc_applied")[:, chest, :3]
        self.states: Record = np.zeros(count, footwork_state(body))
        self.commands: Record = np.zeros(count, COMMAND)
        self.targets = np.tile(body.guard, (count, 1))
        self.strength = np.ones(count)
        self.active = np.ones(count, dtype=bool)
        self.place(np.ones(count, dtype=bool), 0, body.standing())

    def place(self, who: Bools, sites: int | Ints, qpos: Floats) -> None:
        """Put fighters at rest, in the given poses, on the grounds with the given indices."""
        if np.any(self.sites[who] != sites):
            self.sites[who] = sites
            self._batch.set_models([self._models[site] for site in self.sites.tolist()])
        self.qpos[who] = qpos
        self.qvel[who] = self._batch.bind("qacc_warmstart")[who] = 0
        self.states[who] = np.zeros((), self.states.dtype)
        self.targets[who] = self.body.guard

    def look(self) -> Singles:
        """Advance the gaits by a tick, and return the observations."""
        _look(
            self.tracker,
            self.heights,
            self.cell,
            self.sites,
            self.states,
            self.commands,
            self.qpos,
            self.qvel,
            self.targets,
            self.strength,
        )
        return np.array(self.states["observation"])

    def move(self, actions: Singles) -> None:
        """Simulate one tick of the `active` fighters."""
        self.states["action"] = actions
        _write_legs(self.tracker, self.states, self.targets)
        angles, ctrl = self.qpos[:, ROOT_QPOS:], self._batch.bind("ctrl")
        ids = None if self.active.all() else np.flatnonzero(self.active)
        for _ in range(self._substeps):
            ctrl[:] = angles + self.strength[:, None] * (self.targets - angles)
            self._batch.step(ids)

    def follow(self, network: Network) -> None:
        """Simulate one tick under a trained tracker."""
        self.look()
        self.act(network)

    def act(self, network: Network) -> None:
        """Simulate one tick of what a trained tracker makes of the latest observations."""
        _decide(network, self.states)
        self.move(self.states["action"])

    @property
    def touching(self) -> Bools:
        """(fighters, 2): whether each foot bears weight."""
        touching: Bools = np.abs(self.foot_force[..., 2]) > _LOADED
        return touching

    @property
    def uprightness(self) -> Floats:
        """The cosine of each root's tilt."""
        cosine: Floats = 1 - 2 * (self.qpos[:, 4] ** 2 + self.qpos[:, 5] ** 2)
        return cosine

    @property
    def fallen(self) -> Bools:
        heights = np.empty(len(self.qpos))
        _root_heights(self.heights, self.cell, self.sites, self.qpos, self.foot_position, heights)
        return (heights < 0.6 * self.body.roles.stance.height) | (self.uprightness < 0.55)


def _compile(body: Body, ground: Ground, boxes: int, timestep: float) -> mujoco.MjModel:
    """The models of a batch must be of one size, so spare boxes lie deep under the floor."""
    spec = compose([body], None)
    ground.add_to(spec)
    for _ in range(boxes - len(ground.slabs)):
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=(1, 1, 1), pos=(0, 0, -100))
    for leg in body.roles.legs:
        foot = {"objtype": mujoco.mjtObj.mjOBJ_GEOM, "objname": f"0/{leg.foot}"}
        net_force = [1 << int(mujoco.mjtConDataField.mjCONDATA_FORCE), 3, 1]
        world = {"reftype": mujoco.mjtObj.mjOBJ_BODY, "refname": "world"}
        spec.add_sensor(type=mujoco.mjtSensor.mjSENS_CONTACT, intprm=net_force, **foot, **world)
        spec.add_sensor(type=mujoco.mjtSensor.mjSENS_FRAMELINVEL, **foot)
        spec.add_sensor(type=mujoco.mjtSensor.mjSENS_FRAMEPOS, **foot)
    return compile_coarse(spec, timestep)


def _stack(terrains: Sequence[Terrain]) -> tuple[Floats, float]:
    """Height grids of one cell size, padded with floor to one shape, and that size."""
    widest = max(terrains, key=lambda terrain: len(terrain.heights))
    heights = np.zeros((len(terrains), *widest.heights.shape))
    for grid, terrain in zip(heights, terrains, strict=True):
        side = len(terrain.heights)
        rim = (len(grid) - side) // 2
        grid[rim : rim + side, rim : rim + side] = terrain.heights
    return heights, widest.cell


@kernel
def _root_heights(
    heights: Floats, cell: float, sites: Ints, qpos: Floats, feet: Floats, out: Floats
) -> None:
    """Each root's height over the ground under the lower foot."""
    for at in range(len(qpos)):
        terrain = Terrain(heights[sites[at]], cell)
        out[at] = qpos[at, 2] - min(
            ground_height(terrain, feet[at, 0, 0], feet[at, 0, 1]),
            ground_height(terrain, feet[at, 1, 0], feet[at, 1, 1]),
        )


@kernel
def _look(
    tracker: TrackerModel,
    heights: Floats,
    cell: float,
    sites: Ints,
    states: Record,
    commands: Record,
    qpos: Floats,
    qvel: Floats,
    targets: Floats,
    strength: Floats,
) -> None:
    for at in range(len(states)):
        advance(tracker.gait, states[at].gait, commands[at], qpos[at], qvel[at])
        own = TrackerModel(
            gait=tracker.gait,
            terrain=Terrain(heights[sites[at]], cell),
            legs=tracker.legs,
            upper=tracker.upper,
        )
        observe(own, states[at], qpos[at], qvel[at], targets[at], strength[at])


@kernel
def _decide(network: Network, states: Record) -> None:
    for at in range(len(states)):
        decide(network, states[at])


@kernel
def _write_legs(tracker: TrackerModel, states: Record, targets: Floats) -> None:
    for at in range(len(states)):
        write_legs(tracker, states[at], targets[at])
