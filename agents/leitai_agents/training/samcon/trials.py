"""Trying a policy: fragments played with no sampling, as in a bout, and what comes of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from leitai_agents.training.samcon.cost import Cost, describe
from leitai_agents.training.samcon.fragments import Walk
from leitai_agents.training.samcon.packs import CHEST
from leitai_agents.training.samcon.simulation import Simulator
from leitai_agents.training.samcon.starts import perturbed_starts
from leitai_combat.arrays import Floats, Record
from leitai_combat.body.kinematics import carried
from leitai_combat.world.scene import TICK

PUSH_SECONDS = 0.2


class Push(NamedTuple):
    """A horizontal force on the chest for `PUSH_SECONDS`."""

    tick: int
    newtons: Floats


class Play(NamedTuple):
    """A stretch of a run, as (ticks + 1, nq) `qpos`."""

    reference: Floats
    """Put where the fighter's root is at the start, and not moved again."""
    simulated: Floats
    """Shorter after a fall."""
    upright: bool


@dataclass(frozen=True, eq=False)
class Trial:
    """One fighter's way along a walk."""

    walk: Walk
    completed: int
    """How many of the walk's fragments it got through."""
    qpos: Floats
    """(ticks + 1, nq), up to the fall."""
    cost: float
    """SAMCON's, as a mean over the fragments played."""

    @property
    def fell_in(self) -> int | None:
        return self.walk[self.completed] if self.completed < len(self.walk) else None

    @property
    def seconds(self) -> float:
        return (len(self.qpos) - 1) * TICK


def random_walks(
    simulator: Simulator, count: int, seconds: float, random: np.random.Generator
) -> list[Walk]:
    """Walks that last `seconds`, unless footwork has to take over. They share out the entries."""
    fragments, ticks, walks = simulator.fragments, round(seconds / TICK), []
    for entry in np.resize(fragments.entries, count).tolist():
        walk = list(islice(fragments.wander(random, entry), ticks))
        ends = np.cumsum([fragments.all[at].end - fragments.all[at].start for at in walk])
        walks.append(walk[: np.searchsorted(ends, ticks) + 1])
    return walks


def random_pushes(
    count: int, newtons: float, within: tuple[float, float], random: np.random.Generator
) -> list[Push]:
    """Pushes from any side, that begin at any time `within` those seconds."""
    ticks = random.integers(round(within[0] / TICK), round(within[1] / TICK) + 1, count)
    sides = random.uniform(-np.pi, np.pi, count)
    return list(map(Push, ticks.tolist(), newtons * np.c_[np.cos(sides), np.sin(sides)]))


def try_walks(
    simulator: Simulator,
    cost: Cost,
    walks: Sequence[Walk],
    random: np.random.Generator,
    pushes: Sequence[Push] | None = None,
) -> list[Trial]:
    """Play each walk from a perturbed start under the simulator's policy, with its push if any."""
    firsts = np.array([walk[0] for walk in walks])
    entries, counts = np.unique(firsts, return_counts=True)
    starts = [
        perturbed_starts(simulator, at, n, random) for at, n in zip(entries, counts, strict=True)
    ]
    samples: Record = np.concatenate(starts)[firsts.argsort(kind="stable").argsort()]
    lengths = np.array([fragment.end - fragment.start for fragment in simulator.fragments.all])
    windows = np.zeros((len(walks), 2), dtype=int)
    for who, (tick, newtons) in enumerate(pushes or ()):
        samples["push"][who, CHEST] = newtons
        windows[who] = tick, tick + round(PUSH_SECONDS / TICK)
    traces = [[qpos[None].copy()] for qpos in samples["qpos"]]
    costs, falls = np.zeros(len(walks)), dict[int, int]()
    for position in range(max(map(len, walks))):
        going = [who for who, walk in enumerate(walks) if position < len(walk) and who not in falls]
        if not going:
            break
        playing, after = np.array([walks[who][position] for who in going]), samples[going]
        after["pushed"] = windows[going]
        played = simulator.play(after, playing)
        costs[going] += cost(playing, describe(samples[going], after))
        samples[going] = after
        windows[going] -= lengths[playing, None]
        for who, at, trace, fallen in zip(
            going, playing, played, cost.fallen(playing, after), strict=True
        ):
            traces[who].append(trace[: lengths[at]])
            if fallen:
                falls[who] = position
    return [
        Trial(
            walk=walk,
            completed=falls.get(who, len(walk)),
            qpos=np.concatenate(trace),
            cost=float(costs[who]) / (len(trace) - 1),
        )
        for who, (walk, trace) in enumerate(zip(walks, traces, strict=True))
    ]


def plays(simulator: Simulator, run: Trial, moves: Sequence[str]) -> Iterator[Play]:
    """Each time that `run` began to play `moves` in a row."""
    fragments = simulator.fragments
    wanted, start = [at for move in moves for at in fragments.of_move[move]], 0
    for position, at in enumerate(run.walk):
        if start < len(run.qpos) - 1 and run.walk[position : position + len(wanted)] == wanted:
            reference = run.qpos[start][None]
            for move in moves:
                own = fragments.all[fragments.of_move[move][0]].reference
                reference = np.concatenate([reference[:-1], carried(own, own[0], reference[-1])])
            end = start + len(reference)
            yield Play(reference, run.qpos[start:end], run.fell_in is None or end < len(run.qpos))
        start += fragments.all[at].end - fragments.all[at].start


def effector_error(simulator: Simulator, play: Play) -> float:
    """The mean distance of hands and feet from the reference's, in metres."""
    rest = np.zeros((len(play.simulated), simulator.model.nv))
    wanted = simulator.samples(play.reference[: len(rest)], rest)["effectors"]
    reached = simulator.samples(play.simulated, rest)["effectors"]
    return float(np.linalg.norm(wanted - reached, axis=-1).mean())
