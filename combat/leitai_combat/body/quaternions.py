"""Unit quaternions (..., 4) as (w, x, y, z), for code that a bout loads.

SciPy's `Rotation` does the same, but takes a third of a second to import.
"""

import numpy as np
from numpy.typing import ArrayLike

from leitai_combat.arrays import Floats


def multiply(outer: Floats, inner: Floats) -> Floats:
    """With no `w` negative, so that turns which are alike have numbers that are."""
    (a, u), (b, v) = ((turn[..., :1], turn[..., 1:]) for turn in (outer, inner))
    w = a * b - (u * v).sum(axis=-1, keepdims=True)
    product: Floats = np.concatenate([w, a * v + b * u + np.cross(u, v)], axis=-1)
    return np.where(w < 0, -product, product)


def invert(turn: Floats) -> Floats:
    return np.concatenate([turn[..., :1], -turn[..., 1:]], axis=-1)


def apply(turn: Floats, vectors: Floats) -> Floats:
    twice = 2 * np.cross(turn[..., 1:], vectors)
    turned: Floats = vectors + turn[..., :1] * twice + np.cross(turn[..., 1:], twice)
    return turned


def from_vector(rotation: ArrayLike) -> Floats:
    """From a rotation vector (..., 3): an axis times an angle."""
    half = np.asarray(rotation) / 2
    angle = np.linalg.norm(half, axis=-1, keepdims=True)
    return np.concatenate([np.cos(angle), half * np.sinc(angle / np.pi)], axis=-1)


def to_vector(turn: Floats) -> Floats:
    angle = np.arccos(turn[..., :1].clip(-1, 1))
    vector: Floats = 2 * turn[..., 1:] / np.sinc(angle / np.pi)
    return vector
