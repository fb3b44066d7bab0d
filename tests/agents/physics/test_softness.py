import mujoco
import pytest
from numpy.testing import assert_allclose

from leitai_agents.physics.softness import softness_of
from leitai_combat.world.scene import STEP


@pytest.mark.parametrize("solref", [".02 1", ".05 .5", ".001 1", ".007 .5", ".001 2"])
@pytest.mark.parametrize("solimp", [".9 .95 .001", ".2 .8 .03"])
def test_a_deep_constraint_has_mujocos_spring_even_if_too_stiff_for_the_step(solref, solimp):
    model = mujoco.MjModel.from_xml_string(
        f"""<mujoco><option timestep="{STEP}" integrator="discrete"/><worldbody><body>
        <joint range="-1 1" solreflimit="{solref}" solimplimit="{solimp}"/><geom size=".1"/>
        </body></worldbody></mujoco>"""
    )
    data = mujoco.MjData(model)
    data.qpos = 0.5
    mujoco.mj_forward(model, data)
    _, stiffness, damping, _, deep, _ = softness_of(model.jnt_solref[0], model.jnt_solimp[0], 1.0)
    assert_allclose([stiffness, damping, deep], data.efc_KBIP[0, :3])
