"""The benchmarks behind every figure in the docs."""

from pathlib import Path

from leitai.bench.audit import measure_audit
from leitai.bench.blending import measure_blending
from leitai.bench.boxing import measure_boxing, measure_defence, measure_principles
from leitai.bench.figure import Figure
from leitai.bench.footwork import measure_footwork
from leitai.bench.repertoire import measure_graph, measure_kicks
from leitai.bench.series import Series
from leitai.bench.speed import measure_speed
from leitai.bench.startup import measure_startup
from leitai_agents.footwork.weights import load_footwork, shipped_footwork
from leitai_combat.body import boxer

_BENCHMARKS = {
    "boxing": measure_boxing,
    "defence": measure_defence,
    "principles": measure_principles,
    "graph": measure_graph,
    "kicks": measure_kicks,
    "blending": measure_blending,
    "speed": measure_speed,
    "audit": measure_audit,
    "startup": measure_startup,
}


def measure(name: str, series: Series, weights: Path | None = None) -> list[Figure]:
    if name != "footwork":
        return list(_BENCHMARKS[name](series))
    footwork = shipped_footwork(boxer()) if weights is None else load_footwork(weights, boxer())
    return list(measure_footwork(footwork, series))
