"""The benchmarks behind every figure in the docs."""

from importlib import import_module
from pathlib import Path

from leitai.bench.figure import Figure
from leitai.bench.series import Series

# A module loads on use: every process that a benchmark starts imports this package again.
_MODULES = {
    "defence": "boxing",
    "principles": "boxing",
    "graph": "repertoire",
    "kicks": "repertoire",
    "walk": "learning",
    "clips": "learning",
    "ratings": "tournament",
    "bodies": "research",
    "whole_body": "research",
    "teams": "research",
    "terms": "research",
    "planner": "strength",
    "samplers": "strength",
    "shortcuts": "strength",
    "budgets": "strength",
    "scaling": "speed",
}


def measure(name: str, series: Series, path: Path | None = None) -> list[Figure]:
    """Run `measure_NAME`, with the `path` of its weights, clips or plot if it takes one."""
    module = import_module(f"leitai.bench.{_MODULES.get(name, name)}")
    return list(getattr(module, f"measure_{name}")(series, *([path] if path else [])))
