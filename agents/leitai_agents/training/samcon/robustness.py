"""How well a learned graph holds up, from starts and along walks that learning never saw."""

from typing import NamedTuple

import numpy as np

from leitai_agents.graphs.graph import ControlGraph, Feedback
from leitai_agents.training.samcon.cost import Cost
from leitai_agents.training.samcon.fragments import Fragments
from leitai_agents.training.samcon.simulation import Simulator
from leitai_agents.training.samcon.trials import (
    Play,
    Trial,
    effector_error,
    plays,
    random_pushes,
    random_walks,
    try_walks,
)

WALKS, SECONDS = 20, 6.0
PUSHES = (50.0, 100.0)
"""Newtons. Each walk gets one, at any point of any move."""
_PLAYS = 10  # of each move, at the least


class MoveReport(NamedTuple):
    name: str
    plays: int
    upright: int
    error: float
    """Of hands and feet, in metres."""
    typical: Play | None
    """The play of median error."""


class RobustnessReport(NamedTuple):
    """Shares are of `WALKS` random walks of `SECONDS` that end upright."""

    moves: list[MoveReport]
    calm: float
    pushed: dict[float, float]
    without_feedback: float


def assess(graph: ControlGraph, seed: int, workers: int) -> RobustnessReport:
    fragments, random = Fragments(graph), np.random.default_rng(seed)
    policy = fragments.policy()
    with Simulator(fragments, workers) as simulator:
        cost = Cost(simulator)

        def survival(newtons: float) -> float:
            walks = random_walks(simulator, WALKS, SECONDS, random)
            pushes = random_pushes(WALKS, newtons, (0.5, SECONDS - 2), random)
            return upright_share(try_walks(simulator, cost, walks, random, pushes))

        runs = try_walks(simulator, cost, fragments.cover(random, _PLAYS), random)
        moves = [_report(simulator, runs, name) for name in fragments.of_move]
        calm, pushed = survival(0.0), {newtons: survival(newtons) for newtons in PUSHES}
        simulator.use(without_feedback(policy))
        return RobustnessReport(
            moves=moves, calm=calm, pushed=pushed, without_feedback=survival(0.0)
        )


def without_feedback(policy: Feedback) -> Feedback:
    """The open loop alone: the learned offsets stay."""
    return policy._replace(gains=np.zeros_like(policy.gains))


def upright_share(runs: list[Trial]) -> float:
    return sum(run.fell_in is None for run in runs) / len(runs)


def _report(simulator: Simulator, runs: list[Trial], name: str) -> MoveReport:
    played = [play for run in runs for play in plays(simulator, run, [name])]
    if not played:
        return MoveReport(name=name, plays=0, upright=0, error=np.nan, typical=None)
    errors = [effector_error(simulator, play) for play in played]
    upright, typical = sum(play.upright for play in played), np.argsort(errors)[len(played) // 2]
    return MoveReport(
        name=name,
        plays=len(played),
        upright=upright,
        error=float(np.mean(errors)),
        typical=played[typical],
    )
