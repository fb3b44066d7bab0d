"""The task of getting up: from limp falls, and from anywhere along the reference."""

import tomllib
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from leitai_agents.footwork.rising import (
    ANGLES,
    GIVES_UP,
    HEIGHT,
    PROGRESS,
    UP,
    Riser,
    Rising,
    make_riser,
    see_rise,
)
from leitai_agents.footwork.tracker import Network, standardise, write_offsets
from leitai_agents.graphs.authoring import load_graph
from leitai_agents.graphs.fitting import tracked_moves
from leitai_agents.graphs.keyframes import interpolate
from leitai_agents.graphs.mirroring import mirror_angles
from leitai_agents.physics.fighters import body_model, capsules_of, compiled_model
from leitai_agents.physics.forces import new_forces
from leitai_agents.physics.kinematics import place_links
from leitai_agents.physics.surface import make_surface
from leitai_agents.physics.vectors import Vector
from leitai_agents.physics.worlds import Worlds, make_worlds, step_worlds
from leitai_agents.training.crowd import load_pose, pose_tables, save_pose
from leitai_agents.training.experience import Credit, TaskStep, happens
from leitai_agents.training.packs import (
    Mirror,
    Share,
    Workers,
    make_mirrors,
    read_arrays,
    write_arrays,
)
from leitai_agents.training.simulators import TRAINING_STEPS
from leitai_combat.arrays import Bools, Floats, Singles
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body
from leitai_combat.body.kinematics import QUAT
from leitai_combat.body.quaternions import from_vector, multiply
from leitai_combat.errors import InputError
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import WIDTH, Lanes, Mask
from leitai_combat.jit.structs import Struct
from leitai_combat.jit.tables import Cell, Row, Table
from leitai_combat.world.scene import RING, TICK

EPISODE = 5.0
"""Seconds."""
KEYS = Path(__file__).with_name("rising.toml")

_TO_GUARD = 0.5  # seconds from the last key
_RING = 4.8
_RETRIED = 4  # one start in so many is a state in which a fighter was lately stuck
_WILD = 50.0
_LIFT = 0.5  # of its weight: the most that pulls a beginner's head up, once it is on its knees
_KNEELING = 0.55  # the progress at which it is


def rising_reference(body: Body, network: Network) -> Rising:
    """Both rolls, and then the rise."""
    keys, guard = (
        tomllib.loads(KEYS.read_text()),
        tracked_moves(load_graph("boxing"), body).moves[0],
    )
    if missing := keys["rolls"][0]["joints"].keys() - set(body.joints):
        raise InputError(
            f"{body.name!r} has no joint {min(missing)!r}: only a body with the boxer's joints "
            "learns to get up, and the referee stands any other up"
        )
    stance = guard.pose_at(body, 0)
    knots, ticks, angles = [], [0], body.guard
    for key in (*keys["rolls"], *keys["rise"]):
        angles[body.indices(key["joints"])] = np.radians(list(key["joints"].values()))
        knots.append(np.r_[key["up"], resting(body, np.array(key["up"]), angles)[2], angles])
        ticks.append(ticks[-1] + round(key["seconds"] / TICK))
    ticks = [*ticks[1:], ticks[-1] + round(_TO_GUARD / TICK)]
    path = interpolate(
        np.array(ticks), np.array([*knots, np.r_[0, 0, 1, stance[2], stance[ROOT_QPOS:]]])
    )
    path[:, :HEIGHT] /= np.linalg.norm(path[:, :HEIGHT], axis=1, keepdims=True)
    frames = np.insert(path, PROGRESS, np.linspace(0, 1, len(path)), axis=1)
    other = frames[: ticks[len(keys["rolls"])]].copy()
    other[:, UP + 1], other[:, ANGLES:] = -other[:, UP + 1], mirror_angles(body, other[:, ANGLES:])
    onward = np.minimum(np.arange(len(other) + len(frames)) + 1, len(other) + len(frames) - 1)
    onward[len(other) - 1] = 2 * len(other)
    return Rising(network, np.vstack([other, frames], dtype=np.float32), onward.astype(np.float32))


def resting(body: Body, up: Floats, angles: Floats) -> Floats:
    """The `qpos` at which a pose just touches the floor."""
    model, turn = compiled_model(body), Rotation.align_vectors([0, 0, 1], up)[0]
    data, floor = mujoco.MjData(model), model.geom("floor").id
    data.qpos = np.r_[0, 0, 2, turn.as_quat(scalar_first=True), angles]
    mujoco.mj_kinematics(model, data)
    solids = np.flatnonzero(model.geom_bodyid)
    data.qpos[2] -= min(
        mujoco.mj_geomDistance(model, data, floor, geom, 3, None) for geom in solids
    )
    return np.array(data.qpos)


def rising_credit(body: Body) -> Credit:
    return Credit(discounts=(0.98,), groups=np.zeros(len(body.joints), np.int64), shares=((1.0,),))


class _Condition(Row):
    strength: Lanes
    lift: Lanes
    diverged: Mask


class _Pack(Struct):
    worlds: Worlds
    riser: Riser
    qpos: Table[Cell]
    qvel: Table[Cell]
    condition: Table[_Condition]
    state: Mirror
    seen: Mirror


class RisingTask:
    """As `difficulty` grows to 1, the lift is withdrawn and fighters may be weaker. Giving up is a
    failure, or they would rest on their hands for good."""

    def __init__(
        self, body: Body, rising: Rising, count: int, threads: int, random: np.random.Generator
    ) -> None:
        self.difficulty, self._random, self._frames, self._count = 0.0, random, rising.frames, count
        risers = [make_riser(body, rising) for _ in range(0, count, WIDTH)]
        own: list[dict[str, Any]] = [
            pose_tables(body) | {"condition": _Condition.table(1)} for _ in risers
        ]
        lasting = [{"rise": one.state, "actions": one.tracker.layers.outputs} for one in risers]
        states, arrays = make_mirrors(count, [a | b for a, b in zip(own, lasting, strict=True)])
        seen, inputs = make_mirrors(count, [{"all": one.tracker.layers.inputs} for one in risers])
        head, self._weight = capsules_of(body, [body.roles.head]).tolist(), 9.81 * body.mass
        surface, packs = make_surface([RING], _RING), []
        for at, riser in enumerate(risers):
            step = TRAINING_STEPS[at % 2]
            worlds = make_worlds([new_forces(body_model(body), head)], surface, step)
            packs.append(
                _Pack(worlds=worlds, riser=riser, state=states[at], seen=seen[at], **own[at])
            )
        self._workers, self._inputs = Workers(packs, threads), inputs["all"]
        self.qpos, self.qvel, self._actions = arrays["qpos"], arrays["qvel"], arrays["actions"]
        self._rise = {
            key: rows[:, 0] for key, rows in (arrays["rise"] | arrays["condition"]).items()
        }
        poses = [resting(body, row[UP:HEIGHT], row[ANGLES:]) for row in rising.frames]
        self._along, self._falls = (
            np.array(poses),
            np.vstack([self._drop(poses[-1]) for _ in range(3)]),
        )
        self._age, self._fallen = np.zeros(count, np.int64), np.zeros(count, bool)
        self._risen, self._lift = 0.0, np.zeros(count)
        self._odds = (0.15 + rising.frames[:, PROGRESS] ** 2).astype(np.float64)
        self._restart(np.ones(count, bool))
        self._age += random.integers(round(EPISODE / TICK / 2), size=count)

    def _drop(self, stance: Floats) -> Floats:
        """States soon after limp falls, anywhere in the ring: `qpos`, then `qvel`."""
        random, count = self._random, self._count
        self.qpos[:], self.qvel[:], self._rise["strength"][:] = stance, 0, 0
        edge = _RING / 2 - 0.25
        self.qpos[:, :2] = random.uniform(-1.15 * edge, 1.15 * edge, (count, 2)).clip(-edge, edge)
        self.qpos[:, QUAT] = self._turned(self.qpos[:, QUAT])
        self.qpos[:, ROOT_QPOS:] += random.normal(0, 0.15, self._actions.shape)
        self.qpos[:, 2] += 0.05
        self.qvel[:, :ROOT_QVEL] = random.normal(0, 1, (count, ROOT_QVEL)) * [
            1,
            1,
            0,
            1.5,
            1.5,
            1.5,
        ]
        stiff, ends = random.integers(40, size=count), random.integers(35, 110, count)
        states = np.empty((count, len(stance) * 2 - 1))
        self._rise["begun"][:] = False
        self.look()  # the stance, which it holds for a moment as it topples
        for tick in range(ends.max() + 1):
            self._rise["strength"][:] = 0.6 * (tick < stiff)
            self._workers.run(_tick)
            states[ends == tick] = np.hstack([self.qpos, self.qvel])[ends == tick]
        return states[(np.abs(states) < _WILD).all(1)]

    def _turned(self, quaternions: Floats) -> Floats:
        yaws = np.outer(self._random.uniform(-np.pi, np.pi, len(quaternions)), [0, 0, 1])
        return multiply(from_vector(yaws), quaternions)

    def _restart(self, who: Bools) -> None:
        random, rows = self._random, np.flatnonzero(who)
        fallen, along = np.split(random.permutation(rows), [random.binomial(len(rows), 0.6)])
        states = self._falls[random.integers(len(self._falls), size=len(fallen))]
        self.qpos[fallen], self.qvel[fallen] = np.split(states, [self.qpos.shape[1]], axis=1)
        self.qpos[along], self.qvel[along] = (
            random.choice(self._along, len(along), p=self._odds / self._odds.sum()),
            0,
        )
        self._rise["begun"][rows], self._actions[rows] = False, 0
        self._rise["strength"][rows] = 1 - self.difficulty * random.uniform(0, 0.45, len(rows))
        self._lift[rows] = (1 - self.difficulty) * _LIFT * self._weight * random.random(len(rows))
        self._age[fallen], self._age[along] = 0, round(EPISODE / TICK / 2)
        self._fallen[fallen], self._fallen[along] = True, False

    def look(self) -> Singles:
        self._workers.run(_look)
        inputs: Singles = self._inputs
        return inputs

    def step(self, actions: Singles) -> TaskStep:
        change = np.square(actions - self._actions).mean(1)
        self._actions[:] = actions
        self._workers.run(_tick)
        frame, speeds = self._rise["frame"].astype(np.int64), self.qvel[:, ROOT_QVEL:]
        frames, misfit = self._frames[frame], self._rise["misfit"]
        pose = np.sqrt(np.square(self.qpos[:, ROOT_QPOS:] - frames[:, ANGLES:]).mean(1))
        progress = frames[:, PROGRESS]
        still = np.exp(-np.linalg.norm(self.qvel[:, :3], axis=1) / 0.4) * (progress == 1)
        rewards = (
            0.1
            + (0.3 + progress) * (np.maximum(1 - misfit, 0) + 0.6 * np.exp(-pose / 0.25))
            + 0.3 * still
            - 0.1 * change
            - 0.02 * np.square(actions).mean(1)
            - 0.01 * np.square(speeds).mean(1)
        )
        self._age += 1
        self._rise["lift"][:] = self._lift * (progress > _KNEELING)
        failed = (self._rise["diverged"] != 0) | (self._rise["wasted"] >= GIVES_UP)
        timed_out = self._age >= EPISODE / TICK
        if (tried := (failed | timed_out) & self._fallen).any():
            self._risen += 0.02 * ((~failed & (progress == 1))[tried].mean() - self._risen)
        stuck = np.hstack([self.qpos[failed], self.qvel[failed]])
        stuck = stuck[(np.abs(stuck) < _WILD).all(1)]
        self._falls[self._random.integers(len(self._falls) // _RETRIED, size=len(stuck))] = stuck
        self._restart(failed | timed_out)
        shoved = happens(self._random, self._count, 0.4 * self.difficulty)
        self.qvel[shoved, :2] += self._random.normal(0, 0.25, (shoved.sum(), 2))
        figures = {
            "falls that end standing, %": 100 * self._risen,
            "progress": float(progress.mean()),
        }
        return TaskStep(
            inputs=self.look(),
            rewards=np.where(failed, 0, np.fmax(rewards, 0))[:, None].astype(np.float32),
            failed=failed,
            timed_out=timed_out & ~failed,
            figures=figures,
        )


@kernel
def _load(pack: _Pack) -> None:
    read_arrays(pack.state)
    load_pose(pack.worlds.bodies[0].body, pack.qpos, pack.qvel)
    place_links(pack.worlds.bodies[0].body)


@kernel
def _look(share: Share) -> None:
    for pack in share.packs:
        _load(pack)
        see_rise(
            pack.riser, pack.worlds.bodies[0].body, pack.worlds.surface, pack.condition[0].strength
        )
        standardise(pack.riser.tracker, pack.riser.observation)
        write_arrays(pack.seen)
        write_arrays(pack.state)


@kernel
def _tick(share: Share) -> None:
    for pack in share.packs:
        riser, body, step = pack.riser, pack.worlds.bodies[0].body, pack.worlds.step
        _load(pack)
        pack.worlds.bodies[0].pushes[0].force = Vector(0.0, 0.0, pack.condition[0].lift)
        write_offsets(riser.tracker, riser.actions, riser.reference)
        for _ in range(int(TICK / step.seconds + 0.5)):
            for index, joint in enumerate(body.joints):
                angle, own = joint.angle + joint.rate * step.lag, riser.reference[index]
                joint.target = angle + (own.angle + own.offset - angle) * pack.condition[0].strength
            step_worlds(pack.worlds)
        pack.condition[0].diverged = body.root[0].diverged
        save_pose(body, pack.qpos, pack.qvel)
        write_arrays(pack.state)
