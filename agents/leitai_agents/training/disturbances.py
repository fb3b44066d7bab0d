"""What a bout does to a fighter, for training: pushes, blows, punches that land, and damage."""

import math

import numpy as np

from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.experience import happens, sometimes
from leitai_agents.training.simulators import CHEST, HEAD
from leitai_combat.arrays import Bools
from leitai_combat.world.scene import TICK

MAX_PUSH = 420.0
PUSH_SECONDS = 0.2
MAX_BLOW = 28.0
"""In N·s, over a tick."""

_UNEVEN = 0.65  # the strength of pushes on uneven ground, against those on the level
_HEALING = math.exp(-TICK / 0.6)
_FORGETTING = math.exp(-TICK / 1.5)
_WOBBLE = 0.2  # the deviation, in radians, of a joint's target for each unit of daze


class Disturbances:
    def __init__(self, env: WalkingEnvironment, random: np.random.Generator) -> None:
        self._env, self._random = env, random
        self._push_left, self._health, self._daze = np.zeros((3, env.count))
        self.allowance = np.zeros(env.count)
        """Metres by which each may stray, for what it has lately suffered."""
        self._wobbly = np.isin(range(len(env.body.joints)), [*env.body.legs, *env.body.trunk])

    def restart(self, who: Bools, difficulty: float) -> None:
        lost = difficulty * sometimes(self._random, 0.5, 0, 0.45, int(who.sum()))
        self._health[who], self._daze[who], self._push_left[who] = 1 - lost, 0, 0
        self._env.physics.wobble[who], self.allowance[who] = 0, 0.2 * difficulty

    def tick(self, difficulty: float, uneven: Bools) -> None:
        env, random, pushes = self._env, self._random, self._env.physics.pushes
        self._push_left -= TICK
        self._daze *= _HEALING
        self.allowance *= _FORGETTING
        env.physics.wobble[:] *= _HEALING
        pushes[self._push_left < TICK / 2] = 0
        who = np.flatnonzero(happens(random, env.count, 0.6) & (self._push_left < -0.4))
        count = len(who)
        shoved, parts = random.random(count) < 0.2, random.integers(pushes.shape[1], size=count)
        parts[shoved] = CHEST
        force = np.where(shoved, MAX_PUSH, MAX_BLOW / TICK * np.where(parts > HEAD, 0.6, 1))
        force *= difficulty * random.uniform(0.4, 1, count) ** 2 * np.where(uneven[who], _UNEVEN, 1)
        from_ahead = env.crowd.gait["heading"][who] + np.pi + random.normal(0, 0.8, count)
        way = np.where(shoved, random.uniform(-np.pi, np.pi, count), from_ahead)
        pushes[who, parts, :2] = force[:, None] * np.stack([np.cos(way), np.sin(way)], axis=1)
        self._push_left[who] = np.where(shoved, PUSH_SECONDS, TICK)
        self.allowance[who] += 0.5 * force * self._push_left[who] / env.body.mass
        daze = 0.5 * force * TICK / MAX_BLOW * (~shoved & (parts <= HEAD))
        self._daze[who] += daze
        wobble = random.normal(0, _WOBBLE, (count, len(self._wobbly))) * self._wobbly
        env.physics.wobble[who] += daze[:, None] * wobble
        env.crowd.strength[:] = self._health * np.maximum(1 - self._daze, 0.3)
