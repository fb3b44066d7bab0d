"""The slow drift in what a fighter wants, which gives a bout its rhythm."""

from typing import NamedTuple

import numpy as np

from leitai_agents.strategy.schema import Style
from leitai_combat.arrays import Floats

_CHANGE_SECONDS = 1.5  # the mean time between changes of range and side
_WEARING, _FRESHENING = 0.7, 6.0  # time constants, in seconds, in a move and out of it


class Preferences(NamedTuple):
    distance: float
    """The range to keep, in metres."""
    circling: float = 0.0
    """The sideways speed to keep, in m/s."""


def drift(
    last: Preferences, style: Style, seconds: float, random: np.random.Generator
) -> Preferences:
    """Now and then take up another range and side."""
    if random.random() >= seconds / _CHANGE_SECONDS:
        return last
    return Preferences(
        distance=style.distance + style.sway * random.uniform(-1, 1),
        circling=style.circling * int(random.integers(-1, 2)),
    )


def wear_off(wear: Floats, move: int, seconds: float) -> None:
    """Update how stale each move is, from 0 to 1, after `seconds` spent in `move`."""
    wear *= 1 - seconds / _FRESHENING
    if move:
        wear[move] += (1 - wear[move]) * seconds / _WEARING
