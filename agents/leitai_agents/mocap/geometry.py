"""Directions and rotations, for many frames at once. Vectors lie along the last axis."""

import numpy as np

from leitai_combat.arrays import Floats

UP = np.array([0.0, 0.0, 1.0])


def length(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1)
    return lengths


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(length(vectors), 1e-12)[..., None]


def axes(up: Floats, left: Floats) -> Floats:
    """Rotations whose z is along `up` and whose y is as near to `left` as that allows."""
    up = unit(up)
    forward = unit(np.cross(left, up))
    return np.stack([forward, np.cross(up, forward), up], axis=-1)


def to_local(rotations: Floats, vectors: Floats) -> Floats:
    local: Floats = np.einsum("...ji,...j->...i", rotations, vectors)
    return local


def angles(first: Floats, second: Floats) -> Floats:
    """In radians, between directions. One of no length is square to every other."""
    between: Floats = np.arccos((unit(first) * unit(second)).sum(axis=-1).clip(-1, 1))
    return between


def angle_between(first: Floats, second: Floats) -> float:
    """The angle in radians of the turn from one rotation to another."""
    return float(np.arccos(np.clip((np.trace(first.T @ second) - 1) / 2, -1, 1)))
