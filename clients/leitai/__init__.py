"""Leitai: MuJoCo humanoids that box by planning online.

    import leitai

    result = leitai.fight("balanced", "counter", seed=1)

Only the names listed here are public.
"""

import ast
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leitai.clips import supply_retargeter

if TYPE_CHECKING:
    from leitai.bouts import fight
    from leitai.client import connect, connect_async
    from leitai.datasets.making import dataset
    from leitai.exports import export
    from leitai.forks import Branch, fork
    from leitai.replays import Replay, load_replay
    from leitai.rl import EnvStep, gym_env, parallel_env, save_policy, vector_env
    from leitai.studies.ablation import ablate
    from leitai.studies.reporting import report
    from leitai.studies.tuning import tune
    from leitai.tournaments import tournament
    from leitai_agents.graphs.authoring import load_graph, make_graph
    from leitai_agents.graphs.graph import ControlGraph
    from leitai_agents.sampler.interface import Sampler, register_sampler
    from leitai_agents.shadows.controller import Controller, Shadow, register_controller
    from leitai_agents.strategy.schema import Strategy, load_strategy
    from leitai_agents.terms import Features, register_term
    from leitai_combat.body.body import Body
    from leitai_combat.body.loading import load_body
    from leitai_combat.errors import InputError
    from leitai_combat.records.events import Block, Fall, Foul, Hit, Out, Restart, Rise, Verdict
    from leitai_combat.records.replay import Pose
    from leitai_combat.rules import Rules, load_rules
    from leitai_combat.world.observation import Observation
    from leitai_server.corner import Corner
    from leitai_server.result import Result, Scorecard

__all__ = [
    "Block",
    "Body",
    "Branch",
    "ControlGraph",
    "Controller",
    "Corner",
    "EnvStep",
    "Fall",
    "Features",
    "Foul",
    "Hit",
    "InputError",
    "Observation",
    "Out",
    "Pose",
    "Replay",
    "Restart",
    "Result",
    "Rise",
    "Rules",
    "Sampler",
    "Scorecard",
    "Shadow",
    "Strategy",
    "Verdict",
    "ablate",
    "connect",
    "connect_async",
    "dataset",
    "export",
    "fight",
    "fork",
    "gym_env",
    "load_body",
    "load_graph",
    "load_replay",
    "load_rules",
    "load_strategy",
    "make_graph",
    "parallel_env",
    "register_controller",
    "register_sampler",
    "register_term",
    "report",
    "save_policy",
    "tournament",
    "tune",
    "vector_env",
]


@cache
def _modules() -> dict[str, str | None]:
    """The module of each name, from the imports above."""
    tree = ast.parse(Path(__file__).read_bytes())
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    return {alias.name: node.module for node in imports for alias in node.names}


def __getattr__(name: str) -> Any:
    """Names load on first use, so that `leitai --help` does not wait for MuJoCo and Numba."""
    if name in __all__ and (module := _modules()[name]):
        return getattr(import_module(module), name)
    raise AttributeError(f"module 'leitai' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


supply_retargeter()
