"""Turning to a new opponent. A fighter that is told to face one at once spins, and trips."""

import math

import msgspec
import numpy as np

from leitai_agents.footwork.gait import MAX_TURN_RATE
from leitai_combat.arrays import Floats
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import TICK


class Turn(msgspec.Struct):
    opponent: int | None = None
    facing: float = 0.0
    left: float = 0.0
    """The radians by which `facing` is to the left of that opponent."""

    def focus(self, seen: Observation) -> Floats:
        """The point to face in this tick: the opponent, or one that sweeps round to it."""
        x, y = (seen.opponent.position - seen.me.position).tolist()
        bearing = math.atan2(y, x)
        if self.opponent not in (None, seen.opponent_seat):
            self.left = math.remainder(self.facing - bearing, math.tau)
        self.left = math.copysign(max(abs(self.left) - MAX_TURN_RATE * TICK, 0.0), self.left)
        self.opponent, self.facing = seen.opponent_seat, bearing + self.left
        if not self.left:
            return seen.opponent.position
        way = math.cos(self.facing), math.sin(self.facing)
        point: Floats = seen.me.position + math.hypot(x, y) * np.array(way)
        return point
