"""A fighter's corner: the way in for whoever directs it from outside."""

from collections.abc import Mapping
from typing import Any

import msgspec

from leitai_agents.agent import Agent
from leitai_agents.strategy import Strategy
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
    def moves(self) -> tuple[str, ...]:
        """The moves of its graph."""
        return self._agent.graph.names

    @property
    def blend(self) -> dict[str, float]:
        """The present weight of each node of its blend tree."""
        return self._agent.coordinator.weights

    @property
    def strategy(self) -> Strategy:
        """Its strategy, with all that `weigh` and `fade` have changed."""
        return self._agent.edited_strategy

    def request(self, *moves: str) -> None:
        """Play these moves in order, ahead of the graph's rules and the planner's choice."""
        self._agent.request(moves)
        self._note("request", *moves)

    def steer(self, forward: float, left: float, crouch: float = 0.0, seconds: float = 0.5) -> None:
        """Walk towards the opponent and to the left, in m/s, this many metres low, for a while."""
        self._agent.steer(forward, left, crouch, seconds)
        self._note("steer", *map(float, (forward, left, crouch, seconds)))

    def weigh(self, /, **weights: float) -> None:
        """Change terms' weights in the objective, as in `corner.weigh(defence=2)`."""
        changed = self._agent.strategy.changed(weights=_plain(weights, "weights")).weights
        self._agent.weigh(changed)
        self._note("weigh", {term: changed[term] for term in weights})

    def set_targets(self, angles: Mapping[str, float], seconds: float = 0.5) -> None:
        """Drive these joints to these radians for a while. No joints let go at once."""
        self.send("targets", {"angles": dict(angles), "seconds": seconds})

    def fade(self, node: str, weight: float, seconds: float | None = None) -> None:
        """Fade a node of the blend tree. `seconds`, for a full crossing, becomes its new pace."""
        self._agent.coordinator.fade(node, weight, seconds)
        self._note("fade", node, float(weight), None if seconds is None else float(seconds))

    def send(self, node: str, message: Any) -> None:
        """Send plain data, or NumPy arrays, to the controller at a node of the blend tree."""
        plain = _plain(message, node)
        self._agent.coordinator.send(node, plain)
        self._note("send", node, plain)

    def _note(self, order: str, *arguments: Any) -> None:
        self._log.append(Command(self.observation.time, self.observation.seat, order, arguments))


def _plain(value: Any, where: str) -> Any:
    try:
        return msgspec.to_builtins(value, enc_hook=lambda array: array.tolist())
    except (AttributeError, TypeError):
        raise InputError(f"{where}: must be plain data, not {value!r:.80}") from None
