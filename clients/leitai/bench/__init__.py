"""The benchmarks behind every figure in the docs."""

from importlib import import_module
from pathlib import Path

from leitai.bench.figure import Figure
from leitai.bench.series import Series

# A module loads on use: every process that a benchmark starts imports this package again.
_MODULES = {
    "audit": ("audit",),
    "bots": ("bots",),
    "cost": ("cost",),
    "engine": ("engine",),
    "fighting.blending": ("blending",),
    "fighting.boxing": ("boxing", "defence", "principles"),
    "fighting.form": ("form",),
    "fighting.motion": ("motion",),
    "fighting.repertoire": ("graph", "kicks"),
    "fighting.research": ("bodies", "whole_body", "teams", "terms"),
    "fighting.rising": ("rising",),
    "fighting.strength": ("planner", "samplers", "shortcuts", "budgets"),
    "fighting.styles": ("styles", "tricks"),
    "rollouts": ("rollouts",),
    "server.summary": ("server",),
    "speed": ("speed", "scaling"),
    "startup": ("startup",),
    "studies": ("tuning", "dataset"),
    "tournament": ("tournament", "ratings"),
    "training.footwork": ("footwork",),
    "training.humanoids": ("humanoids",),
    "training.learning": ("walk", "clips"),
    "training.rl": ("rl", "environments"),
    "training.terrain": ("terrain",),
    "training.tracking": ("tracking",),
    "why": ("why",),
}


def measure(name: str, series: Series, *paths: Path | None) -> list[Figure]:
    """Run `measure_NAME`, with the `paths` of its weights, clips or plot if it takes any."""
    home = next(home for home, names in _MODULES.items() if name in names)
    module = import_module(f"leitai.bench.{home}")
    return list(getattr(module, f"measure_{name}")(series, *(paths if any(paths) else ())))
