"""The three ways to make an environment. They load without the libraries that they need."""

import dataclasses
import os
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeAlias

from leitai.arguments import as_rules, as_strategy
from leitai.rl.options import EnvOptions, VectorOptions, check_whole
from leitai.rl.reward import Reward
from leitai_agents.policies.manifest import Actions
from leitai_agents.strategy.schema import Strategy
from leitai_combat.errors import InputError, unknown
from leitai_combat.rules import Rules
from leitai_combat.world.scene import MAX_SEATS

if TYPE_CHECKING:
    from leitai.rl.parallel import ParallelEnv
    from leitai.rl.single import GymEnv
    from leitai.rl.vector import LaneEnv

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


def vector_env(
    num_envs: int = 256,
    opponent: _Source | None = None,
    *,
    pool: Sequence[_Source] | None = None,
    self_play: bool = False,
    random_starts: bool = False,
    end_on_fall: bool = False,
    autoreset_mode: Any = "NextStep",
    threads: int = 1,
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
) -> "LaneEnv":
    """A Gymnasium vector environment: many duels at once, in the lane engine.

    The `opponent` is a policy, or a strategy with no planner: "scripted" by default. With a `pool`
    of such, each episode draws one. With `self_play`, rows 2n and 2n + 1 are the two seats of one
    duel. `random_starts` puts fighters anywhere in the ring, and `end_on_fall` ends an episode
    when either is down. The options from `fighter` on are those of `gym_env`.
    """
    given = dict(locals())
    _need("gymnasium")
    from gymnasium.vector import AutoresetMode

    from leitai.rl.pool import load_pool
    from leitai.rl.vector import LaneEnv

    if (opponent is not None) + (pool is not None) + bool(self_play) > 1:
        raise InputError("give only one of opponent, pool and self_play")
    if len(opponents := _load("scripted" if opponent is None else opponent)) != 1:
        raise InputError("opponent: a vector environment has duels only; to draw one, use pool=")
    modes = [AutoresetMode.NEXT_STEP.value, AutoresetMode.SAME_STEP.value]
    if (mode := getattr(autoreset_mode, "value", autoreset_mode)) not in modes:
        raise InputError(f"autoreset_mode: {unknown('mode', str(mode), modes)}")
    check_whole("seat", seat, 0, 1)
    opponents = [] if self_play else opponents if pool is None else load_pool(pool)
    vector = VectorOptions(
        num_envs=num_envs,
        pool=tuple(opponents),
        random_starts=bool(random_starts),
        end_on_fall=bool(end_on_fall),
        autoreset_mode=AutoresetMode(mode),
        threads=threads,
    )
    (own,) = _load([fighter])
    strategies = [own, *(opponents[:1] or [own])][:: 1 - 2 * seat]
    return LaneEnv(_options(strategies, [0, 1] if self_play else [int(seat)], given), vector)


def _options(
    strategies: list[Strategy], learners: Sequence[int], given: dict[str, Any]
) -> EnvOptions:
    """`given` holds the arguments of any of the three, by name."""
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
