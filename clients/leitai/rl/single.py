"""The Gymnasium environment."""

from typing import Any

import gymnasium

from leitai.rl.episodes import Episodes, check_seed
from leitai.rl.options import EnvOptions
from leitai_combat.arrays import Singles


class GymEnv(gymnasium.Env[Singles, Any]):
    """One seat of a bout. Get one from `gym_env`."""

    def __init__(self, options: EnvOptions) -> None:
        self._episodes = episodes = Episodes(options)
        (self.seat,) = options.learners
        self.learner = learner = episodes.learners[self.seat]
        self.metadata, self.render_mode = episodes.metadata, options.render_mode
        self.observation_space, self.action_space = learner.observation_space, learner.action_space
        self.observation_layout = dict(learner.encoder.layout)
        """Where each named field lies in an observation."""
        self.action_layout = dict(learner.decoder.layout)
        """The names of an action's choices or numbers, part by part."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        """Begin a bout. With `options={"replay": path}`, record it."""
        super().reset(seed=check_seed(seed))
        self._episodes.reset(seed, self.np_random, options)
        return self._episodes.observe(self.seat), self._episodes.info(self.seat)

    def step(self, action: Any) -> tuple[Singles, float, bool, bool, dict[str, Any]]:
        step = self._episodes.step({self.seat: action})[self.seat]
        return step.observation, step.reward, step.terminated, step.truncated, step.info

    def render(self) -> Any:
        return self._episodes.render()

    def close(self) -> None:
        self._episodes.close()
