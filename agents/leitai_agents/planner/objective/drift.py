"""A fighter's mood: the slow drift in what it wants, which gives a bout its rhythm."""

import numpy as np

from leitai_agents.strategy.schema import Style
from leitai_combat.arrays import Floats, Record

PREFERENCES = np.dtype([("distance", "f8"), ("circling", "f8"), ("fatigue", "f8")])
"""The range to keep in metres, the sideways speed to keep in m/s, and a factor on effort."""

_WHIM_SECONDS = 1.5  # the mean time between changes of range and side
_RECOVERY_SECONDS = 1.5


def new_preferences(style: Style) -> Record:
    return np.array([(style.distance, 0.0, 0.0)], PREFERENCES)


def drift(
    mood: Record, style: Style, rates: Floats, seconds: float, random: np.random.Generator
) -> None:
    """Tire with hard work at these joint `rates`; now and then take up another range and side."""
    work = style.tiring * float(rates @ rates) / 100
    mood["fatigue"] += (work - mood["fatigue"]) * seconds / _RECOVERY_SECONDS
    if random.random() < seconds / _WHIM_SECONDS:
        mood["distance"] = style.distance + style.sway * random.uniform(-1, 1)
        mood["circling"] = style.circling * random.integers(-1, 2)
