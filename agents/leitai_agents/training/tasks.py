"""The tracker's training task: random commands and disturbances, and the reward."""

from typing import NamedTuple

import numpy as np

from leitai_agents.footwork.gait import LIFT, MAX_CROUCH, MAX_SPEED
from leitai_agents.training.environment import WalkingEnvironment
from leitai_combat.arrays import Bools, Floats, Singles
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.body.kinematics import QUAT, yaw
from leitai_combat.world.footing import stand_on
from leitai_combat.world.scene import TICK

EPISODE = 20.0
"""Mean seconds until a fighter that has not fallen starts afresh."""
MAX_PUSH = 480.0
PUSH_SECONDS = 0.2
ROAM = 2.6
"""Metres from the middle of uneven ground, along x or y, past which a fighter starts afresh."""

_UNEVEN_PUSH = 0.65  # the strength of pushes on uneven ground, against those on the level
_STARTS = 5  # poses to start from on each ground
_STUB = 300.0  # newtons against a swinging foot that draw the full penalty


class TaskStep(NamedTuple):
    observations: Singles
    rewards: Singles
    fell: Bools
    timed_out: Bools
    speed_error: float


class CommandTask:
    """Follow random commands. `difficulty`, from 0 to 1, scales pushes and upper-body motion."""

    def __init__(self, env: WalkingEnvironment, random: np.random.Generator) -> None:
        self.env = env
        self.difficulty = 0.0
        self._random = random
        body, count = env.body, env.count
        self._count, self._legs, self._upper = count, body.legs, body.upper
        self._guard, self._limits = body.guard[body.upper], body.limits[body.upper]
        self._goals = np.tile(self._guard, (count, 1))
        self._pace = np.ones(count)
        self._amplitude = np.zeros(count)
        self._spin = np.zeros(count)
        self._command_rate = np.ones(count)
        self._push_left = np.zeros(count)
        self._uneven = np.array([bool(ground.slabs) for ground in env.crowd.grounds])
        self._starts = self._find_starts()
        self._restart(np.ones(count, dtype=bool))

    def look(self) -> Singles:
        return self.env.look()

    def step(self, actions: Singles) -> TaskStep:
        env = self.env
        previous = env.crowd.actions.copy()
        env.move(actions)
        gait = env.crowd.gait
        wanted = gait["velocity"] / (1 + gait["slowing"][:, None])
        speed_error = np.linalg.norm(gait["drift"] - wanted, axis=1)
        rewards = np.maximum(self._bonuses(speed_error) - self._penalties(actions - previous), 0.0)
        fell, timed_out = self._endings()
        self._restart(fell | timed_out)
        self._command(self._happens(self._command_rate))
        self._move_upper_body()
        self._push()
        return TaskStep(
            observations=self.look(),
            rewards=rewards.astype(np.float32),
            fell=fell,
            timed_out=timed_out & ~fell,
            speed_error=float(speed_error.mean()),
        )

    def _bonuses(self, speed_error: Floats) -> Floats:
        env, gait, frame = self.env, self.env.crowd.gait, self.env.tracked
        pose_error = np.square(env.qpos[:, ROOT_QPOS + self._legs] - frame.angles).sum(1)
        height_error = env.qpos[:, 2] - frame.height
        over = env.physics.foot_position[..., 2] - (frame.soles[..., 2] - frame.lifts)
        lift_error = np.square((over - over.min(1, keepdims=True) - frame.lifts) / LIFT).sum(1)
        bonuses: Floats = (
            0.1
            + 0.3 * np.exp(-speed_error / 0.25)
            + 0.6 * np.maximum(1 - speed_error, 0)  # without this pull it marches on the spot
            + 0.12 * np.exp(-np.abs(gait["bearing"]) / 0.25)
            + 0.2 * np.exp(-2.5 * pose_error)
            + 0.08 * np.exp(-np.square(height_error / 0.04))
            + 0.1 * np.exp(-60 * (1 - env.uprightness))
            + 0.1 * np.exp(-2 * lift_error)
            + 0.1 * np.exp(-np.sqrt(lift_error) / 2)  # a wider pull, for high steps
            + 0.2 * (env.touching == (frame.lifts == 0)).mean(1)
        )
        return bonuses

    def _penalties(self, action_change: Singles) -> Floats:
        env = self.env
        sliding = np.linalg.norm(env.physics.foot_velocity[..., :2], axis=2) * env.touching
        stubbing = np.linalg.norm(env.physics.foot_force[..., :2], axis=2) * ~env.touching
        penalties: Floats = (
            0.6 * self.difficulty**2 * np.minimum(sliding, 0.5).sum(1)
            + 0.2 * np.minimum(stubbing / _STUB, 1).sum(1)
            + 0.01 * np.square(action_change).sum(1)
            + 0.002 * np.square(env.crowd.actions).sum(1)
        )
        return penalties

    def _endings(self) -> tuple[Bools, Bools]:
        """Who has failed, and who has merely gone on long enough."""
        env = self.env
        strayed = (np.abs(env.qpos[:, :2]).max(1) > ROAM) & self._uneven[env.crowd.sites]
        return env.fallen, self._happens(1 / EPISODE) | strayed

    def _find_starts(self) -> Floats:
        """(grounds, starts, qpos): the stance at some places and facings."""
        body, reach = self.env.body, np.array([0.7 * ROAM, 0.7 * ROAM, np.pi])
        spots = self._random.uniform(-reach, reach, (len(self.env.crowd.grounds), _STARTS, 3))
        pairs = zip(self.env.crowd.grounds, spots, strict=True)
        return np.array([[stand_on(on.terrain, body, *at) for at in some] for on, some in pairs])

    def _place(self, who: Bools) -> None:
        sites, starts = self._random.integers(self._starts.shape[:2], size=(who.sum(), 2)).T
        self.env.place(who, sites, self._starts[sites, starts])
        yaws = yaw(self.env.qpos[who, QUAT])
        self.env.commands.facing[who] = yaws - np.radians(self.env.body.roles.stance.yaw)

    def _happens(self, per_second: float | Floats) -> Bools:
        return self._random.random(self._count) < per_second * TICK

    def _sometimes(self, share: float, low: float, high: float, count: int) -> Floats:
        """Uniform draws, of which only `share` are kept from being zero."""
        return self._random.uniform(low, high, count) * (self._random.random(count) < share)

    def _restart(self, who: Bools) -> None:
        """Start off balance, some with weakened joints, each with its own rates of change."""
        env, random, count = self.env, self._random, int(who.sum())
        if not count:
            return
        self._place(who)
        upset = self.difficulty * self._sometimes(0.6, 0, 1, count)[:, None]
        joints, dofs = len(env.body.joints), env.qvel.shape[1]
        env.qpos[who, ROOT_QPOS:] += upset * random.normal(0, 0.1, (count, joints))
        env.qpos[who, 2:3] += 0.04 * upset
        env.qvel[who] += upset * random.normal(0, 0.4, (count, dofs))
        env.crowd.strength[who] = 1 - self.difficulty * self._sometimes(0.4, 0, 0.45, count)
        self._amplitude[who] = self._sometimes(0.75, 0.2, 1, count)
        self._command_rate[who] = random.choice([0.4, 0.4, 1.5, 6.0], count)
        self._command(who)

    def _command(self, who: Bools) -> None:
        commands, count = self.env.commands, int(who.sum())
        speed = MAX_SPEED * np.sqrt(self._sometimes(0.7, 0.01, 1, count))
        way = self._random.uniform(-np.pi, np.pi, count)
        commands.velocity[who] = speed[:, None] * np.stack([np.cos(way), np.sin(way)], axis=1)
        commands.crouch[who] = self._sometimes(0.35, 0, MAX_CROUCH, count)
        commands.facing[who] += self._sometimes(0.15, -1, 1, count) / (1 + self._command_rate[who])
        self._spin[who] = self._sometimes(0.4, -1.2, 1.2, count) * (speed > 0)
        commands.facing[:] += self._spin * TICK

    def _move_upper_body(self) -> None:
        """Fling the upper body between its guard and random poses."""
        who, random, (low, high) = self._happens(4.0), self._random, self._limits.T
        count = int(who.sum())
        wild = random.uniform(low, high, (count, len(low))) - self._guard
        size = self.difficulty * self._amplitude[who] * (random.random(count) < 0.6)
        self._goals[who] = self._guard + size[:, None] * wild * (random.random(wild.shape) < 0.7)
        self._pace[who] = random.uniform(0.15, 0.6, count)
        targets = self.env.crowd.upper_targets
        targets[:, self._upper] += self._pace[:, None] * (self._goals - targets[:, self._upper])

    def _push(self) -> None:
        """Long pushes, and short hard ones like punches."""
        self._push_left -= TICK
        self.env.physics.push[self._push_left < TICK / 2] = 0
        who = self._happens(0.4) & (self._push_left < -1.0)
        count = int(who.sum())
        punch = self._random.random(count) < 0.3
        force = self.difficulty * MAX_PUSH * self._random.uniform(0.2, 1, count) * (1 + punch)
        force *= np.where(self._uneven[self.env.crowd.sites[who]], _UNEVEN_PUSH, 1)
        way = self._random.uniform(-np.pi, np.pi, count)
        self.env.physics.push[who, :2] = force[:, None] * np.stack(
            [np.cos(way), np.sin(way)], axis=1
        )
        self._push_left[who] = np.where(punch, 2 * TICK, PUSH_SECONDS)
