"""What a replay's inspector channel is told about a fighter. docs/formats.md lists the notes."""

from typing import Any

from leitai_agents.agent import Agent
from leitai_agents.strategy.schema import Strategy, as_table


class InspectorLog:
    """Adds to an agent's notes on each replan whatever has changed about it."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._strategy: Strategy | None = None
        self._state: dict[str, Any] = {}

    def take(self, replan: dict[str, Any]) -> dict[str, Any]:
        """The notes for this tick: none, if nothing was planned and nothing changed."""
        agent, notes = self._agent, dict(replan)
        if agent.strategy is not self._strategy:
            self._strategy = agent.strategy
            notes["strategy"] = table = as_table(agent.strategy)
            table["body"] = agent.strategy.body.name
            if "policy" in table:
                table["policy"] = agent.strategy.policy.manifest.actions
            if not isinstance(table["graph"]["source"], str):
                table["graph"]["source"] = None
            notes["moves"] = agent.graph.names
            notes["strikers"] = {one.name: one.striker for one in agent.graph.moves if one.striker}
        state = {"move": agent.move.name, "blend": agent.coordinator.weights}
        if notes or state != self._state:
            notes |= state
        self._state = state
        return notes
