"""Other ways to fight: the built-in styles, and tricks."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np

from leitai.bench.fighting.boxing import compare, head_share
from leitai.bench.figure import Figure
from leitai.bench.series import BoutLog, Series
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.errors import InputError

STYLES = ("balanced", "brawler", "counter")


def measure_styles(series: Series) -> Iterator[Figure]:
    """A round robin of the three, and how each fights in it."""
    seats: dict[str, list[tuple[BoutLog, int]]] = {name: [] for name in STYLES}
    for one, other in combinations(STYLES, 2):
        logs = series.play_paired(load_strategy(one), load_strategy(other))
        yield from compare(f"{one} against {other}", logs, None)
        seats[one] += [(log, log.first) for log in logs]
        seats[other] += [(log, 1 - log.first) for log in logs]
    for name, fought in seats.items():
        seconds = sum(log.result.seconds for log, _ in fought)
        hits = [hit for log, seat in fought for hit in log.result.hits if hit.by == seat]
        thrown = sum(log.result.fighters[seat].thrown for log, seat in fought)
        advance = float(np.mean([log.advances[seat] for log, seat in fought]))
        stamina = float(np.mean([log.stamina[seat] for log, seat in fought]))
        yield Figure(f"{name}: punches a minute", 60 * thrown / seconds)
        yield Figure(f"{name}: hits on head or neck", head_share(hits), "%")
        yield Figure(f"{name}: mean speed towards the opponent", 100 * advance, "cm/s")
        yield Figure(f"{name}: stamina at the end", 100 * stamina, "%")


def measure_tricks(series: Series, entries: Path) -> Iterator[Figure]:
    """Each folder in `entries` that has a strategy.toml, against `balanced`."""
    tricks = {
        path.parent.name: load_strategy(path) for path in sorted(entries.glob("*/strategy.toml"))
    }
    if not tricks:
        raise InputError(f"{entries}: has no folder with a strategy.toml")
    for name, trick in tricks.items():
        yield from compare(name, series.play_paired(trick, load_strategy("balanced")), ("<=", 40))
