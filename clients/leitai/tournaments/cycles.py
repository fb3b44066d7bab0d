"""Rock, paper, scissors among the entries: what no single rating can say."""

from collections.abc import Sequence

import msgspec
import numpy as np
from scipy.sparse.csgraph import shortest_path

from leitai_combat.arrays import Floats

MAX_CYCLES = 10


class Cycle(msgspec.Struct, frozen=True):
    entries: tuple[str, ...]
    """Each had the better of the next, and the last of the first."""
    points: tuple[tuple[float, float], ...]
    """For and against, in each of those pairings."""

    @property
    def links(self) -> list[tuple[str, str]]:
        return list(zip(self.entries, self.entries[1:] + self.entries[:1], strict=True))

    def __str__(self) -> str:
        steps = zip(self.entries, self.points, strict=True)
        return "".join(f"{name} > ({a:g}-{b:g}) " for name, (a, b) in steps) + self.entries[0]


def find_cycles(names: Sequence[str], points: Floats) -> list[Cycle]:
    """The shortest and clearest. `points[i, j]` is what i took from j, and names are by rank.

    Every cycle has an upset in it, so each upset is closed by the shortest way back down.
    """
    lead = np.maximum(points - points.T, 0)
    lengths = np.divide(0.01, lead, out=np.zeros_like(lead), where=lead > 0) + (lead > 0)
    distances, before = shortest_path(lengths, return_predecessors=True)
    loops: dict[tuple[int, ...], float] = {}
    for low, high in np.argwhere(np.tril(lead) * np.isfinite(distances.T)).tolist():
        loop = [low]
        while loop[0] != high:
            loop.insert(0, int(before[high, loop[0]]))
        top = loop.index(min(loop))
        loops[(*loop[top:], *loop[:top])] = round(distances[high, low] + lengths[low, high], 9)
    return [
        Cycle(
            tuple(names[index] for index in loop),
            tuple(
                (float(points[one, other]), float(points[other, one]))
                for one, other in zip(loop, loop[1:] + loop[:1], strict=True)
            ),
        )
        for loop in sorted(loops, key=lambda loop: (loops[loop], loop))[:MAX_CYCLES]
    ]
