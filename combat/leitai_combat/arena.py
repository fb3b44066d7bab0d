"""The simulated world of one bout."""

import hashlib
from collections.abc import Sequence

import mujoco
import numpy as np

from leitai_combat.body import ROOT_QPOS, Body
from leitai_combat.compiled import Floats, Ints, kernel
from leitai_combat.observation import Layout
from leitai_combat.scene import STEP, compose, find_seats
from leitai_combat.trace import Trace

_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
_MARK_RADIUS = 0.75


@kernel
def weaken(qpos: Floats, target: Floats, strength: float, ctrl: Floats) -> None:
    """Damage acts through the targets, which it draws back towards the present pose."""
    for joint in range(len(ctrl)):
        angle = qpos[ROOT_QPOS + joint]
        ctrl[joint] = angle + strength * (target[joint] - angle)


class Arena:
    """MuJoCo, compiled once from `mjcf` and stepped under each seat's joint targets."""

    def __init__(self, bodies: Sequence[Body], ring_size: float) -> None:
        self.mjcf: str = compose(bodies, ring_size).to_xml()
        self.model = mujoco.MjModel.from_xml_string(self.mjcf)
        self.data = mujoco.MjData(self.model)
        self.seats = find_seats(self.model, bodies)
        self.steps = 0
        self.digest = b""
        """A running hash of every pose so far."""
        self.trace: Trace | None = None
        self.qpos = [self.data.qpos[seat.qpos] for seat in self.seats]
        self.qvel = [self.data.qvel[seat.qvel] for seat in self.seats]
        self._ctrl = [self.data.ctrl[seat.ctrl] for seat in self.seats]
        self._parts = [self._find_parts(seat.index) for seat in self.seats]

    @property
    def time(self) -> float:
        return round(self.steps * STEP, 3)

    @property
    def diverged(self) -> bool:
        """Whether MuJoCo met a bad number or ran out of memory. It says so in no other way."""
        return bool(self.data.warning.number.any())

    def place(self) -> None:
        """Stand the fighters on their marks, facing the centre. Only the referee calls this."""
        for seat, qpos in zip(self.seats, self.qpos, strict=True):
            facing = 2 * np.pi * seat.index / len(self.seats)
            x, y = -_MARK_RADIUS * np.cos(facing), -_MARK_RADIUS * np.sin(facing)
            qpos[:] = seat.body.standing(x, y, facing)
        self.data.qvel = self.data.qacc_warmstart = 0
        self.refresh()
        if self.trace is not None and self.steps:
            self.trace.restarts.append(self.steps)

    def step(self, targets: Sequence[Floats], strengths: Sequence[float]) -> None:
        """Simulate 5 ms.

        Afterwards contacts, forces and positions in `data` all describe the step's start.
        """
        for seat, target in enumerate(targets):
            weaken(self.qpos[seat], target, strengths[seat], self._ctrl[seat])
        if self.trace is not None:
            self.trace.record(self.time, self.data)
        mujoco.mj_step(self.model, self.data)
        self.steps += 1
        self.digest = hashlib.sha256(self.digest + self.data.qpos.tobytes()).digest()

    def refresh(self) -> None:
        """Bring the parts' places and velocities up to the present state."""
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        mujoco.mj_comVel(self.model, self.data)

    def layout(self, seat: int) -> Layout:
        """A copy of where a fighter's named parts were at the last `refresh`."""
        (rows, geoms, bodies), data = self._parts[seat], self.data
        centre = data.subtree_com[bodies[0]].copy()
        places, frames = data.geom_xpos.take(geoms, 0), data.xmat.take(bodies, 0)
        return Layout(rows, places, frames, data.cvel.take(bodies, 0), centre)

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

    def restore(self, saved: tuple[int, bytes, bytes]) -> None:
        self.steps, self.digest, state = saved
        mujoco.mj_setState(self.model, self.data, np.frombuffer(state), _STATE)
        self.refresh()
