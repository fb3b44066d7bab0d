"""Playing a series of bouts, and noting what their results leave out."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from leitai_agents.strategy import Strategy
from leitai_combat.arena import Arena
from leitai_combat.compiled import Floats
from leitai_combat.rules import Rules, load_rules
from leitai_combat.scene import TICK
from leitai_server.bout import Bout
from leitai_server.result import Result, Scorecard

IN_RANGE = 1.25
"""Metres between the hips within which a jab with a step can land."""
AWAY, HOME = 0.25, 0.15
"""A hand has left its place in the guard at the first distance, and is back at the second."""


@dataclass(frozen=True)
class Tape:
    """One bout. `first` is the seat of the strategy that was named first."""

    result: Result
    first: int
    seconds_in_range: float
    absences: list[float]
    """The seconds that each hand spent away from the guard, each time that it left."""

    @property
    def ours(self) -> Scorecard:
        return self.result.fighters[self.first]

    @property
    def theirs(self) -> Scorecard:
        return self.result.fighters[1 - self.first]


@dataclass(frozen=True)
class Series:
    """The seeds and length of a benchmark's bouts, and how to run them."""

    seeds: range
    seconds: float
    workers: int
    progress: Callable[[float, float], None]

    @property
    def rules(self) -> Rules:
        return load_rules().changed(round_seconds=self.seconds)

    def play(self, first: Strategy, second: Strategy) -> list[Tape]:
        """One bout for each seed. The strategies change corners from one to the next."""
        tapes = []
        with ProcessPoolExecutor(self.workers, multiprocessing.get_context("spawn")) as pool:
            for tape in pool.map(_play, repeat((first, second)), repeat(self.rules), self.seeds):
                tapes.append(tape)
                self.progress(len(tapes), len(self.seeds))
        return tapes


def _play(pair: tuple[Strategy, Strategy], rules: Rules, seed: int) -> Tape:
    first = seed % 2
    bout = Bout(pair[::-1] if first else pair, rules, seed)
    hands = np.array([hand.geom for hand in bout.referee.judge.hands])
    seats = [bout.arena.seats[hand.seat] for hand in bout.referee.judge.hands]
    chests = np.concatenate([seat.geoms([seat.body.roles.chest]) for seat in seats])
    guard, away = _hand_places(bout.arena, hands, chests), np.zeros(len(hands))
    in_range, absences = 0.0, []
    while not bout.over:
        bout.tick()
        seen = bout.referee.observe()
        if not seen.boxing:
            away[:] = 0
            continue
        in_range += TICK * (seen.fighters[0].distance_to(seen.fighters[1]) < IN_RANGE)
        strays = np.linalg.norm(_hand_places(bout.arena, hands, chests) - guard, axis=1)
        absences += away[(away > 0) & (strays < HOME)].tolist()
        away = (away + TICK) * (strays > np.where(away > 0, HOME, AWAY))
    absences += away[away > 1].tolist()  # hands that never came back count too
    return Tape(bout.result(0.0), first, in_range, absences)


def _hand_places(arena: Arena, hands: np.ndarray, chests: np.ndarray) -> Floats:
    """Each hand in the frame of its own chest."""
    places, frames = arena.data.geom_xpos, arena.data.geom_xmat.reshape(-1, 3, 3)
    local: Floats = np.einsum("hij,hi->hj", frames[chests], places[hands] - places[chests])
    return local
