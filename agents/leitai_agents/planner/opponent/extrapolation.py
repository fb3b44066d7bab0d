"""The forecast that needs no knowledge of moves: the opponent coasts to a stop."""

import mujoco
import numpy as np

from leitai_agents.planner.opponent.forecast import Forecast
from leitai_agents.planner.rollouts import Paths, find_parts, part_names
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS, Body
from leitai_combat.world.observation import Fighter
from leitai_combat.world.scene import TICK, compile_coarse, compose, find_seats

_LEAD = 0.1  # seconds' worth of its present velocity that it has left


class Extrapolator:
    """Kinematics alone, so it costs no rollout and suits a body that has no footwork."""

    rollouts = 0

    def __init__(self, body: Body, steps: int) -> None:
        self._body = body
        self._model = model = compile_coarse(compose([body], None), TICK)
        self._data, (seat,) = mujoco.MjData(model), find_seats(model, [body])
        self.parts, self._geoms = find_parts(seat), seat.geoms(part_names(body))
        self._feet = seat.geoms([leg.foot for leg in body.roles.legs])
        self._leads = -_LEAD * np.expm1(-np.arange(steps + 1) * TICK / _LEAD)

    def read(self, other: Fighter, place: Floats, marks: Floats) -> Forecast:
        model, data, frames = self._model, self._data, []
        for lead in self._leads:
            data.qpos = other.qpos
            mujoco.mj_integratePos(model, data.qpos, other.qvel, lead)
            data.qpos[ROOT_QPOS:] = data.qpos[ROOT_QPOS:].clip(*self._body.limits.T)
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            support = np.vstack([data.subtree_com[1], data.geom_xpos[self._feet]])
            parts = (data.geom_xpos[self._geoms], data.geom_xmat[self._geoms, 2::3])
            frames.append((*parts, support, data.qpos.copy(), data.qpos[ROOT_QPOS:].copy()))
        arrays = (np.array([column]) for column in zip(*frames, strict=True))
        return Forecast(np.ones(1), Paths._make([*arrays, np.ones(1, np.bool_)]))
