"""Playing fragments for many samples, in packs that are shared among threads."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from leitai_agents.graphs.graph import Feedback
from leitai_agents.graphs.player import NONE, compile_graph
from leitai_agents.physics.fighters import compiled_model
from leitai_agents.training.samcon.fragments import Fragments
from leitai_agents.training.samcon.packs import (
    CHEST,
    ORDER,
    MujocoPack,
    Pack,
    pushed_parts,
    sample_record,
)
from leitai_agents.training.samcon.planting import Planter
from leitai_combat.arrays import Floats, Record
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.jit.lanes import WIDTH


class Simulator:
    """A sample's result depends on nothing but the sample, whichever thread or lane plays it.

    It begins with the policy that the graph has, and runs in MuJoCo unless `engine` is another.
    """

    def __init__(self, fragments: Fragments, workers: int, engine: type[Pack] = MujocoPack) -> None:
        self.fragments = fragments
        graph, body = fragments.graph, fragments.graph.body
        self.body, self.model, self.planter = body, compiled_model(body), Planter(body)
        self.acting = np.concatenate([body.trunk, body.legs])
        """The joints that get corrections: those of the waist and the legs."""
        self._record, self._orders = sample_record(body), np.zeros(len(fragments), ORDER)
        for index, (move, start, end, *_) in enumerate(fragments.all):
            striker = graph.moves[move].striker
            limb = pushed_parts(body).index(striker) if striker else CHEST
            self._orders[index] = (NONE if start else move, end - start, limb)
        self._anchors = np.array([fragment.start == fragment.anchor for fragment in fragments.all])

        # A copy of the graph, for `use` to write to. With no footwork, no move waits for the legs.
        compiled = compile_graph(fragments.with_policy(fragments.policy()))
        self._graph = replace(compiled, drives_legs=np.ones_like(compiled.drives_legs))
        frames = [int(compiled.entries[move]) + start for move, start, *_ in fragments.all]
        self._policies = compiled.policy[frames].astype(int)
        longest = int(self._orders["ticks"].max())
        self._packs = [engine(body, self._graph, longest) for _ in range(workers)]
        self._pool = ThreadPoolExecutor(workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()

    def use(self, policy: Feedback) -> None:
        graph, rows = self._graph, self._policies
        graph.gains[rows], graph.states[rows], graph.offsets[rows] = policy

    def samples(self, qpos: Floats, qvel: Floats) -> Record:
        """One for each row, measured."""
        samples = np.zeros(len(qpos), self._record)
        samples["qpos"], samples["qvel"] = qpos, qvel
        samples["anchor"] = qpos[:, :ROOT_QPOS]
        for first in range(0, len(samples), WIDTH):
            self._packs[0].measure(samples[first : first + WIDTH])
        return samples

    def cue(self, samples: Record, at: int) -> None:
        """Put the players at the end of a frame that leads to the fragment `at`."""
        moves, (move, tick, *_) = self.fragments.graph.moves, self.fragments.all[at]
        if tick == 0:
            leading = [index for index, other in enumerate(moves) if moves[move].name in other.next]
            move = min(leading, key=lambda index: moves[index].whole_body)
            tick = moves[move].ticks
        samples["frame"] = self._graph.entries[move] + tick - 1

    def play(self, samples: Record, fragments: ArrayLike) -> Floats:
        """Take `samples` through one fragment, or one each. Return (samples, ticks, nq) `qpos`."""
        played = np.full(len(samples), fragments)
        orders, anchors = self._orders[played], self._anchors[played]
        samples["anchor"][anchors] = samples["qpos"][anchors, :ROOT_QPOS]
        trace = np.zeros((len(samples), orders["ticks"].max(), self.model.nq))
        count = -(-len(samples) // WIDTH)
        shares = [slice(first, None, count) for first in range(count)]
        threads = min(len(self._packs), count)

        def work(thread: int) -> None:
            for share in shares[thread::threads]:
                self._packs[thread].play(samples[share], orders[share], trace[share])

        others = self._pool.map(work, range(1, threads))
        work(0)
        list(others)
        return trace
