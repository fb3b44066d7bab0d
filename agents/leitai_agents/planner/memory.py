"""Plans that worked before, recalled by the nearest past situations."""

import numpy as np

from leitai_combat.arrays import Floats

CAPACITY = 256


class Memory:
    """A ring of (situation, plan) rows, so its size never grows."""

    def __init__(self, features: int, plan_size: int) -> None:
        self.rows = np.zeros((CAPACITY, features + plan_size))
        self.written = 0
        self._features = features

    def remember(self, situation: Floats, plan: Floats) -> None:
        row = self.rows[self.written % CAPACITY]
        row[: self._features], row[self._features :] = situation, plan
        self.written += 1

    def recall(self, situation: Floats, count: int) -> Floats:
        """The plans of up to `count` situations, the nearest first."""
        apart = self.rows[: self.written, : self._features] - situation
        distances = np.einsum("ij,ij->i", apart, apart)
        return self.rows[distances.argsort(kind="stable")[:count], self._features :]

    def save(self) -> list[bytes]:
        return [b"%d" % self.written, self.rows[: self.written].tobytes()]

    def restore(self, saved: list[bytes]) -> None:
        self.written = int(saved[0])
        self.rows[: self.written] = np.frombuffer(saved[1]).reshape(-1, self.rows.shape[1])
