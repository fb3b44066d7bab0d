"""Which bouts a data set has. Each depends on its number alone, so a data set can grow."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count, product

import numpy as np

from leitai_combat.rules import Rules
from leitai_server.tournaments.engine import engine_digest
from leitai_server.tournaments.entries.roster import Entry, content_hash

SPLITS = ("train", "validation", "test")
DISTANCES = (0.7, 1.6)
"""The least and the greatest distance at the start, as multiples of the rules' own."""
_CLOSEST, _FROM_THE_ROPES = 0.7, 1.0
"""Metres, as the rules require."""
_SEEDS = 2**48
"""Below this, every reader of JSON keeps a whole number exactly."""


@dataclass(frozen=True, slots=True)
class PlannedBout:
    name: str
    split: str
    entries: tuple[Entry, Entry]
    rules: Rules
    seed: int


@dataclass(frozen=True)
class Recipe:
    fighters: list[Entry]
    arenas: list[str]
    rules: Rules
    splits: tuple[float, ...]
    """Shares that add up to one."""
    seed: int

    @property
    def digest(self) -> str:
        fighters = [(entry.name, entry.digest) for entry in self.fighters]
        return content_hash(
            fighters, self.arenas, self.rules, self.splits, self.seed, engine_digest()
        )

    def bouts(self) -> Iterator[PlannedBout]:
        """Without end. Every pairing meets in every arena before any does again."""
        random, numbers, splits = np.random.default_rng(self.seed), count(), self._splits()
        meetings = list(product(product(self.fighters, repeat=2), self.arenas))
        farthest = self.rules.ring_size - _FROM_THE_ROPES
        ends = (np.array(DISTANCES) * self.rules.start_distance).clip(_CLOSEST, farthest)

        @cache
        def rules(arena: str, distance: float) -> Rules:
            return self.rules.changed(arena=arena, start_distance=min(distance, farthest))

        while True:
            for at in random.permutation(len(meetings)):
                (red, blue), arena = meetings[at]
                yield PlannedBout(
                    name=f"{next(numbers):06}",
                    split=next(splits),
                    entries=(red, blue),
                    rules=rules(arena, round(float(random.uniform(*ends)), 2)),
                    seed=int(random.integers(_SEEDS)),
                )

    def _splits(self) -> Iterator[str]:
        """Each bout goes to the split that is furthest behind its share."""
        given: Counter[str] = Counter()
        shares = {name: share for name, share in zip(SPLITS, self.splits, strict=True) if share}
        for total in count(1):
            behind = {name: share * total - given[name] for name, share in shares.items()}
            given[split := max(behind, key=behind.__getitem__)] += 1
            yield split
