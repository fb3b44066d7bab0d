"""A corner whose bout is in another process or on a server."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from leitai_combat.world.observation import CornerObservation
from leitai_server.corner import Corner, Try

if TYPE_CHECKING:
    from leitai_agents.strategy.schema import Strategy
    from leitai_agents.terms import Features


class RelayedCorner(Corner):
    """`ask` takes a method's name and arguments, and returns once the real corner has answered."""

    def __init__(
        self,
        observation: CornerObservation,
        moves: tuple[str, ...],
        random: np.random.Generator,
        ask: Callable[..., Any],
    ) -> None:
        self.observation, self.random = observation, random
        self._moves, self._ask = moves, ask

    @property
    def move(self) -> str:
        return self.observation.move

    @property
    def moves(self) -> tuple[str, ...]:
        return self._moves

    @property
    def blend(self) -> dict[str, float]:
        return dict(self.observation.blend)

    @property
    def strategy(self) -> "Strategy":
        strategy: Strategy = self._ask("strategy")
        return strategy

    def request(self, *moves: str) -> None:
        self._ask("request", *moves)

    def steer(self, forward: float, left: float, crouch: float = 0.0, seconds: float = 0.5) -> None:
        self._ask("steer", forward, left, crouch, seconds)

    def what_if(self, *tries: Try) -> "Features | None":
        features: Features | None = self._ask("what_if", *tries)
        return features

    def weigh(self, /, **weights: float) -> None:
        self._ask("weigh", **weights)

    def set_targets(self, angles: Mapping[str, float], seconds: float = 0.5) -> None:
        self._ask("set_targets", dict(angles), seconds)

    def fade(self, node: str, weight: float, seconds: float | None = None) -> None:
        self._ask("fade", node, weight, seconds)

    def send(self, node: str, message: Any) -> None:
        self._ask("send", node, message)
