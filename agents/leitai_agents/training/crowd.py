"""The control step of many fighters that only walk, with a row of each array for every fighter."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from leitai_agents.control.state import Controls, ControlSpec, make_controls
from leitai_agents.control.step import drive, observe_tick
from leitai_agents.footwork.tracker import decide, write_legs
from leitai_agents.footwork.walker import walk
from leitai_agents.footwork.weights import Footwork
from leitai_agents.graphs.graph import ControlGraph, Move
from leitai_agents.graphs.player import compile_graph
from leitai_agents.physics.fighters import body_model
from leitai_agents.physics.forces import Timestep
from leitai_agents.physics.kinematics import place_links
from leitai_agents.physics.state import new_state
from leitai_agents.physics.surface import Surface, make_surface
from leitai_agents.physics.vectors import Quaternion, Vector
from leitai_agents.shadows.coordinator import CONSTANT, FOOTWORK, LEGS_ON_FOOTWORK
from leitai_agents.training.packs import (
    Mirror,
    Share,
    Workers,
    make_mirrors,
    read_arrays,
    write_arrays,
)
from leitai_combat.arrays import Bools, Floats, Ints, Singles
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import WIDTH, Lanes
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Table, store
from leitai_combat.world.ground import Ground


class Commands(NamedTuple):
    """The parts of each fighter's `WalkCommand`."""

    velocity: Floats
    facing: Floats
    crouch: Floats


class Reference(NamedTuple):
    """Frames to track, from the gait or from a clip. Each array ends in the shape given."""

    angles: Floats
    """(leg joints)."""
    soles: Floats
    """(2, 3), in the world."""
    lifts: Floats
    """(2): each sole's height over its footing. Zero is the label of contact."""
    height: Floats
    """Of the root."""


class _Setting(Row):
    site: Lanes
    strength: Lanes


class ControlPack(Struct):
    controls: Controls
    qpos: Table[Cell]
    qvel: Table[Cell]
    servos: Table[Cell]
    setting: Table[_Setting]
    state: Mirror
    observation: Mirror


class Crowd:
    """Its arrays hold all that lasts from one call to the next, and may be written between calls.

    Each fighter is on one of `grounds`, as `sites` tells. The mix gives its legs to the footwork,
    and holds its other joints at `upper_targets`.
    """

    def __init__(
        self, body: Body, footwork: Footwork, count: int, threads: int, grounds: Sequence[Ground]
    ) -> None:
        self.body, self.count, self.threads, self.grounds = body, count, threads, grounds
        self.surface = make_surface(grounds)
        controls = [_walking(body, footwork, self.surface) for _ in range(0, count, WIDTH)]
        inputs = [_inputs(body) for _ in controls]
        tables = [own | _lasting(each) for own, each in zip(inputs, controls, strict=True)]
        states, arrays = make_mirrors(count, tables)
        observations, seen = make_mirrors(count, [{"all": each.observation} for each in controls])
        self.packs = [
            ControlPack(controls=each, state=state, observation=observation, **own)
            for each, state, observation, own in zip(
                controls, states, observations, inputs, strict=True
            )
        ]
        self._workers = Workers(self.packs, threads)
        self._feet, self._driven = arrays["feet"], arrays["driven"]

        self.qpos: Floats = arrays["qpos"]
        self.qvel: Floats = arrays["qvel"]
        self.servos: Floats = arrays["servos"]
        """The servos' targets, as `drive` left them."""
        self.sites: Ints = np.zeros(count, np.int64)
        self._sites: Floats = arrays["setting"]["site"][:, 0]
        self.strength: Floats = arrays["setting"]["strength"][:, 0]
        self.upper_targets: Floats = arrays["constants"]
        """(fighters, joints). Those of the legs are zero."""
        self.actions: Singles = arrays["actions"]
        self._observations: Singles = seen["all"]
        self.gait: dict[str, Floats] = {key: rows[:, 0] for key, rows in arrays["gait"].items()}
        """The fields of `GaitState`."""
        command, soles = self.gait["command"], arrays["soles"]
        self.commands = Commands(
            velocity=command[:, :2], facing=command[:, 2], crouch=command[:, 3]
        )
        self.reference = Reference(
            angles=arrays["angles"],
            soles=soles["sole"],
            lifts=soles["lift"],
            height=arrays["heights"],
        )
        """Each array starts with (fighters, frames)."""

    def restart(self, who: Bools, sites: int | Ints) -> None:
        """In the guard and with no command, on the grounds with the given indices."""
        self.sites[who] = self._sites[who] = sites
        self.actions[who] = 0
        for array in (*self.gait.values(), *self._feet.values()):
            array[who] = 0
        self._driven[who], self.upper_targets[who] = self.body.guard, _upper_guard(self.body)

    def walk(self) -> None:
        """Advance the gaits by a tick, and write the reference."""
        self._workers.run(_walk)

    def observe(self) -> Singles:
        """What the tracker sees of the bodies as `walk` found them, and of the reference."""
        self._workers.run(_observe)
        return np.array(self._observations, order="C")

    def decide(self) -> Singles:
        """The actions that the footwork's own network takes on the latest observations."""
        before = self.actions.copy()
        self._workers.run(_decide)
        decided, self.actions[:] = self.actions.copy(), before
        return decided

    def drive(self, step: Timestep, into_tick: float) -> None:
        """Set `servos` for a step, from `actions`."""
        self._workers.run(_drive, step, into_tick)


def _upper_guard(body: Body) -> Floats:
    guard = body.guard.copy()
    guard[body.legs] = 0
    return guard


def _walking(body: Body, footwork: Footwork, surface: Surface) -> Controls:
    poses = np.tile(body.guard, (2, 1))
    guard = Move(name="guard", poses=poses, cuts=(1,), next=("guard",), leave_from=1, action=(0, 0))
    graph = compile_graph(ControlGraph(name="guard", body=body, moves=(guard,)))
    spec = ControlSpec(body=body, graph=graph, footwork=footwork, bent=body.legs[:0], knots=0)
    controls = make_controls(spec, new_state(body_model(body)), surface)
    mix = controls.mix["value"]
    mix[:] = 0
    mix[LEGS_ON_FOOTWORK, FOOTWORK, body.legs] = 1
    mix[LEGS_ON_FOOTWORK, CONSTANT] = _upper_guard(body)[:, None]
    return controls


def _inputs(body: Body) -> dict[str, Table[Any]]:
    joints = len(body.joints)
    qpos, setting = Cell.table(ROOT_QPOS + joints), _Setting.table(1)
    qpos["value"], setting["strength"] = body.standing()[:, None], 1.0
    qvel, servos = Cell.table(ROOT_QVEL + joints), Cell.table(joints)
    return {"qpos": qpos, "qvel": qvel, "servos": servos, "setting": setting}


def _lasting(controls: Controls) -> dict[str, Table[Any]]:
    walker, mix = controls.walker, np.asarray(controls.mix)
    names = ("gait", "feet", "actions", "angles", "soles", "heights")
    tables = {name: getattr(walker, name) for name in names}
    return tables | {"driven": controls.targets, "constants": mix[LEGS_ON_FOOTWORK, CONSTANT]}


@kernel
def load_pack(pack: ControlPack) -> None:
    """From the crowd's arrays. The links are not placed."""
    read_arrays(pack.state)
    body, qpos, qvel = pack.controls.body, pack.qpos, pack.qvel
    root, setting = body.root[0], pack.setting[0]
    root.site, pack.controls.orders[0].strength = setting.site, setting.strength
    root.position, root.orientation = _vector(qpos, 0), Quaternion(qpos[3].value, _vector(qpos, 4))
    root.velocity, root.spin, root.diverged = _vector(qvel, 0), _vector(qvel, 3), False
    for index, joint in enumerate(body.joints):
        joint.angle, joint.rate = qpos[ROOT_QPOS + index].value, qvel[ROOT_QVEL + index].value


@inline
def _vector(values: Table[Cell], first: int) -> Vector:
    return Vector(values[first].value, values[first + 1].value, values[first + 2].value)


@kernel
def save_pack(pack: ControlPack) -> None:
    """The reverse of `load_pack`."""
    body, qpos, qvel = pack.controls.body, pack.qpos, pack.qvel
    root = body.root[0]
    store(qpos, store(qpos, 0, root.position), root.orientation)
    store(qvel, store(qvel, 0, root.velocity), root.spin)
    for index, joint in enumerate(body.joints):
        qpos[ROOT_QPOS + index].value, qvel[ROOT_QVEL + index].value = joint.angle, joint.rate
        pack.servos[index].value = joint.target
    write_arrays(pack.state)


@kernel
def _walk(share: Share) -> None:
    for pack in share.packs:
        controls = pack.controls
        load_pack(pack)
        place_links(controls.body)
        walk(controls.walker, controls.body, controls.surface)
        save_pack(pack)


@kernel
def _observe(share: Share) -> None:
    for pack in share.packs:
        load_pack(pack)
        observe_tick(pack.controls)
        write_arrays(pack.observation)


@kernel
def _decide(share: Share) -> None:
    for pack in share.packs:
        load_pack(pack)
        decide(pack.controls.tracker, pack.controls.observation, pack.controls.walker.actions)
        save_pack(pack)


@kernel
def _drive(share: Share, step: Timestep, into_tick: float) -> None:
    for pack in share.packs:
        load_pack(pack)
        write_legs(pack.controls.walker, pack.controls.shadows[FOOTWORK])
        drive(pack.controls, step, into_tick, into_tick)
        save_pack(pack)
