"""An environment's options, checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, get_args

from leitai.rl.reward import Reward
from leitai_agents.policies.manifest import MAX_REPEAT, Actions
from leitai_agents.strategy.schema import Strategy
from leitai_combat.errors import InputError, unknown
from leitai_combat.rules import Rules
from leitai_combat.world.scene import TICK

RENDER_MODES = ("rgb_array",)
MAX_ENVS, MAX_THREADS = 65_536, 256


@dataclass(frozen=True)
class EnvOptions:
    strategies: tuple[Strategy, ...]
    learners: tuple[int, ...]
    """The seats that take actions."""
    rules: Rules
    actions: Actions
    action_repeat: int
    observations: Sequence[str]
    reward: Reward | None
    max_steps: int | None
    render_mode: str | None

    def __post_init__(self) -> None:
        if self.actions not in get_args(Actions):
            raise InputError(f"actions: {unknown('kind', str(self.actions), get_args(Actions))}")
        check_whole("action_repeat", self.action_repeat, 1, MAX_REPEAT)
        names = self.observations
        listed = isinstance(names, Sequence) and not isinstance(names, str)
        if not (listed and names and all(isinstance(name, str) for name in names)):
            raise InputError(f"observations: must be a list of fields' names, not {names!r:.60}")
        if not (self.reward is None or callable(self.reward)):
            raise InputError(f"reward: must be a function of one step, not {self.reward!r:.60}")
        if self.max_steps is not None:
            check_whole("max_steps", self.max_steps, 1, 10**9)
        if self.render_mode not in (None, *RENDER_MODES):
            raise InputError(f"render_mode: {unknown('mode', str(self.render_mode), RENDER_MODES)}")

    @property
    def step_seconds(self) -> float:
        return int(self.action_repeat) * TICK


@dataclass(frozen=True)
class VectorOptions:
    """What a vector environment has besides."""

    num_envs: int
    pool: tuple[Strategy, ...]
    """It is empty in self-play."""
    random_starts: bool
    end_on_fall: bool
    autoreset_mode: Any
    threads: int

    def __post_init__(self) -> None:
        check_whole("num_envs", self.num_envs, 1, MAX_ENVS)
        check_whole("threads", self.threads, 1, MAX_THREADS)
        if not self.pool and self.num_envs % 2:
            raise InputError(f"num_envs: must be even in self-play, not {self.num_envs}")


def check_whole(name: str, value: object, low: int, high: int) -> None:
    if not (isinstance(value, Integral) and low <= int(value) <= high):
        raise InputError(f"{name}: must be a whole number from {low} to {high}, not {value!r:.60}")
