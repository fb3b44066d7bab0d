"""The simulated world of one bout."""

import copy
import hashlib
import math
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import mujoco
import numpy as np

from leitai_combat.arrays import Floats, Ints
from leitai_combat.body.body import ROOT_QPOS, Body, solo_model
from leitai_combat.jit.kernels import kernel
from leitai_combat.records.trace import Trace
from leitai_combat.world.footing import stand_on
from leitai_combat.world.ground import Ground
from leitai_combat.world.heights import ground_height
from leitai_combat.world.observation import PartPoses
from leitai_combat.world.scene import RING, STEP, STEPS_PER_TICK, TICK, compose, find_seats

_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
_WILD_STATE = 1e4
"""A place, angle, speed or target that no sound body reaches."""
_WILD_ACCELERATION = 1e8
_FASTEST, _SPARE = 20.0, 1.1  # rad/s at which a damped servo still has its torque, and a margin


@lru_cache(maxsize=32)
def servo_slack(body: Body) -> Floats:
    """The radians by which each target may lead its joint. In the arms, that is just enough for
    the servo's full torque, so no overshoot makes up for lost strength."""
    model, slack = solo_model(body), np.full(len(body.joints), _WILD_STATE)
    arms = {int(joint) for hand in body.hands for joint in body.moving(hand)} - set(body.trunk)
    for servo in np.flatnonzero(model.actuator_forcelimited):
        if (joint := int(model.actuator_trnid[servo, 0]) - 1) in arms:
            damping = -model.actuator_biasprm[servo, 2] * _FASTEST
            torque = np.abs(model.actuator_forcerange[servo]).max() + damping
            slack[joint] = _SPARE * torque / model.actuator_gainprm[servo, 0]
    return slack


@kernel
def weaken(qpos: Floats, target: Floats, strength: float, slack: Floats, ctrl: Floats) -> None:
    """Damage and tiredness act through the targets, which they draw back towards the pose."""
    for joint in range(len(ctrl)):
        angle, lead = qpos[ROOT_QPOS + joint], target[joint] - qpos[ROOT_QPOS + joint]
        if slack[joint] < abs(lead) < _WILD_STATE:
            lead = math.copysign(slack[joint], lead)
        ctrl[joint] = angle + strength * lead


class Reaction(NamedTuple):
    """What blows are doing to a fighter's targets, joint by joint."""

    offset: Floats
    """Radians that are added."""
    hold: Floats
    """The share of each target that is then taken from `angles` instead."""
    angles: Floats


@kernel
def _react(
    qpos: Floats,
    target: Floats,
    strength: float,
    slack: Floats,
    ctrl: Floats,
    offset: Floats,
    hold: Floats,
    angles: Floats,
) -> None:
    for joint in range(len(ctrl)):
        own = target[joint] + offset[joint]
        ctrl[joint] = own + hold[joint] * (angles[joint] - own)
    weaken(qpos, ctrl, strength, slack, ctrl)


class Arena:
    """MuJoCo, compiled once from `mjcf` and stepped under each seat's joint targets."""

    def __init__(
        self,
        bodies: Sequence[Body],
        ring_size: float,
        ground: Ground = RING,
        teams: Sequence[int] | None = None,
    ) -> None:
        self.ground, self._half = ground, ring_size / 2
        self.teams = tuple(range(len(bodies)) if teams is None else teams)
        self.mjcf: str = compose(bodies, ring_size, ground, self.teams).to_xml()
        self.model = mujoco.MjModel.from_xml_string(self.mjcf)
        self.data = mujoco.MjData(self.model)
        self.seats = find_seats(self.model, bodies)
        self.reactions: dict[int, Reaction] = {}
        """By seat. The referee keeps them up to date."""
        self.steps = 0
        self.digest = b""
        """A running hash of every pose so far."""
        self.trace: Trace | None = None
        self.diverged: tuple[int, ...] | None = None
        """Once MuJoCo has met a bad number or run out of memory: the seats that are to blame,
        which may be none. The state means nothing then, until `place` is called."""
        self._warnings = self.data.warning.number
        self.qpos = [self.data.qpos[seat.qpos] for seat in self.seats]
        self.qvel = [self.data.qvel[seat.qvel] for seat in self.seats]
        self._ctrl = [self.data.ctrl[seat.ctrl] for seat in self.seats]
        self._slacks = [servo_slack(body) for body in bodies]
        self._feet = [seat.geoms([leg.foot for leg in seat.body.roles.legs]) for seat in self.seats]
        self._parts = [self._find_parts(seat.index) for seat in self.seats]

    @property
    def time(self) -> float:
        return round(self.steps * STEP, 3)

    def place(self, apart: float = 1.5, out: Collection[int] = ()) -> None:
        """Stand the fighters on marks `apart`, facing the centre, and lay those who are `out` in
        a corner. Only the referee calls this."""
        standing = [seat for seat in self.seats if seat.index not in out]
        radius = min(apart / 2 / np.sin(np.pi / len(standing)), self._half - 0.5)
        for mark, seat in enumerate(standing):
            facing = 2 * np.pi * mark / len(standing)
            x, y = -radius * np.cos(facing), -radius * np.sin(facing)
            self.qpos[seat.index][:] = stand_on(self.ground.terrain, seat.body, x, y, facing)
        for index in out:
            self.qpos[index][:] = self._lying(index)
        self.data.qvel = self.data.qacc_warmstart = 0
        self._warnings[:], self.diverged = 0, None
        self.refresh()
        if self.trace is not None and self.steps:
            self.trace.restarts.append(self.steps)

    def step(self, targets: Sequence[Floats], strengths: Sequence[float]) -> None:
        """Simulate 5 ms.

        Afterwards contacts, forces and positions in `data` all describe the step's start.
        """
        for seat, target in enumerate(targets):
            slack, ctrl = self._slacks[seat], self._ctrl[seat]
            if reaction := self.reactions.get(seat):
                _react(self.qpos[seat], target, strengths[seat], slack, ctrl, *reaction)
            else:
                weaken(self.qpos[seat], target, strengths[seat], slack, ctrl)
        if self.trace is not None:
            self.trace.record(self.time, self.data)
        before = self.data.qpos.copy(), self.data.qvel.copy()  # MuJoCo resets a bad state
        mujoco.mj_step(self.model, self.data)
        if np.count_nonzero(self._warnings) and self.diverged is None:
            self.diverged = self._find_culprits(*before, targets, strengths)
        self.steps += 1
        self.digest = hashlib.sha256(self.digest + self.data.qpos.tobytes()).digest()

    def refresh(self) -> None:
        """Bring the parts' places and velocities up to the present state."""
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        mujoco.mj_comVel(self.model, self.data)

    def layout(self, seat: int) -> PartPoses:
        """A copy of where a fighter's named parts were at the last `refresh`."""
        (rows, geoms, bodies), data = self._parts[seat], self.data
        centre = data.subtree_com[bodies[0]].copy()
        places, frames = data.geom_xpos.take(geoms, 0), data.xmat.take(bodies, 0)
        return PartPoses(
            rows=rows, places=places, frames=frames, twists=data.cvel.take(bodies, 0), centre=centre
        )

    def height_at(self, place: Sequence[float] | Floats) -> float:
        """Of the ground under a place in the world."""
        return ground_height(self.ground.terrain, place[0], place[1]) if self.ground.slabs else 0.0

    def footing(self, seat: int) -> float:
        """The mean height of the ground under a fighter's feet."""
        if not self.ground.slabs:
            return 0.0
        return sum(self.height_at(self.data.geom_xpos[foot]) for foot in self._feet[seat]) / 2

    def _find_culprits(
        self, qpos: Floats, qvel: Floats, targets: Sequence[Floats], strengths: Sequence[float]
    ) -> tuple[int, ...]:
        """The one body that went wild by itself, or those that were sound and had wild targets.

        Contacts and the solver spread a bad number, so where several went wild, none is blamed.
        """

        def wild(values: Sequence[Floats], limit: float) -> tuple[int, ...]:
            return tuple(at for at, own in enumerate(values) if not (np.abs(own) < limit).all())

        seats = wild([np.r_[qpos[seat.qpos], qvel[seat.qvel]] for seat in self.seats], _WILD_STATE)
        if not seats:
            if driven := wild(targets, _WILD_STATE):
                return driven
            apart, data = copy.copy(self.model), mujoco.MjData(self.model)
            apart.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
            data.qpos, data.qvel = qpos, qvel
            for seat, target, strength in zip(self.seats, targets, strengths, strict=True):
                slack = self._slacks[seat.index]
                weaken(data.qpos[seat.qpos], target, strength, slack, data.ctrl[seat.ctrl])
            mujoco.mj_forward(apart, data)
            seats = wild([data.qacc[seat.qvel] for seat in self.seats], _WILD_ACCELERATION)
        return seats if len(seats) == 1 else ()

    def _lying(self, seat: int) -> Floats:
        """On its back along its own side of the ring, or on the floor beside a platform."""
        body, side = self.seats[seat].body, np.pi / 2 * (seat + 2)
        outward = self._half + (0.8 if self.ground.name == "platform" else -0.35)
        ahead, left = (
            np.array([np.cos(side), np.sin(side)]),
            np.array([-np.sin(side), np.cos(side)]),
        )
        hips = outward * ahead + max(self._half - 1.3, 0) * left
        under = max(self.height_at(hips + along * left) for along in np.linspace(-1.2, 1.2, 13))
        turn = np.empty(4)
        mujoco.mju_euler2Quat(turn, np.array([0, -np.pi / 2, side - np.pi / 2]), "XYZ")
        return np.concatenate([hips, [under + 0.2], turn, np.clip(0, *body.limits.T)])

    def _find_parts(self, seat: int) -> tuple[dict[str, int], Ints, Ints]:
        """The root's geoms come first."""
        prefix = f"{seat}/"
        named = (self.model.geom(geom).name for geom in range(self.model.ngeom))
        names = [name.removeprefix(prefix) for name in named if name.startswith(prefix)]
        geoms = self.seats[seat].geoms(names)
        return {name: row for row, name in enumerate(names)}, geoms, self.model.geom_bodyid[geoms]

    def save(self) -> tuple[int, bytes, bytes]:
        """The state, with the solver's warm start: without it a restored bout drifts."""
        state = np.empty(mujoco.mj_stateSize(self.model, _STATE))
        mujoco.mj_getState(self.model, self.data, state, _STATE)
        return self.steps, self.digest, state.tobytes()

    def resume(self, time: float, qpos: Floats, qvel: Floats) -> None:
        """Take up a state from outside, or raise ValueError."""
        if (len(qpos), len(qvel)) != (self.model.nq, self.model.nv):
            raise ValueError("its state does not fit the bodies")
        if not (0 <= time <= 1e6 and (np.abs(np.r_[qpos, qvel]) < 1e4).all()):
            raise ValueError("it holds a number that is out of range")
        self.steps, self.data.qpos, self.data.qvel = STEPS_PER_TICK * round(time / TICK), qpos, qvel
        self.refresh()

    def restore(self, saved: tuple[int, bytes, bytes]) -> None:
        self.steps, self.digest, state = saved
        mujoco.mj_setState(self.model, self.data, np.frombuffer(state), _STATE)
        self.refresh()
