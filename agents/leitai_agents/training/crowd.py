"""The control step of many fighters with no planner, with a row of each array for every fighter."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from leitai_agents.control.state import Controls, ControlSpec, make_controls
from leitai_agents.control.step import drive, observe_tick, play_graph
from leitai_agents.footwork.network import evaluate
from leitai_agents.footwork.tracker import standardise, write_offsets
from leitai_agents.footwork.walker import walk
from leitai_agents.physics.fighters import body_model
from leitai_agents.physics.forces import Timestep
from leitai_agents.physics.kinematics import place_links
from leitai_agents.physics.state import BodyState, new_state
from leitai_agents.physics.surface import make_surface
from leitai_agents.physics.vectors import Quaternion, Vector
from leitai_agents.training.comparison import Comparison, compare, make_comparison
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
    """(leg joints), in the walker's order."""
    soles: Floats
    """(2, 3), in the world."""
    lifts: Floats
    """(2): each sole's height over its footing. Zero is the label of contact."""
    height: Floats
    """Of the root."""


class _Setting(Row):
    site: Lanes


class ControlPack(Struct):
    controls: Controls
    qpos: Table[Cell]
    qvel: Table[Cell]
    servos: Table[Cell]
    setting: Table[_Setting]
    comparison: Comparison
    state: Mirror
    seen: Mirror
    errors: Mirror


class Crowd:
    """Its arrays hold all that lasts from one call to the next, and may be written between calls.

    Each fighter is on one of `grounds`, as `sites` tells, and plays the graph of `spec`.
    """

    def __init__(
        self, spec: ControlSpec, count: int, threads: int, grounds: Sequence[Ground]
    ) -> None:
        self.body, self.count, self.threads, self.grounds = spec.body, count, threads, grounds
        self.surface = make_surface(grounds)
        states = [new_state(body_model(spec.body)) for _ in range(0, count, WIDTH)]
        controls = [make_controls(spec, state, self.surface) for state in states]
        inputs = [_inputs(spec.body) for _ in controls]
        comparisons = [make_comparison(spec.body) for _ in controls]
        tables = [own | _lasting(each) for own, each in zip(inputs, controls, strict=True)]
        mirrors, arrays = make_mirrors(count, tables)
        seen, self._seen = make_mirrors(count, [{"all": c.tracker.layers.inputs} for c in controls])
        errors, found = make_mirrors(count, [{"all": each.errors} for each in comparisons])
        self.packs = [
            ControlPack(
                controls=controls[at],
                comparison=comparisons[at],
                state=mirrors[at],
                seen=seen[at],
                errors=errors[at],
                **inputs[at],
            )
            for at in range(len(controls))
        ]
        self._workers = Workers(self.packs, threads)
        self._errors = {key: rows[:, 0] for key, rows in found["all"].items()}
        every = [
            a for one in arrays.values() for a in (one.values() if type(one) is dict else [one])
        ]
        self._at_rest = [(array, array[0].copy()) for array in every]

        self.qpos: Floats = arrays["qpos"]
        self.qvel: Floats = arrays["qvel"]
        self.servos: Floats = arrays["servos"]
        """The servos' targets, as `drive` left them."""
        self.sites: Ints = np.zeros(count, np.int64)
        self._sites: Floats = arrays["setting"]["site"][:, 0]
        self.strength: Floats = arrays["orders"]["strength"][:, 0]
        self.request: Floats = arrays["orders"]["request"][:, 0]
        self.frame: Floats = arrays["cursor"]["frame"][:, 0]
        self.residual: Floats = arrays["residual"]
        self.actions: Singles = arrays["decided"]
        """For each joint that the network drives."""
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
        """In the body's stance and with no command, on the grounds with the given indices."""
        rows = np.flatnonzero(who)
        for array, rest in self._at_rest:
            array[rows] = rest
        self.sites[rows] = self._sites[rows] = sites

    def walk(self, *, observe: bool = False) -> None:
        """Advance the graphs and the gaits by a tick, and write the legs' reference."""
        self._workers.run(_walk, observe)

    def observe(self) -> None:
        """For a reference that has been changed since `walk`."""
        self._workers.run(_observe)

    @property
    def inputs(self) -> Singles:
        """A view of the network's, as they were last observed."""
        inputs: Singles = self._seen["all"]
        return inputs

    def decide(self) -> Singles:
        """The actions that the footwork's own network takes on the latest observations."""
        before = self.actions.copy()
        self._workers.run(_decide)
        decided, self.actions[:] = self.actions.copy(), before
        return decided

    def drive(self, step: Timestep, into_tick: float) -> None:
        """Set `servos` for a step, from `actions`."""
        self._workers.run(_drive, step, into_tick)

    def errors(self) -> dict[str, Floats]:
        """The fields of `TrackingError`, for the bodies in `qpos` at the end of a tick."""
        self._workers.run(_compare)
        return self._errors


def pose_tables(body: Body) -> dict[str, Table[Cell]]:
    return {
        "qpos": Cell.table(ROOT_QPOS + len(body.joints)),
        "qvel": Cell.table(ROOT_QVEL + len(body.joints)),
    }


def _inputs(body: Body) -> dict[str, Table[Any]]:
    tables = pose_tables(body)
    tables["qpos"]["value"] = body.standing()[:, None]
    return {**tables, "servos": Cell.table(len(body.joints)), "setting": _Setting.table(1)}


def _lasting(controls: Controls) -> dict[str, Table[Any]]:
    walker, player = controls.walker, controls.player
    walking = ("gait", "feet", "carried", "angles", "soles", "heights")
    driving = ("orders", "residual", "slopes", "targets", "actions")
    return {
        **{name: getattr(walker, name) for name in walking},
        **{name: getattr(controls, name) for name in driving},
        "shadows": controls.shadows,
        "cursor": player.cursor,
        "played": player.joints,
        "decided": controls.tracker.layers.outputs,
    }


@kernel
def load_pose(body: BodyState, qpos: Table[Cell], qvel: Table[Cell]) -> None:
    """The links are not placed."""
    root = body.root[0]
    root.position, root.orientation = _vector(qpos, 0), Quaternion(qpos[3].value, _vector(qpos, 4))
    root.velocity, root.spin, root.diverged = _vector(qvel, 0), _vector(qvel, 3), False
    for index, joint in enumerate(body.joints):
        joint.angle, joint.rate = qpos[ROOT_QPOS + index].value, qvel[ROOT_QVEL + index].value


@kernel
def save_pose(body: BodyState, qpos: Table[Cell], qvel: Table[Cell]) -> None:
    root = body.root[0]
    store(qpos, store(qpos, 0, root.position), root.orientation)
    store(qvel, store(qvel, 0, root.velocity), root.spin)
    for index, joint in enumerate(body.joints):
        qpos[ROOT_QPOS + index].value, qvel[ROOT_QVEL + index].value = joint.angle, joint.rate


@inline
def _vector(values: Table[Cell], first: int) -> Vector:
    return Vector(values[first].value, values[first + 1].value, values[first + 2].value)


@kernel
def load_pack(pack: ControlPack) -> None:
    """From the crowd's arrays."""
    read_arrays(pack.state)
    body = pack.controls.body
    body.root[0].site = pack.setting[0].site
    load_pose(body, pack.qpos, pack.qvel)
    place_links(body)


@kernel
def save_pack(pack: ControlPack) -> None:
    """The reverse of `load_pack`."""
    save_pose(pack.controls.body, pack.qpos, pack.qvel)
    for index, joint in enumerate(pack.controls.body.joints):
        pack.servos[index].value = joint.target
    write_arrays(pack.state)


@inline
def _see(pack: ControlPack) -> None:
    observe_tick(pack.controls)
    standardise(pack.controls.tracker, pack.controls.observation)
    write_arrays(pack.seen)


@kernel
def _walk(share: Share, observe: bool) -> None:
    for pack in share.packs:
        controls = pack.controls
        load_pack(pack)
        play_graph(controls)
        walk(controls.walker, controls.body, controls.surface)
        if observe:
            _see(pack)
        write_arrays(pack.state)


@kernel
def _observe(share: Share) -> None:
    for pack in share.packs:
        load_pack(pack)
        _see(pack)
        write_arrays(pack.state)


@kernel
def _decide(share: Share) -> None:
    for pack in share.packs:
        read_arrays(pack.state)
        evaluate(pack.controls.tracker.layers)
        write_arrays(pack.state)


@kernel
def _drive(share: Share, step: Timestep, into_tick: float) -> None:
    for pack in share.packs:
        controls = pack.controls
        load_pack(pack)
        write_offsets(controls.tracker, controls.actions, controls.reference)
        drive(controls, step, into_tick, into_tick)
        save_pack(pack)


@kernel
def _compare(share: Share) -> None:
    for pack in share.packs:
        load_pack(pack)
        compare(pack.controls, pack.comparison)
        write_arrays(pack.errors)
