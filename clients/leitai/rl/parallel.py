"""The PettingZoo environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces

from leitai.rl.episodes import Episodes, SeatStep, check_seed
from leitai.rl.learners import Learner
from leitai.rl.options import EnvOptions
from leitai_agents.policies.observations import BOUND
from leitai_combat.arrays import Singles
from leitai_combat.errors import InputError, unknown


class ParallelEnv(pettingzoo.ParallelEnv):  # type: ignore[misc]  # PettingZoo ships no types
    """The seats of a bout, acting at once. Get one from `parallel_env`."""

    def __init__(self, options: EnvOptions) -> None:
        self._episodes = episodes = Episodes(options)
        self._random = np.random.default_rng()
        self._seats = {_name(seat): seat for seat in options.learners}
        self.possible_agents = list(self._seats)
        self.metadata = episodes.metadata | {"name": "leitai_v0", "is_parallelizable": True}
        self.render_mode = options.render_mode
        learners = {agent: self.learner_of(agent) for agent in self._seats}.items()
        self.observation_spaces = {agent: one.observation_space for agent, one in learners}
        self.action_spaces = {agent: one.action_space for agent, one in learners}
        size = sum(space.shape[0] for space in self.observation_spaces.values())
        self.state_space = spaces.Box(-BOUND, BOUND, (size,), np.float32)

    @property
    def agents(self) -> list[str]:
        return [_name(seat) for seat in self._episodes.live]

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[_name(self._seat(agent))]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[_name(self._seat(agent))]

    def observation_layout(self, agent: str) -> dict[str, slice]:
        """Where each named field lies in the agent's observations."""
        return dict(self.learner_of(agent).encoder.layout)

    def action_layout(self, agent: str) -> dict[str, tuple[str, ...]]:
        """The names of the choices or numbers in the agent's actions, part by part."""
        return dict(self.learner_of(agent).decoder.layout)

    def learner_of(self, agent: str) -> Learner:
        return self._episodes.learners[self._seat(agent)]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Singles], dict[str, dict[str, Any]]]:
        """Begin a bout. With `options={"replay": path}`, record it."""
        if seed is not None:
            self._random = np.random.default_rng(check_seed(seed))
        episodes, seats = self._episodes, self._seats.items()
        episodes.reset(seed, self._random, options)
        observations = {agent: episodes.observe(seat) for agent, seat in seats}
        return observations, {agent: episodes.info(seat) for agent, seat in seats}

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """Actions for agents that have finished are ignored."""
        if not isinstance(actions, Mapping):
            raise InputError(f"actions: must map each agent to its action, not {actions!r:.60}")
        by_seat = {self._seat(agent): action for agent, action in actions.items()}
        if missing := [agent for agent in self.agents if agent not in actions]:
            raise InputError(f"actions: none is given for {', '.join(missing)}")
        steps = self._episodes.step(by_seat)
        return tuple(
            {_name(seat): getattr(step, field) for seat, step in steps.items()}
            for field in SeatStep._fields
        )

    def state(self) -> Singles:
        """Every agent's observation, end to end: the input for a central critic."""
        return np.concatenate([self._episodes.observe(seat) for seat in self._seats.values()])

    def render(self) -> Any:
        return self._episodes.render()

    def close(self) -> None:
        self._episodes.close()

    def _seat(self, agent: str) -> int:
        if agent not in self._seats:
            raise InputError(unknown("agent", str(agent), self._seats))
        return self._seats[agent]


def _name(seat: int) -> str:
    return f"fighter_{seat}"
