"""Playing strength: of the shortcuts, of each sampler, and of more rollouts."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from leitai.bench.fighting.boxing import compare, points_share
from leitai.bench.fighting.rating_plot import draw_ratings
from leitai.bench.figure import Figure
from leitai.bench.rollouts import measure_rollouts
from leitai.bench.series import Series
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.files.kinds import FileKind
from leitai_combat.files.outputs import check_writable, replace_file
from leitai_combat.rules import load_rules
from leitai_combat.world.scene import STEP
from leitai_server.tournaments.ratings import rate

RIVALS: dict[str, dict[str, Any]] = {
    "predictive": {"sampler": {"kind": "predictive", "spread": 0.06, "batch": 16}},
    "cem": {"sampler": {"kind": "cem", "spread": 0.11, "batch": 16, "keep": 4}},
    "mppi": {
        "sampler": {"kind": "mppi", "spread": 0.09, "batch": 16},
        "planner": {"temperature": 0.14},
    },
}
"""The other samplers, each with the best of ten random settings, as the kd-tree has: those that
reached the highest objective over the same 150 replans."""
AT_EQUAL_COST: dict[str, dict[str, Any]] = {
    "20 ms steps": {"step": 0.02, "rollouts_per_second": 1250},
    "the opponent in contact": {"contact": True, "rollouts_per_second": 450},
}
"""Other rollouts, in as many whole packs as the default's CPU time buys."""
BUDGETS = (250, 450, 850, 1650, 3250)
"""Rollouts a second: one pack in each replan, two, four and so on."""


def measure_planner(series: Series) -> Iterator[Figure]:
    yield from measure_rollouts(series)
    yield from measure_shortcuts(series)
    yield from measure_samplers(series)


def measure_shortcuts(series: Series) -> Iterator[Figure]:
    """`balanced` against itself with rollouts at the bout's own step, as many of them; and
    against the other kinds of rollout."""
    logs = series.play_paired(load_strategy(), load_strategy().changed(planner={"step": STEP}))
    yield from compare("against 5 ms steps", logs, (">=", 47))
    for name, changes in AT_EQUAL_COST.items():
        logs = series.play_paired(load_strategy(), load_strategy().changed(planner=changes))
        yield from compare(f"against {name}", logs, None)


def measure_samplers(series: Series) -> Iterator[Figure]:
    """The kd-tree meets each rival in a third of the bouts, and the strongest in the rest too."""
    ours, third = load_strategy(), 2 * max(len(series.seeds) // 6, 1)
    rivals = {kind: ours.changed(**changes) for kind, changes in RIVALS.items()}
    heats = replace(series, seeds=series.seeds[:third])
    logs = {kind: heats.play_paired(ours, rival) for kind, rival in rivals.items()}
    best = min(logs, key=lambda kind: points_share(logs[kind]))
    if rest := series.seeds[third:]:
        logs[best] += replace(series, seeds=rest).play_paired(ours, rivals[best])
    for kind, played in logs.items():
        yield from compare(f"against {kind}", played, (">=", 55) if kind == best else None)


def measure_budgets(series: Series, plot: Path | None = None) -> Iterator[Figure]:
    """A round robin of `balanced` at each budget, with no cap."""
    if plot is not None:
        check_writable(plot, FileKind.SVG)
    entries = [load_strategy().changed(planner={"rollouts_per_second": n}) for n in BUDGETS]
    won, rules = np.zeros((len(entries), len(entries))), load_rules("unlimited")
    for one, other in combinations(range(len(entries)), 2):
        for log in series.play_paired(entries[one], entries[other], rules.lasting(series.seconds)):
            point = 0.5 if log.result.winner is None else log.result.winner == log.first
            won[one, other] += point
            won[other, one] += 1 - point
    ratings = rate(won)
    for budget, rating, low, high in zip(BUDGETS, *ratings, strict=True):
        yield Figure(f"rating at {budget} a second", float(rating), f"({low:.0f} to {high:.0f})")
    if plot is not None:
        replace_file(plot, draw_ratings(BUDGETS, ratings).encode())
