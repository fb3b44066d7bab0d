"""Playing a series of bouts, and noting what their results leave out."""

import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeVar

import mujoco
import numpy as np

from leitai_agents.agent import Agent
from leitai_agents.strategy.schema import Strategy
from leitai_combat.arrays import Floats
from leitai_combat.body.body import solo_model
from leitai_combat.body.kinematics import forward
from leitai_combat.records.events import Event
from leitai_combat.rules import Rules, load_rules
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import TICK
from leitai_server.bout import Bout
from leitai_server.result import Result, Scorecard

IN_RANGE = 1.25
"""Metres between the hips within which a jab with a step can land."""
AWAY, HOME = 0.25, 0.15
"""A hand has left its place in the guard at the first distance, and is back at the second."""

_Played = TypeVar("_Played")


@dataclass(frozen=True)
class BoutLog:
    """One bout. `first` is the seat of the strategy that was named first."""

    result: Result
    first: int
    seconds_in_range: float
    events: list[Event]
    moves: list[tuple[float, str]]
    """When the first strategy changed to each move."""
    absences: list[float]
    """The seconds that each hand spent away from the guard, each time that it left."""
    advances: list[float]
    """By seat: its mean speed towards the opponent, and its `stamina` at the end."""
    stamina: list[float]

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
    body: str = "boxer"
    """Whose footwork is measured."""

    @property
    def rules(self) -> Rules:
        return load_rules().changed(round_seconds=self.seconds)

    def play(self, first: Strategy, second: Strategy) -> list[BoutLog]:
        """One bout for each seed. The strategies change corners from one to the next."""
        return self._run(_play, [((first, second), self.rules, s, s % 2) for s in self.seeds])

    def play_paired(
        self, first: Strategy, second: Strategy, rules: Rules | None = None
    ) -> list[BoutLog]:
        """As many bouts, but every other seed is played, from both corners."""
        pairs = product(self.seeds[::2], (0, 1))
        return self._run(_play, [((first, second), rules or self.rules, *pair) for pair in pairs])

    def results(self, strategies: list[Strategy], rules: Rules) -> list[Result]:
        """One bout for each seed, each on one thread, timed without its start-up."""
        return self._run(_timed_result, [(strategies, rules, seed) for seed in self.seeds])

    def for_each_seed(self, play: Callable[[Rules, int], _Played]) -> list[_Played]:
        return self._run(play, [(self.rules, seed) for seed in self.seeds])

    def _run(self, play: Callable[..., _Played], bouts: list[tuple[Any, ...]]) -> list[_Played]:
        played = []
        with ProcessPoolExecutor(self.workers, multiprocessing.get_context("spawn")) as pool:
            for one in pool.map(play, *zip(*bouts, strict=True)):
                played.append(one)
                self.progress(len(played), len(bouts))
        return played


def _timed_result(strategies: list[Strategy], rules: Rules, seed: int) -> Result:
    """Its `wall_seconds` are those of one core."""
    bout = Bout(strategies, rules, seed)
    bout.tick()
    began = time.process_time()
    while not bout.over:
        bout.tick()
    return bout.result(time.process_time() - began)


def _play(pair: tuple[Strategy, Strategy], rules: Rules, seed: int, first: int) -> BoutLog:
    bout = Bout(pair[::-1] if first else pair, rules, seed)
    guard = np.concatenate([_guard_places(agent) for agent in bout.agents])
    in_range, absences, away = 0.0, [], np.zeros(len(guard))
    moves, advances = [(0.0, bout.agents[first].move.name)], np.zeros(2)
    while not bout.over:
        bout.tick()
        seen = bout.observations[0]
        if (move := bout.agents[first].move.name) != moves[-1][1]:
            moves.append((seen.time, move))
        if not seen.boxing:
            away[:] = 0
            continue
        in_range += TICK * (seen.me.distance_to(seen.opponent) < IN_RANGE)
        way = (seen.opponent.position - seen.me.position) / seen.me.distance_to(seen.opponent)
        advances += TICK * np.array([seen.me.qvel[:2] @ way, -seen.opponent.qvel[:2] @ way])
        strays = np.linalg.norm(_hand_places(seen) - guard, axis=1)
        absences += away[(away > 0) & (strays < HOME)].tolist()
        away = (away + TICK) * (strays > np.where(away > 0, HOME, AWAY))
    absences += away[away > 1].tolist()  # hands that never came back count too
    return BoutLog(
        result=bout.result(0.0),
        first=first,
        seconds_in_range=in_range,
        events=bout.events,
        moves=moves,
        absences=absences,
        advances=(advances / bout.arena.time).tolist(),
        stamina=[one.stamina for one in bout.observations[0].fighters],
    )


def _guard_places(agent: Agent) -> Floats:
    """As `_hand_places` has them, in the first pose of its graph."""
    body = agent.kind.spec.body
    data = mujoco.MjData(solo_model(body))
    data.qpos = agent.graph.moves[0].pose_at(body, 0)
    forward(body, data)
    chest, axes = data.geom(body.roles.chest).xpos, data.xmat[body.links(body.roles.chest)[-1]]
    return np.array([(data.geom(hand).xpos - chest) @ axes.reshape(3, 3) for hand in body.hands])


def _hand_places(seen: Observation) -> Floats:
    """Each hand in the frame of its own chest."""
    return np.array(
        [
            (one.place(hand) - one.place(one.body.roles.chest)) @ one.frame(one.body.roles.chest)
            for one in seen.fighters
            for hand in one.body.hands
        ]
    )
