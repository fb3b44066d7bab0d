"""The slow drift in what a fighter wants, which gives a bout its rhythm."""

from typing import NamedTuple

import numpy as np

from leitai_agents.strategy.schema import Style
from leitai_combat.arrays import Floats

_CHANGE_SECONDS = 1.5  # the mean time between changes of range and side
_RECOVERY_SECONDS = 1.5


class Preferences(NamedTuple):
    distance: float
    """The range to keep, in metres."""
    circling: float = 0.0
    """The sideways speed to keep, in m/s."""
    fatigue: float = 0.0
    """A share by which effort costs more."""


def drift(
    last: Preferences, style: Style, rates: Floats, seconds: float, random: np.random.Generator
) -> Preferences:
    """Tire with hard work at these joint `rates`; now and then take up another range and side."""
    work = style.tiring * float(rates @ rates) / 100
    fatigue = last.fatigue + (work - last.fatigue) * seconds / _RECOVERY_SECONDS
    if random.random() >= seconds / _CHANGE_SECONDS:
        return last._replace(fatigue=fatigue)
    return Preferences(
        distance=style.distance + style.sway * random.uniform(-1, 1),
        circling=style.circling * int(random.integers(-1, 2)),
        fatigue=fatigue,
    )
