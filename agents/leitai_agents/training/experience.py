"""What a task gives to PPO, and the random draws that tasks share."""

from typing import NamedTuple, Protocol

import numpy as np

from leitai_combat.arrays import Bools, Floats, Ints, Singles
from leitai_combat.world.scene import TICK


class TaskStep(NamedTuple):
    """Each array has a row for each fighter."""

    inputs: Singles
    rewards: Singles
    """A column for each of `Credit.discounts`."""
    failed: Bools
    timed_out: Bools
    figures: dict[str, float]
    """To show how it is going."""


class Credit(NamedTuple):
    """Which actions answer for which rewards."""

    discounts: tuple[float, ...]
    groups: Ints
    """For each action, its group."""
    shares: tuple[tuple[float, ...], ...]
    """(group, reward)."""


class Task(Protocol):
    difficulty: float

    def look(self) -> Singles: ...
    def step(self, actions: Singles) -> TaskStep: ...


def happens(random: np.random.Generator, count: int, per_second: float | Floats) -> Bools:
    """To each of `count`, in this tick."""
    return random.random(count) < per_second * TICK


def sometimes(
    random: np.random.Generator, share: float, low: float, high: float, count: int
) -> Floats:
    """Uniform draws, of which only `share` are kept from being zero."""
    return random.uniform(low, high, count) * (random.random(count) < share)
