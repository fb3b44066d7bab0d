"""The numbers that a graph's rules put bounds on."""

import math

from leitai_agents.graphs.rules import Sense
from leitai_combat.observation import Observation


def sense(name: Sense, observation: Observation, idle: float) -> float:
    me, other = observation.me, observation.opponent
    match name:
        case "distance":
            return me.distance_to(other)
        case "health":
            return me.health
        case "opponent_health":
            return other.health
        case "time":
            return observation.time
        case "idle":
            return idle
    x, y = (other.position - me.position).tolist()
    apart = max(math.hypot(x, y), 1e-9)
    x, y = x / apart, y / apart
    speeds = {striker: other.velocity(striker) for striker in other.body.hands}
    closing = {striker: -float(v[0] * x + v[1] * y) for striker, v in speeds.items()}
    fastest = max(closing, key=closing.__getitem__)
    if name == "incoming_speed":
        return closing[fastest]
    place = other.place(fastest)
    if name == "incoming_height":
        return float(place[2])
    return float((place[1] - me.position[1]) * x - (place[0] - me.position[0]) * y)
