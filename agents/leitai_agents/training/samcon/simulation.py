"""Playing fragments for many samples of one body, alone on a floor, as a bout would play them."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Self

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from leitai_agents.graphs.feedback import FEATURES, Probe, Scratch, measure
from leitai_agents.graphs.graph import Feedback
from leitai_agents.graphs.player import (
    NONE,
    CompiledGraph,
    compile_graph,
    next_frame,
    player_state,
    pose,
)
from leitai_agents.training.samcon.fragments import Fragments
from leitai_combat.arrays import Floats, Ints, Record
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.jit.kernels import copy, kernel, mj_step
from leitai_combat.world.scene import STEP, STEPS_PER_TICK, compile_coarse, compose, find_seats

CHEST, STRIKER = range(2)
_SAMPLES_PER_THREAD = 4  # with fewer, handing them out costs more than it saves
_ORDER = np.dtype([("goal", "i8"), ("ticks", "i8"), ("limb", "i8"), ("anchors", "?")], align=True)


class _World(NamedTuple):
    """Views of one thread's simulation."""

    model: int
    data: int
    probe: Probe
    chest: int
    effectors: Ints
    qpos: Floats
    qvel: Floats
    ctrl: Floats
    warmstart: Floats
    forces: Floats
    warnings: np.ndarray[tuple[int], np.dtype[np.int32]]


def sample_record(body: Body) -> np.dtype[np.void]:
    """One simulated fighter. Set `noise`, `push` and `pushed` before each fragment."""
    nq = len(body.standing())
    fields = [
        ("qpos", "f8", nq),
        ("qvel", "f8", nq - 1),
        ("warmstart", "f8", nq - 1),
        ("player", player_state(body)),
        ("noise", "f8", len(body.joints)),  # added to the policy's correction
        ("push", "f8", (2, 2)),  # horizontal newtons on the CHEST and on the move's STRIKER
        ("pushed", "i8", 2),  # the fragment's ticks at which the push begins and ends
        ("anchor", "f8", ROOT_QPOS),  # the root's place at the fragment's anchor
        ("features", "f8", FEATURES),
        ("effectors", "f8", (2 + len(body.hands), 3)),  # the feet, then the hands
        ("diverged", "?"),
    ]
    return np.dtype(fields, align=True)


class Simulator:
    """A sample's result depends on nothing but the sample, whichever thread plays it."""

    def __init__(self, fragments: Fragments, workers: int) -> None:
        self.fragments = fragments
        graph, body = fragments.graph, fragments.graph.body
        self.body = body
        self.model = model = compile_coarse(compose([body], None), STEP)
        seat = find_seats(model, [body])[0]
        effectors = seat.geoms([*(leg.foot for leg in body.roles.legs), *body.hands])
        chest = int(model.geom_bodyid[seat.geoms([body.roles.chest])[0]])
        self.acting = np.concatenate([body.trunk, body.legs])
        """The joints that get corrections: those of the waist and the legs."""
        self._owned = [(mujoco.MjData(model), Scratch(body)) for _ in range(workers)]
        self._worlds = [
            _World(
                model=model._address,
                data=data._address,
                probe=scratch.probe,
                chest=chest,
                effectors=effectors,
                qpos=data.qpos,
                qvel=data.qvel,
                ctrl=data.ctrl,
                warmstart=data.qacc_warmstart,
                forces=data.xfrc_applied,
                warnings=data.warning.number,
            )
            for data, scratch in self._owned
        ]
        self._pool = ThreadPoolExecutor(workers)
        self._orders = np.zeros(len(fragments), _ORDER)
        for index, (move, start, end, anchor, *_) in enumerate(fragments.all):
            striker = graph.moves[move].striker
            limb = model.geom_bodyid[seat.geoms([striker])[0]] if striker else 0
            self._orders[index] = (NONE if start else move, end - start, limb, start == anchor)
        self._graph = compile_graph(graph)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()

    def use(self, policy: Feedback) -> None:
        self._graph = compile_graph(self.fragments.with_policy(policy))

    def samples(self, qpos: Floats, qvel: Floats) -> Record:
        """One for each row, measured."""
        samples = np.zeros(len(qpos), sample_record(self.body))
        samples["qpos"], samples["qvel"] = qpos, qvel
        samples["anchor"] = qpos[:, :ROOT_QPOS]
        _measure_all(self._worlds[0], samples)
        return samples

    def cue(self, samples: Record, at: int) -> None:
        """Put the players at the end of a frame that leads to the fragment `at`."""
        moves, (move, tick, *_) = self.fragments.graph.moves, self.fragments.all[at]
        if tick == 0:
            leading = [index for index, other in enumerate(moves) if moves[move].name in other.next]
            move = min(leading, key=lambda index: moves[index].whole_body)
            tick = moves[move].ticks
        samples["player"]["frame"] = self._graph.entries[move] + tick - 1

    def play(self, samples: Record, fragments: ArrayLike) -> Floats:
        """Take `samples` through one fragment, or one each. Return (samples, ticks, nq) `qpos`."""
        orders = self._orders[np.broadcast_to(fragments, len(samples))]
        trace = np.zeros((len(samples), orders["ticks"].max(), self.model.nq))
        threads = min(len(self._worlds), -(-len(samples) // _SAMPLES_PER_THREAD))
        shares = (np.array_split(array, threads) for array in (samples, orders, trace))
        list(self._pool.map(_play, self._worlds, [self._graph] * threads, *shares))
        return trace


@kernel
def _measure(world: _World, sample: Record) -> None:
    measure(world.probe, sample.qpos, sample.qvel, sample.features)
    for effector, geom in enumerate(world.effectors):
        copy(world.probe.geom_xpos[geom], sample.effectors[effector])


@kernel
def _measure_all(world: _World, samples: Record) -> None:
    for index in range(len(samples)):
        _measure(world, samples[index])


@kernel
def _play(
    world: _World, graph: CompiledGraph, samples: Record, orders: Record, trace: Floats
) -> None:
    for index in range(len(samples)):
        sample, order = samples[index], orders[index]
        player = sample.player
        if order.anchors:
            copy(sample.qpos, sample.anchor)
        copy(sample.qpos, world.qpos)
        copy(sample.qvel, world.qvel)
        copy(sample.warmstart, world.warmstart)
        for warning in range(len(world.warnings)):
            world.warnings[warning] = 0

        for tick in range(order.ticks):
            goal = order.goal if tick == 0 else NONE
            next_frame(graph, world.probe, player, goal, world.qpos, world.qvel)
            if tick == 0:
                for joint in range(len(sample.noise)):
                    player.correction[joint] += sample.noise[joint]
            pushed = sample.pushed[0] <= tick < sample.pushed[1]
            for axis in range(2):
                world.forces[world.chest, axis] = pushed * sample.push[CHEST, axis]
                world.forces[order.limb, axis] = pushed * sample.push[STRIKER, axis]
            for step in range(STEPS_PER_TICK):
                pose(graph, player, (step + 1) * STEP, world.ctrl)
                mj_step(world.model, world.data)
            copy(world.qpos, trace[index, tick])

        for axis in range(2):
            world.forces[order.limb, axis] = 0.0
        for count in world.warnings:
            sample.diverged |= count > 0
        copy(world.qpos, sample.qpos)
        copy(world.qvel, sample.qvel)
        copy(world.warmstart, sample.warmstart)
        _measure(world, sample)
