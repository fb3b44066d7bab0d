"""The balance and range terms of a whole-body plan."""

import numpy as np

from leitai_agents.control.move_plans import free_joints
from leitai_agents.planner.rollouts import Paths
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.world.heights import Terrain, ground_height
from leitai_combat.world.scene import TICK

GRAVITY = 9.81

# What a square metre, a square radian or a square m/s of each fault costs.
_CAPTURE = 15.0  # from between the feet to the point at which a step would stop the body
_SPEED = 0.1
_SUNK = 30.0
_LEAN = 4.0  # from the centre of mass to below the head
_TILT = 1.0
_POSTURE = 0.2  # of legs and neck, which `guard` leaves alone
_FACING = 0.5


class BalanceTerms:
    """Both terms score every rollout of `own` against the opponent's present `qpos`."""

    def __init__(self, body: Body, terrain: Terrain) -> None:
        held = np.setdiff1d(np.arange(len(body.joints)), free_joints(body))
        self._terrain, self._held, self._stance = terrain, held, body.guard[held]
        self._height, self._yaw = body.roles.stance.height, np.radians(body.roles.stance.yaw)
        self._tipping = np.sqrt(self._height / GRAVITY)  # seconds, of an inverted pendulum

    def balance(self, own: Paths, opponent: Floats) -> Floats:
        """Minus the cost of each rollout, above all late in it."""
        qpos, centre, feet = own.qpos[:, 1:], own.support[:, :, 0, :2], own.support[:, 1:, 1:, :2]
        velocity = np.diff(centre, axis=1) / TICK
        capture = centre[:, 1:] + self._tipping * velocity - feet.mean(axis=2)
        floor = ground_height(self._terrain, *own.qpos[0, 0, :2])
        w, x, y, z = np.moveaxis(qpos[..., 3:ROOT_QPOS], -1, 0)
        heading = np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)) - self._yaw
        bearing = np.arctan2(opponent[1] - qpos[..., 1], opponent[0] - qpos[..., 0])
        cost = (
            _CAPTURE * np.square(capture).sum(axis=2)
            + _SPEED * np.square(velocity).sum(axis=2)
            + _SUNK * np.square(qpos[..., 2] - floor - self._height)
            + _LEAN * np.square(own.centres[:, 1:, 0, :2] - centre[:, 1:]).sum(axis=2)
            + _TILT * 4 * (x * x + y * y)
            + _POSTURE * np.square(qpos[..., ROOT_QPOS + self._held] - self._stance).sum(axis=2)
            + _FACING * 2 * (1 - np.cos(heading - bearing))
        )
        lateness = 0.2 + np.linspace(0, 1, cost.shape[1]) ** 2
        scores: Floats = -cost @ lateness / lateness.sum()
        return scores

    def range(self, own: Paths, opponent: Floats, distance: float) -> Floats:
        """As the usual term, but from the feet and the centre of mass: hips can be thrust out."""
        apart = np.linalg.norm(own.support[:, -1, :, :2].mean(axis=1) - opponent[:2], axis=1)
        scores: Floats = 0.08 - np.hypot(apart - distance, 0.08)
        return scores
