"""The balance term of a whole-body plan."""

import numpy as np

from leitai_agents.planner.rollouts import Paths
from leitai_combat.body import ROOT_QPOS, Body
from leitai_combat.compiled import Floats
from leitai_combat.scene import TICK
from leitai_combat.terrain import Terrain, ground_height

GRAVITY = 9.81
W = {"capture": 40.0, "sunk": 30.0, "tilt": 1.0, "legs": 0.5, "facing": 0.5, "speed": 0.5}


class Poise:
    def __init__(self, body: Body, terrain: Terrain) -> None:
        self._terrain, self._legs, self._stance = terrain, body.legs, body.guard[body.legs]
        self._height, self._yaw = body.roles.stance.height, np.radians(body.roles.stance.yaw)
        self._tipping = np.sqrt(self._height / GRAVITY)  # seconds, of an inverted pendulum

    def score(self, own: Paths, opponent: Floats) -> Floats:
        """Minus the cost of each rollout, above all late in it."""
        qpos, centre, feet = own.qpos[:, 1:], own.support[:, :, 0, :2], own.support[:, 1:, 1:, :2]
        velocity = np.diff(centre, axis=1) / TICK
        capture = centre[:, 1:] + self._tipping * velocity - feet.mean(axis=2)
        floor = ground_height(self._terrain, *own.qpos[0, 0, :2])
        w, x, y, z = np.moveaxis(qpos[..., 3:ROOT_QPOS], -1, 0)
        heading = np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)) - self._yaw
        bearing = np.arctan2(opponent[1] - qpos[..., 1], opponent[0] - qpos[..., 0])
        cost = (
            W["capture"] * np.square(capture).sum(axis=2)
            + W["speed"] * np.square(velocity).sum(axis=2)
            + W["sunk"] * np.square(qpos[..., 2] - floor - self._height)
            + W["tilt"] * 4 * (x * x + y * y)
            + W["legs"] * np.square(qpos[..., ROOT_QPOS + self._legs] - self._stance).sum(axis=2)
            + W["facing"] * 2 * (1 - np.cos(heading - bearing))
        )
        lateness = 0.2 + np.linspace(0, 1, cost.shape[1]) ** 2
        scores: Floats = -cost @ lateness / lateness.sum()
        return scores
