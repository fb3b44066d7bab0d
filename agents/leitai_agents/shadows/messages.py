"""Checking the messages that the built-in controllers take."""

from numbers import Real
from typing import Any

import numpy as np

from leitai_combat.errors import InputError

MAX_METRES = 1000


def is_within(value: Any, low: float, high: float) -> bool:
    """Whether `value` is a number, Python's or NumPy's, from `low` to `high`."""
    number: Any = value
    return isinstance(value, Real) and bool(low <= number <= high)


def point_in(message: Any, node: str) -> list[float]:
    """`message` as a point in the world."""
    point = message.tolist() if isinstance(message, np.ndarray) else message
    if not (
        isinstance(point, list | tuple)
        and len(point) == 3
        and all(is_within(value, -MAX_METRES, MAX_METRES) for value in point)
    ):
        raise InputError(
            f"{node}: a point is three finite numbers, each within {MAX_METRES} m of zero, "
            f"not {message!r:.80}"
        )
    return [float(value) for value in point]
