"""What a control graph adds to the planner: stronger boxing, and kicks."""

from collections.abc import Iterator

from leitai.bench.fighting.boxing import compare, share
from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.records.events import Fall

TEMPLATES_REACH = 0.88
"""Metres between the hips from which their punches land, with no weight shift."""
KICK_SECONDS = 2.0
"""A fall this soon after a kick began counts against the kick."""


def measure_graph(series: Series) -> Iterator[Figure]:
    """`balanced` with only the planner's templates, against `balanced` as it is."""
    balanced = load_strategy("balanced")
    plain = balanced.changed(graph={"source": "templates"})
    yield from compare("templates", series.play_paired(plain, balanced), ("<=", 42))
    nearer = series.play_paired(plain.changed(style={"distance": TEMPLATES_REACH}), balanced)
    yield from compare(f"templates from {TEMPLATES_REACH:g} m", nearer, None)


def measure_kicks(series: Series) -> Iterator[Figure]:
    """`kickboxer` against `balanced`."""
    kickboxer = load_strategy("kickboxer")
    graph = kickboxer.graph.load()
    kicks = {
        move.name for move in graph.moves if move.striker and move.striker not in graph.body.hands
    }
    logs = series.play(kickboxer, load_strategy("balanced"))
    landed, begun, upright = [], 0, 0
    for log in logs:
        hits = [hit for hit in log.result.hits if hit.by == log.first]
        landed.append(sum(hit.striker not in graph.body.hands for hit in hits))
        falls = [e.time for e in log.events if isinstance(e, Fall) and e.seat == log.first]
        for start in (time for time, move in log.moves if move in kicks):
            begun += 1
            upright += not any(0 <= fall - start <= KICK_SECONDS for fall in falls)
    yield Figure("kicks begun", begun)
    yield Figure("kicks landed", sum(landed))
    scored = sum(count > 0 for count in landed)
    half = len(logs) / 2
    yield Figure("bouts in which a kick lands", scored, f"of {len(logs)}", goal=(">", half))
    stays_up = share(upright, begun)
    yield Figure("kicks after which the kickboxer stays up", stays_up, "%", goal=(">=", 90))
    yield from compare("kickboxer", logs, None)
