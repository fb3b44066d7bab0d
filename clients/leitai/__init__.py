"""Leitai: MuJoCo humanoids that box by planning online.

    import leitai

    result = leitai.fight("balanced", "counter", seed=1)

Only the names listed here are public.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from leitai.bouts import fight
    from leitai.exports import export
    from leitai_agents.strategy import Strategy, load_strategy
    from leitai_combat.errors import InputError
    from leitai_combat.events import Block, Fall, Foul, Hit, Restart, Verdict
    from leitai_combat.replay import Replay, load_replay
    from leitai_combat.rules import Rules, load_rules
    from leitai_server.result import Result, Scorecard

__all__ = [
    "Block",
    "Fall",
    "Foul",
    "Hit",
    "InputError",
    "Replay",
    "Restart",
    "Result",
    "Rules",
    "Scorecard",
    "Strategy",
    "Verdict",
    "export",
    "fight",
    "load_replay",
    "load_rules",
    "load_strategy",
]

# Names load on first use, so that `leitai --help` does not wait for MuJoCo and Numba.
_HOMES = {
    "leitai.bouts": ("fight",),
    "leitai.exports": ("export",),
    "leitai_agents.strategy": ("Strategy", "load_strategy"),
    "leitai_combat.errors": ("InputError",),
    "leitai_combat.events": ("Block", "Fall", "Foul", "Hit", "Restart", "Verdict"),
    "leitai_combat.replay": ("Replay", "load_replay"),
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
