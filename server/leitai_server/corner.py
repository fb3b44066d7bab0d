"""A fighter's corner: the way in for whoever directs it from outside."""

from typing import Any

import msgspec

from leitai_agents.agent import Agent
from leitai_combat.errors import InputError
from leitai_combat.observation import Observation
from leitai_combat.replay import Command


class Corner:
    """Watch one fighter and give it orders. They take effect at once, and replays log them."""

    def __init__(self, agent: Agent, observation: Observation, log: list[Command]) -> None:
        self._agent, self._log = agent, log
        self.observation = observation

    @property
    def move(self) -> str:
        """The move of its graph that the fighter is in."""
        return self._agent.move.name

    @property
    def weights(self) -> dict[str, float]:
        """The present weight of each node of its blend tree."""
        return self._agent.coordinator.weights

    def request(self, *moves: str) -> None:
        """Play these moves in order, ahead of the graph's rules and the planner's choice."""
        self._agent.request(moves)
        self._note("request", *moves)

    def fade(self, node: str, weight: float, seconds: float | None = None) -> None:
        """Fade a node of the blend tree. `seconds`, for a full crossing, becomes its new pace."""
        self._agent.coordinator.fade(node, weight, seconds)
        self._note("fade", node, float(weight), None if seconds is None else float(seconds))

    def send(self, node: str, message: Any) -> None:
        """Send plain data, or NumPy arrays, to the controller at a node of the blend tree."""
        try:
            plain = msgspec.to_builtins(message, enc_hook=lambda array: array.tolist())
        except (AttributeError, TypeError):
            raise InputError(f"{node}: a message must be plain data, not {message!r:.80}") from None
        self._agent.coordinator.send(node, plain)
        self._note("send", node, plain)

    def _note(self, order: str, *arguments: Any) -> None:
        self._log.append(Command(self.observation.time, self.observation.seat, order, arguments))
