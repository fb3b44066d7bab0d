"""Plans that worked before, recalled by the nearest past situations."""

import numpy as np

from leitai_combat.arrays import Floats
from leitai_combat.jit.kernels import kernel

CAPACITY = 256


class Memory:
    """A ring of (situation, plan) rows, so its size never grows."""

    def __init__(self, features: int, plan_size: int) -> None:
        self.rows = np.zeros((CAPACITY, features + plan_size))
        self.written = 0
        self._features = features
        self._distances = np.zeros(CAPACITY)

    def remember(self, situation: Floats, plan: Floats) -> None:
        row = self.rows[self.written % CAPACITY]
        row[: self._features], row[self._features :] = situation, plan
        self.written += 1

    def recall(self, situation: Floats, count: int) -> Floats:
        """The plans of up to `count` situations, the nearest first."""
        distances = self._distances[: min(self.written, CAPACITY)]
        _measure(self.rows, situation, distances)
        return self.rows[distances.argsort(kind="stable")[:count], self._features :]

    def save(self) -> list[bytes]:
        return [b"%d" % self.written, self.rows[: self.written].tobytes()]

    def restore(self, saved: list[bytes]) -> None:
        self.written = int(saved[0])
        self.rows[: self.written] = np.frombuffer(saved[1]).reshape(-1, self.rows.shape[1])


@kernel
def _measure(rows: Floats, situation: Floats, distances: Floats) -> None:
    for row in range(len(distances)):
        total = 0.0
        for feature in range(len(situation)):
            total += (rows[row, feature] - situation[feature]) ** 2
        distances[row] = total
