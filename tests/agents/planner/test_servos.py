from copy import copy

import mujoco
import numpy as np
import pytest

from leitai_agents.control.step import COARSE_LAG
from leitai_agents.planner.servos import ease, leashes, restrain
from leitai_combat.body.body import ROOT_QPOS, solo_model
from leitai_combat.body.loading import boxer
from leitai_combat.world.scene import STEP, TICK

BODY = boxer()


def swing(step, joint, radians, eased=False):
    """The joint's angle at each tick, as its target runs `radians` away in 0.08 s, in free fall."""
    model = copy(solo_model(BODY))
    model.opt.timestep, model.opt.integrator = step, mujoco.mjtIntegrator.mjINT_DISCRETE
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    if eased:
        ease(model, BODY.upper)
    data, (index,), angles = mujoco.MjData(model), BODY.indices([joint]), []
    data.qpos = BODY.standing()
    for count in range(1, round(0.24 / step) + 1):
        due = count * step - COARSE_LAG * (step - STEP)
        data.ctrl = BODY.guard
        data.ctrl[index] += radians * min(due / 0.08, 1)
        if eased:
            restrain(leashes(BODY), data.qpos, data.qvel, data.ctrl)
        mujoco.mj_step(model, data)
        angles.append(data.qpos[ROOT_QPOS + index])
    every = round(TICK / step)
    return np.array(angles[every - 1 :: every])


@pytest.mark.parametrize(("joint", "radians"), [("left_elbow", -2.0), ("right_shoulder_flex", 1.5)])
def test_a_servo_at_its_limit_moves_in_coarse_steps_as_in_fine_ones(joint, radians):
    fine = swing(STEP, joint, radians)
    eased, plain = (abs(swing(TICK, joint, radians, one) - fine).max() for one in (True, False))
    assert eased < 0.08 * abs(radians)
    assert eased < plain


def test_a_target_within_reach_and_any_leg_is_left_alone():
    ctrl = BODY.guard + 0.05
    ctrl[BODY.legs] += 3.0
    before = ctrl.copy()
    restrain(leashes(BODY), BODY.standing(), np.zeros(6 + len(ctrl)), ctrl)
    assert (ctrl == before).all()
