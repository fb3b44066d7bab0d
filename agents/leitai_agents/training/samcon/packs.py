"""Up to 16 samples of one body, alone on a floor, under a bout's control step with no footwork.

Learning moves them with the lane engine. What was learned is judged in MuJoCo, as in a bout.
"""

from abc import ABC, abstractmethod

import mujoco
import numpy as np
from mujoco.batch import Batch

from leitai_agents.control.state import Controls, ControlSpec, make_controls
from leitai_agents.control.step import begin_tick, drive
from leitai_agents.graphs.feedback import FEATURES, measure
from leitai_agents.graphs.player import CompiledGraph
from leitai_agents.physics.fighters import arena_surface, body_model, capsules_of, compiled_model
from leitai_agents.physics.forces import new_forces
from leitai_agents.physics.kinematics import place_links
from leitai_agents.physics.vectors import Vector
from leitai_agents.physics.worlds import Worlds, make_worlds, step_worlds
from leitai_combat.arrays import Floats, Ints, Record
from leitai_combat.body.body import ROOT_QPOS, Body, kicking
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import WIDTH, Lanes, where
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Table, store
from leitai_combat.world.scene import RING, STEP, STEPS_PER_TICK

CHEST, STRIKER = range(2)


def sample_record(body: Body) -> np.dtype[np.void]:
    """One simulated fighter. Set `noise`, `push` and `pushed` before each fragment."""
    joints = len(body.joints)
    fields = [
        ("qpos", "f8", ROOT_QPOS + joints),
        ("qvel", "f8", ROOT_QPOS + joints - 1),
        ("warmstart", "f8", ROOT_QPOS + joints - 1),  # of MuJoCo's solver
        ("frame", "i8"),  # this, the seam and the correction are the graph player's
        ("seam", "f8", joints),
        ("correction", "f8", joints),
        ("noise", "f8", joints),  # added to the policy's correction
        ("push", "f8", (2, 2)),  # horizontal newtons on the CHEST and on the move's STRIKER
        ("pushed", "i8", 2),  # the fragment's ticks at which the push begins and ends
        ("anchor", "f8", ROOT_QPOS),  # the root's place at the fragment's anchor
        ("features", "f8", FEATURES),
        ("effectors", "f8", (2 + len(body.hands), 3)),  # the feet, then the hands
        ("diverged", "?"),
    ]
    return np.dtype(fields, align=True)


ORDER = np.dtype([("request", "i8"), ("ticks", "i8"), ("limb", "i8")])
"""What a sample is to play: the move to begin or NONE, for how long, and which of `pushed_parts`
is its striker."""


def pushed_parts(body: Body) -> list[str]:
    return [body.roles.chest, *kicking(body).roles.strikers]


class _TimedPush(Row):
    force: Vector
    begins: Lanes
    ends: Lanes


class _Tables(Struct):
    worlds: Worlds
    controls: Controls
    noise: Table[Cell]
    pushes: Table[_TimedPush]
    """One for each of `pushed_parts`."""
    trace: Table[Cell]
    """The `qpos` after each tick, end to end."""


class Pack(ABC):
    """One thread's simulation, of fragments that last `ticks` at the most."""

    def __init__(self, body: Body, graph: CompiledGraph, ticks: int) -> None:
        self._pushed = capsules_of(body, pushed_parts(body))
        self._effectors = capsules_of(body, [*(leg.foot for leg in body.roles.legs), *body.hands])
        forces = new_forces(body_model(body), self._pushed.tolist())
        spec = ControlSpec(body=body, graph=graph, footwork=None, bent=np.arange(0), knots=0)
        self._state, surface = forces.body, arena_surface(RING, None)
        self._controls = make_controls(spec, self._state, surface)
        self._controls.orders["handover"] = 1.0
        self._tables = _Tables(
            worlds=make_worlds([forces], surface, STEP),
            controls=self._controls,
            noise=Cell.table(len(body.joints)),
            pushes=_TimedPush.table(len(self._pushed)),
            trace=Cell.table(ticks * (ROOT_QPOS + len(body.joints))),
        )

    def measure(self, samples: Record) -> None:
        """Fill in their features and effectors."""
        self._place(samples)
        samples["features"], samples["effectors"] = (
            values[: len(samples)] for values in self._measured()
        )

    def play(self, samples: Record, orders: Record, trace: Floats) -> None:
        """Take each sample through its fragment, and write its `qpos` after each tick in `trace`.

        One that diverges is marked, and otherwise left as it began.
        """
        self._load(samples, orders)
        player, ticks, start = self._controls.player, orders["ticks"], 0
        for end in sorted(set(ticks.tolist())):
            self._advance(np.flatnonzero(ticks >= end), start, end, trace)
            ending, start = np.flatnonzero(ticks == end), end
            diverged, values = self._motion()
            samples["diverged"][ending] |= diverged[ending]
            ending = ending[~diverged[ending]]
            values["features"], values["effectors"] = self._measured()
            values["frame"] = player.cursor["frame"][0]
            values |= {name: player.joints[name].T for name in ("seam", "correction")}
            for name, lanes in values.items():
                samples[name][ending] = lanes[ending]

    def _place(self, samples: Record) -> None:
        """Spare lanes repeat the last sample."""
        lanes = np.minimum(np.arange(WIDTH), len(samples) - 1)
        self._tables.worlds.load(0, samples["qpos"][lanes], samples["qvel"][lanes])

    def _load(self, samples: Record, orders: Record) -> None:
        player, pushes, count = self._controls.player, self._tables.pushes, len(samples)
        self._place(samples)
        self._controls.orders["request"][:, :count] = orders["request"]
        player.cursor["frame"][:, :count] = samples["frame"]
        player.joints["seam"][:, :count] = samples["seam"].T
        self._tables.noise["value"][:, :count] = samples["noise"].T
        pushes["begins"][:, :count], pushes["ends"][:, :count] = samples["pushed"].T
        pushes["force"] = 0.0
        pushes["force"][orders["limb"], :2, np.arange(count)] = samples["push"][:, STRIKER]
        pushes["force"][CHEST, :2, :count] = samples["push"][:, CHEST].T

    def _measured(self) -> tuple[Floats, Floats]:
        state, features = self._state, self._controls.player.features
        measure(state, self._controls.surface, features)
        effectors = state.capsules["centre"][self._effectors] + state.root["position"]
        return features["value"].T, effectors.transpose(2, 0, 1)

    @abstractmethod
    def _advance(self, live: Ints, start: int, end: int, trace: Floats) -> None:
        """Play the ticks from `start` to `end` in the lanes `live`, at least."""

    @abstractmethod
    def _motion(self) -> tuple[Record, dict[str, Floats]]:
        """For each lane: whether it has diverged, and the engine's own fields of a sample."""


class LanePack(Pack):
    def _advance(self, live: Ints, start: int, end: int, trace: Floats) -> None:
        _play_in_lanes(self._tables, start, end)
        played = self._tables.trace["value"].T.reshape(WIDTH, -1, trace.shape[2])
        trace[:, start:end] = played[: len(trace), start:end]

    def _motion(self) -> tuple[Record, dict[str, Floats]]:
        state = self._state
        return state.root["diverged"][0] > 0, {"qpos": state.qpos, "qvel": state.qvel}


class MujocoPack(Pack):
    def __init__(self, body: Body, graph: CompiledGraph, ticks: int) -> None:
        super().__init__(body, graph, ticks)
        model = compiled_model(body)
        self._batch = Batch(model, WIDTH, nthread=1)
        self._links = model.geom_bodyid[body_model(body).geoms[self._pushed]]
        self._targets = Cell.table(STEPS_PER_TICK, len(body.joints))
        names = {"qpos": "qpos", "qvel": "qvel", "warmstart": "qacc_warmstart"}
        self._fields = {name: self._batch.bind(own) for name, own in names.items()}
        self._forces = self._batch.bind("xfrc_applied")

    def _load(self, samples: Record, orders: Record) -> None:
        super()._load(samples, orders)
        self._batch.reset(stage=mujoco.mjtStage.mjSTAGE_NONE.value)
        for name, rows in self._fields.items():
            rows[: len(samples)] = samples[name]

    def _advance(self, live: Ints, start: int, end: int, trace: Floats) -> None:
        qpos, qvel = self._fields["qpos"], self._fields["qvel"]
        pushes = self._tables.worlds.bodies[0].pushes
        for tick in range(start, end):
            _plan_tick(self._tables, tick, self._targets)
            self._forces[:] = 0.0
            for link, force in zip(self._links, pushes["force"], strict=True):
                self._forces[:, link, :3] += force.T
            targets = self._targets["value"].transpose(2, 0, 1)[live].astype(np.float64)
            self._batch.rollout(STEPS_PER_TICK, targets, ids=live, record=())
            trace[live, tick] = qpos[live]
            self._state.write(qpos, qvel)
            place_links(self._state)

    def _motion(self) -> tuple[Record, dict[str, Floats]]:
        return self._batch.warning[..., 1].any(axis=1), dict(self._fields)


@kernel
def _begin_tick(tables: _Tables, tick: int) -> None:
    begin_tick(tables.controls, False)
    if tick == 0:
        for index, joint in enumerate(tables.controls.player.joints):
            joint.correction += tables.noise[index].value
    for index, push in enumerate(tables.pushes):
        acts = where((push.begins <= tick) & (push.ends > tick), 1.0, 0.0)
        tables.worlds.bodies[0].pushes[index].force = push.force * acts


@kernel
def _play_in_lanes(tables: _Tables, start: int, end: int) -> None:
    body = tables.controls.body
    for tick in range(start, end):
        _begin_tick(tables, tick)
        for step in range(STEPS_PER_TICK):
            drive(tables.controls, tables.worlds.step, step * STEP, 0.0)
            step_worlds(tables.worlds)
        at = store(tables.trace, tick * (ROOT_QPOS + len(body.joints)), body.root[0].position)
        at = store(tables.trace, at, body.root[0].orientation)
        for index, joint in enumerate(body.joints):
            tables.trace[at + index].value = joint.angle


@kernel
def _plan_tick(tables: _Tables, tick: int, targets: Table[Cell]) -> None:
    """Write the (step, joint) `targets` of a whole tick, which depend only on its start."""
    _begin_tick(tables, tick)
    for step in range(STEPS_PER_TICK):
        drive(tables.controls, tables.worlds.step, step * STEP, 0.0)
        for index, target in enumerate(tables.controls.targets):
            targets[step, index].value = target.value
