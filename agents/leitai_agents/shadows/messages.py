"""Checking the messages that the built-in controllers take."""

from typing import Any

import numpy as np

from leitai_combat.errors import InputError


def point_in(message: Any, node: str) -> list[float]:
    """`message` as a point in the world."""
    try:
        point = np.array(message, dtype=np.float64)
    except (TypeError, ValueError):
        point = np.empty(0)
    if point.shape != (3,) or not np.isfinite(point).all():
        raise InputError(f"{node}: a point is three finite numbers, not {message!r:.80}")
    return list(point.tolist())
