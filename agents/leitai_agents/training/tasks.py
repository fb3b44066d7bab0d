"""The tracker's training task: random moves, commands and disturbances, and the reward."""

import numpy as np

from leitai_agents.footwork.gait import MAX_CROUCH, MAX_SPEED
from leitai_agents.training.disturbances import Disturbances
from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.experience import Credit, TaskStep, happens, sometimes
from leitai_agents.training.repertoire import FAMILY
from leitai_combat.arrays import Bools, Floats, Singles
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.body.kinematics import QUAT, yaw
from leitai_combat.world.footing import stand_on
from leitai_combat.world.scene import TICK

EPISODE = 20.0
"""Mean seconds until a fighter that has not fallen starts afresh."""
ROAM = 2.6
"""Metres from the middle of uneven ground, along x or y, past which a fighter starts afresh."""

_STARTS = 5  # poses to start from on each ground
_STUB = 300.0  # newtons against a swinging foot that draw the full penalty
_CUT_SHORT = 0.3  # the share of moves that are left at a random moment
_NEW_STANCE = 0.04  # and that are followed by another family's
_LEASH = 0.26  # metres of stray that end an episode, as lagging by 0.4 m/s does in the end


def tracking_credit(body: Body) -> Credit:
    """Arms and neck answer mostly for the second reward, which follows their actions at once. If
    all shared one reward, the legs' doings would drown what the arms have to learn."""
    limbs = np.setdiff1d(body.upper, body.trunk)
    groups = np.isin(range(len(body.joints)), limbs).astype(np.int64)
    return Credit(discounts=(0.975, 0.8), groups=groups, shares=((1.0, 0.25), (0.25, 1.0)))


def _bell(error: Floats, width: float) -> Floats:
    return np.exp(error * (-1 / width))


class CommandTask:
    """Play random moves under random commands. `difficulty`, from 0 to 1, scales disturbances."""

    def __init__(self, env: WalkingEnvironment, random: np.random.Generator) -> None:
        self.env = env
        self.difficulty = 0.0
        self._random, self._count, count = random, env.count, env.count
        self._lengths = np.diff(env.graph.entries, append=len(env.graph.move)).astype(np.int64)
        self._families = max(len(self._lengths) // FAMILY, 1)
        self._family, self._ticks_left = np.zeros((2, count), np.int64)
        self._busy, self._spin = np.zeros((2, count))
        self._command_rate, self._asked = np.ones(count), np.zeros(0, np.int64)
        self._uneven = np.array([bool(ground.slabs) for ground in env.crowd.grounds])
        self._disturbances = Disturbances(env, random)
        self._starts = self._find_starts()
        self._restart(np.ones(count, dtype=bool))

    def look(self) -> Singles:
        return self.env.look()

    def step(self, actions: Singles) -> TaskStep:
        env, legs = self.env, self.env.body.legs
        change = np.square(actions - env.crowd.actions)
        env.move(actions)
        errors = env.errors()
        whole = self._bonuses(errors) - self._penalties(change[:, legs], actions[:, legs])
        upper = (
            0.4 * _bell(errors["upper"], 0.15)
            + 0.4 * _bell(errors["hands_alone"], 0.06).mean(1)
            + 0.8 * _bell(errors["hands"], 0.3).mean(1)
            + 0.25 * (4.5 - errors["slowness"]).clip(0, 4)  # or it rounds its punches off
            - 0.1 * change[:, env.body.upper].mean(1)
        )
        fell, timed_out = self._endings()
        figures = {
            "hand error, cm": 100 * float(errors["hands"].mean()),
            "velocity error, m/s": float(errors["velocity"].mean()),
            "falls a minute": float(env.fallen.mean()) * 60 / TICK,
        }
        rewards = np.stack([np.maximum(whole, 0.0), upper], axis=1, dtype=np.float32)
        self._restart(fell | timed_out)
        self._command(happens(self._random, self._count, self._command_rate))
        self._choose_moves()
        self._disturbances.tick(self.difficulty, self._uneven[env.crowd.sites])
        return TaskStep(
            inputs=self.look(),
            rewards=rewards,
            failed=fell,
            timed_out=timed_out & ~fell,
            figures=figures,
        )

    def _bonuses(self, errors: dict[str, Floats]) -> Floats:
        """Bells are for precision. Slopes pull as hard from afar: without them it marches on the
        spot, and punches with its arms alone."""
        env, stray = self.env, np.hypot(*self.env.crowd.gait["stray"].T)
        levels = np.abs(errors["levels"])
        bonuses: Floats = (
            0.1
            + (0.4 + 0.5 * self.difficulty) * _bell(stray, 0.12)
            + (0.6 + 0.6 * self.difficulty) * np.maximum(1 - stray / 0.6, 0)
            + 0.1 * _bell(errors["velocity"], 0.3)
            + 0.3 * _bell(errors["turn"], 0.12)
            + (0.5 + self.difficulty) * np.maximum(1 - errors["turn"] / 0.7, 0)
            + 0.1 * _bell(errors["hands"], 0.08).mean(1)
            + 0.3 * np.maximum(1 - errors["hands"] / 0.5, 0).mean(1)
            + 0.1 * _bell(errors["legs"], 0.2)
            + 0.08 * _bell(np.abs(errors["height"]), 0.03)
            + 0.15 * _bell(errors["places"], 0.08).mean(1)
            + 0.8 * np.maximum(1 - errors["places"] / 0.3, 0).mean(1)
            + 0.25 * _bell(levels.max(1), 0.03)
            + 0.15 * _bell(levels.max(1), 0.2)  # a wider pull, for high steps and kicks
            + 0.3 * (env.touching == (env.tracked.lifts == 0)).mean(1)
        )
        return bonuses

    def _penalties(self, changes: Singles, actions: Singles) -> Floats:
        physics, touching = self.env.physics, self.env.touching
        sliding = np.hypot(physics.foot_velocity[..., 0], physics.foot_velocity[..., 1]) * touching
        stubbing = np.hypot(physics.foot_force[..., 0], physics.foot_force[..., 1]) * ~touching
        penalties: Floats = (
            0.3 * self.difficulty**2 * np.minimum(sliding, 0.5).sum(1)
            + 0.2 * np.minimum(stubbing / _STUB, 1).sum(1)
            + 0.012 * changes.sum(1)
            + 0.002 * np.square(actions).sum(1)
        )
        return penalties

    def _endings(self) -> tuple[Bools, Bools]:
        """Who has failed, and who has merely gone on long enough."""
        env, leash = self.env, _LEASH + self._disturbances.allowance
        roamed = (np.abs(env.qpos[:, :2]).max(1) > ROAM) & self._uneven[env.crowd.sites]
        leash = leash + _LEASH * self._uneven[env.crowd.sites]
        lags = np.hypot(*env.crowd.gait["stray"].T) > leash
        return env.fallen | lags, happens(self._random, self._count, 1 / EPISODE) | roamed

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

    def _restart(self, who: Bools) -> None:
        """Start off balance, each with its own rates of change."""
        env, random, count = self.env, self._random, int(who.sum())
        if not count:
            return
        self._place(who)
        upset = self.difficulty * sometimes(self._random, 0.6, 0, 1, count)[:, None]
        joints, dofs = len(env.body.joints), env.qvel.shape[1]
        env.qpos[who, ROOT_QPOS:] += upset * random.normal(0, 0.1, (count, joints))
        env.qpos[who, 2:3] += 0.04 * upset
        env.qvel[who] += upset * random.normal(0, 0.4, (count, dofs))
        self._disturbances.restart(who, self.difficulty)
        self._family[who], self._ticks_left[who] = random.integers(self._families, size=count), 10
        env.crowd.request[who] = FAMILY * self._family[who]
        self._busy[who] = random.choice([0.0, 0.5, 0.75, 0.9], count, p=[0.15, 0.3, 0.3, 0.25])
        self._command_rate[who] = random.choice([0.4, 0.4, 0.8, 1.5, 6.0], count)
        self._command(who)

    def _command(self, who: Bools) -> None:
        commands, count = self.env.commands, int(who.sum())
        speed = MAX_SPEED * np.sqrt(sometimes(self._random, 0.7, 0.01, 0.85, count))
        way = self._random.uniform(-np.pi, np.pi, count)
        commands.velocity[who] = speed[:, None] * np.stack([np.cos(way), np.sin(way)], axis=1)
        commands.crouch[who] = sometimes(self._random, 0.25, 0, 0.7 * MAX_CROUCH, count)
        commands.facing[who] += sometimes(self._random, 0.3, -2.5, 2.5, count) / (
            1 + self._command_rate[who]
        )
        self._spin[who] = sometimes(self._random, 0.4, -1.2, 1.2, count)
        commands.facing[:] += self._spin * TICK

    def _choose_moves(self) -> None:
        """Go on to another move or to the guard, with a bend such as a planner would give."""
        self._ticks_left -= 1
        crowd, random, who = self.env.crowd, self._random, np.flatnonzero(self._ticks_left <= 0)
        count, each = len(who), min(FAMILY, len(self._lengths))
        other = random.integers(self._families, size=count)
        self._family[who] = np.where(random.random(count) < _NEW_STANCE, other, self._family[who])
        member = random.integers(each, size=count) * (random.random(count) < self._busy[who])
        moves = FAMILY * self._family[who] + member
        whole, cut = self._lengths[moves], random.random(count) < _CUT_SHORT
        early = np.maximum(whole * random.uniform(0.3, 1, count), 3)
        crowd.request[who], self._ticks_left[who] = moves, np.where(cut, early, whole)
        begun, self._asked = self._asked, who  # beginning a move clears its bend
        size = sometimes(random, 0.5, 0, 0.3, len(begun)) * (self._busy[begun] > 0)
        bends = random.normal(size=(len(begun), *crowd.residual.shape[1:]))
        crowd.residual[begun] = size[:, None, None] * bends
