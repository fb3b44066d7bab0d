"""The numbers that a graph's rules put bounds on."""

import math

from leitai_agents.graphs.rules import Sense
from leitai_combat.world.observation import Fighter, Observation


class SenseReader:
    """One tick's senses. `idle` is the seconds that the fighter has spent in its first move."""

    def __init__(self, observation: Observation, idle: float) -> None:
        self._observation, self._idle = observation, idle
        self._incoming: dict[str, float] = {}

    def __call__(self, name: Sense) -> float:
        me, other = self._observation.me, self._observation.opponent
        match name:
            case "distance":
                return me.distance_to(other)
            case "health":
                return me.health
            case "opponent_health":
                return other.health
            case "stamina":
                return me.stamina
            case "opponent_stamina":
                return other.stamina
            case "time":
                return self._observation.time
            case "idle":
                return self._idle
        self._incoming = self._incoming or _incoming(me, other)
        return self._incoming[name]


def _incoming(me: Fighter, other: Fighter) -> dict[str, float]:
    """About the opponent's hand that closes in faster."""
    x, y = float(other.qpos[0] - me.qpos[0]), float(other.qpos[1] - me.qpos[1])
    apart = max(math.hypot(x, y), 1e-9)
    x, y = x / apart, y / apart
    speeds = {hand: other.velocity(hand).tolist() for hand in other.body.hands}
    closing = {hand: -(u * x + v * y) for hand, (u, v, _) in speeds.items()}
    fastest = max(closing, key=closing.__getitem__)
    place = other.place(fastest)
    across = (place[1] - me.qpos[1]) * x - (place[0] - me.qpos[0]) * y
    return {
        "incoming_speed": closing[fastest],
        "incoming_height": float(place[2]) - me.ground,
        "incoming_left": float(across),
    }
