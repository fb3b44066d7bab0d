"""The two ways to make an environment. They load without the libraries that they need."""

import dataclasses
import os
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeAlias

from leitai.arguments import as_rules, as_strategy
from leitai.rl.options import EnvOptions, check_whole
from leitai.rl.reward import Reward
from leitai_agents.policies.manifest import Actions
from leitai_agents.strategy.schema import Strategy
from leitai_combat.errors import InputError
from leitai_combat.rules import Rules
from leitai_combat.world.scene import MAX_SEATS

if TYPE_CHECKING:
    from leitai.rl.parallel import ParallelEnv
    from leitai.rl.single import GymEnv

GYMNASIUM_ID = "Leitai-v0"

_Source: TypeAlias = Strategy | str | os.PathLike[str]


def gym_env(
    opponent: _Source | Sequence[_Source] = "scripted",
    *,
    fighter: _Source = "guard",
    seat: int = 0,
    actions: Actions = "graph",
    action_repeat: int = 5,
    observations: Sequence[str] = ("*",),
    reward: Reward | None = None,
    rules: Rules | str | os.PathLike[str] | None = None,
    seconds: float | None = None,
    max_steps: int | None = None,
    render_mode: str | None = None,
) -> "GymEnv":
    """A Gymnasium environment: one bout an episode, against a strategy or a list of them.

    The policy takes `seat`, with the body and the graph of the strategy `fighter`. It acts by
    "graph" transitions, or by joint targets for the "upper_body" or the "whole_body", once in
    `action_repeat` ticks of 20 ms. `observations` names the fields to observe, and may hold
    patterns like "me.*". `reward` steps an `EnvStep` into a number. `rules` and `seconds` are
    as for `fight`, and `max_steps` truncates an episode.
    """
    given = dict(locals())
    _need("gymnasium")
    import gymnasium

    from leitai.rl.single import GymEnv

    strategies = _load(opponent)
    check_whole("seat", seat, 0, len(strategies))
    strategies[seat:seat] = _load([fighter])
    env = GymEnv(_options(strategies, [int(seat)], given))
    env.spec = dataclasses.replace(gymnasium.spec(GYMNASIUM_ID), kwargs=given)
    return env


def parallel_env(
    fighters: int | Sequence[_Source] = 2,
    *,
    opponents: _Source | Sequence[_Source] = (),
    actions: Actions = "graph",
    action_repeat: int = 5,
    observations: Sequence[str] = ("*",),
    reward: Reward | None = None,
    rules: Rules | str | os.PathLike[str] | None = None,
    seconds: float | None = None,
    max_steps: int | None = None,
    render_mode: str | None = None,
) -> "ParallelEnv":
    """A PettingZoo parallel environment, whose agents are "fighter_0", "fighter_1" and so on.

    `fighters` counts the agents, or lists the strategies whose bodies and graphs they take.
    `opponents` are strategies that fight for themselves, in the seats after the agents'. The
    other options are those of `gym_env`.
    """
    given = dict(locals())
    _need("pettingzoo")
    from leitai.rl.parallel import ParallelEnv

    if not isinstance(fighters, Sequence) or isinstance(fighters, str) or not fighters:
        check_whole("fighters", fighters, 1, MAX_SEATS)
    learners = _load(fighters if isinstance(fighters, Sequence) else ["guard"] * fighters)
    return ParallelEnv(_options(learners + _load(opponents), range(len(learners)), given))


def _options(
    strategies: list[Strategy], learners: Sequence[int], given: dict[str, Any]
) -> EnvOptions:
    """`given` holds the arguments of either function, by name."""
    named = {name: given[name] for name in EnvOptions.__annotations__ if name in given}
    named["rules"] = as_rules(given["rules"], given["seconds"])
    return EnvOptions(strategies=tuple(strategies), learners=tuple(learners), **named)


def _load(sources: _Source | Sequence[_Source]) -> list[Strategy]:
    if isinstance(sources, Sequence) and not isinstance(sources, str):
        return list(map(as_strategy, sources))
    return [as_strategy(sources)]


def _need(library: str) -> None:
    if find_spec(library) is None:
        raise InputError(
            f"this environment needs {library}, from the rl extra: "
            "run `pip install '.[rl]'` in a clone of Leitai"
        )
