import mujoco
import numpy as np
import pytest

from leitai_combat.body.body import ROOT_QPOS, kicking, solo_model
from leitai_combat.body.loading import boxer
from leitai_combat.world.arena import Arena
from leitai_combat.world.heights import Terrain, ground_height


def test_the_boxer_has_human_mass_and_limited_torques():
    model = solo_model(boxer())
    assert 70 < boxer().mass < 80
    assert model.actuator_forcelimited.all()
    assert model.actuator_forcerange.max() <= 220


def test_nothing_holds_a_fighter_up_but_its_joints():
    model = Arena([boxer(), boxer()], 4.8).model
    driven = model.jnt_type[model.actuator_trnid[:, 0]]
    assert (driven == mujoco.mjtJoint.mjJNT_HINGE).all()
    assert model.neq == model.nmocap == 0
    assert not model.body_gravcomp.any()


def test_the_stance_has_both_soles_on_the_floor_and_touches_nothing_else():
    arena = Arena([boxer(), boxer()], 4.8)
    arena.place()
    for _ in range(4):
        arena.step([boxer().guard] * 2, [1, 1])
    touching = {arena.model.geom(geom).name for geom in arena.data.contact.geom.ravel()}
    assert touching == {"floor", "0/left_foot", "0/right_foot", "1/left_foot", "1/right_foot"}


def test_an_arm_does_not_pass_through_the_trunk():
    body = boxer()
    arena = Arena([body, body], 4.8)
    arena.place()
    target = body.guard
    target[body.indices(["left_shoulder_flex", "left_shoulder_out", "left_shoulder_twist"])] = (
        0,
        -0.6,
        1.7,
    )
    for _ in range(100):
        arena.step([target, body.guard], [1, 1])
    hand, chest = arena.seats[0].geoms(["left_hand", "thorax"])
    assert mujoco.mj_geomDistance(arena.model, arena.data, hand, chest, 1, None) > -0.01
    assert np.abs(arena.qpos[0][ROOT_QPOS:] - target).max() > 0.3


def test_kicking_adds_feet_and_shins_to_the_same_joints():
    kicker = kicking(boxer())
    assert kicker.roles.strikers == ("left_hand", "right_hand", "left_foot", "right_foot")
    assert "left_shin" in kicker.roles.blockers
    assert (kicker.hands, kicker.joints) == (boxer().hands, boxer().joints)


@pytest.mark.parametrize(("x", "y", "height"), [(-0.5, -0.5, 1), (0.5, -0.5, 3), (9, 9, 4)])
def test_ground_height_is_that_of_the_nearest_cell(x, y, height):
    assert ground_height(Terrain(np.array([[1.0, 2.0], [3.0, 4.0]]), 1.0), x, y) == height
