"""Which move threw a blow. By the time of contact, the graph has often gone on to the next."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from leitai_agents.agent import Agent
from leitai_agents.graphs.player import WIND_UP
from leitai_combat.records.events import Block, Event, Hit

LONGEST_LAG = 0.25
"""Seconds by which a blow may follow the end of its move."""
_KEPT_SECONDS = 1.0


class Swing(msgspec.Struct):
    """One tick of a striking move."""

    seat: int
    striker: str
    move: str
    launched: bool
    start: float
    end: float


class PunchNames:
    """Call `watch` after each tick."""

    def __init__(self, agents: Sequence[Agent]) -> None:
        self._agents = agents
        self.swings: list[Swing] = []

    def watch(self, start: float, end: float) -> None:
        self.swings = [swing for swing in self.swings if swing.end > end - _KEPT_SECONDS]
        for seat, agent in enumerate(self._agents):
            if striker := (move := agent.move).striker:
                launched = bool(agent.kind.spec.graph.stage[agent.control.frame] != WIND_UP)
                self.swings.append(Swing(seat, striker, move.name, launched, start, end))

    def name(self, event: Event) -> Event:
        """A blow gets the latest move of its limb, and one past its wind-up before any other."""
        if not isinstance(event, Hit | Block):
            return event
        swings = [
            swing
            for swing in self.swings
            if (swing.seat, swing.striker) == (event.by, event.striker)
            and swing.start < event.time <= swing.end + LONGEST_LAG
        ]
        latest = max(swings, key=lambda swing: (swing.launched, swing.start), default=None)
        return event if latest is None else replace(event, move=latest.move)
