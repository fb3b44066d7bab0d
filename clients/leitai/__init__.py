"""Leitai: MuJoCo humanoids that box by planning online.

    import leitai

    result = leitai.fight("balanced", "counter", seed=1)

Only the names listed here are public.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from leitai.bouts import fight
    from leitai.client import connect, connect_async
    from leitai.exports import export
    from leitai.forks import Branch, fork
    from leitai.rl import EnvStep, gym_env, parallel_env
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
    from leitai_combat.records.events import Block, Fall, Foul, Hit, Out, Restart, Verdict
    from leitai_combat.records.replay import Pose, Replay, load_replay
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
    "Rules",
    "Sampler",
    "Scorecard",
    "Shadow",
    "Strategy",
    "Verdict",
    "connect",
    "connect_async",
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
    "tournament",
]

# Names load on first use, so that `leitai --help` does not wait for MuJoCo and Numba.
_HOMES = {
    "leitai.bouts": ("fight",),
    "leitai.client": ("connect", "connect_async"),
    "leitai.exports": ("export",),
    "leitai.forks": ("Branch", "fork"),
    "leitai.rl": ("EnvStep", "gym_env", "parallel_env"),
    "leitai.tournaments": ("tournament",),
    "leitai_agents.graphs.authoring": ("load_graph", "make_graph"),
    "leitai_agents.graphs.graph": ("ControlGraph",),
    "leitai_agents.shadows.controller": ("Controller", "Shadow", "register_controller"),
    "leitai_combat.world.observation": ("Observation",),
    "leitai_server.corner": ("Corner",),
    "leitai_agents.sampler.interface": ("Sampler", "register_sampler"),
    "leitai_agents.terms": ("Features", "register_term"),
    "leitai_agents.strategy.schema": ("Strategy", "load_strategy"),
    "leitai_combat.body.loading": ("load_body",),
    "leitai_combat.body.body": ("Body",),
    "leitai_combat.errors": ("InputError",),
    "leitai_combat.records.events": ("Block", "Fall", "Foul", "Hit", "Out", "Restart", "Verdict"),
    "leitai_combat.records.replay": ("Pose", "Replay", "load_replay"),
    "leitai_combat.rules": ("Rules", "load_rules"),
    "leitai_server.result": ("Result", "Scorecard"),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home), name)
    raise AttributeError(f"module 'leitai' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
