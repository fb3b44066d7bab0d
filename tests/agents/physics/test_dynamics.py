import numpy as np
from numpy.testing import assert_allclose

from leitai_agents.physics.dynamics import GRAVITY
from leitai_combat.world.scene import STEP


def test_a_step_in_the_air_is_mujocos(twins, body):
    both = twins(body, collide=False)
    qpos, qvel, ctrl = both.scatter(speed=4.0)
    both.load(qpos, qvel, ctrl).run()
    assert np.abs(both.theirs("qvel") - qvel).max() > 1
    assert both.error("qvel").max() < 1e-3
    assert both.error("qpos").max() < 2e-5


def test_a_tumble_through_the_air_stays_with_mujocos(twins, body):
    both = twins(body, collide=False)
    both.load(*both.scatter()).run(0.3)
    assert np.median(both.error("qpos")) < 1e-3


def test_a_rigid_body_falls_freely_and_tumbles_about_its_centre(twins, block):
    both = twins(block(pos=".1 .2 0"))
    qpos, qvel, _ = both.scatter()
    qvel[0] = 0
    both.load(qpos, qvel).run(0.5)
    assert_allclose(both.ours("qvel")[0], [0, 0, -GRAVITY * 0.5, 0, 0, 0], atol=1e-3)
    assert both.error("qpos").max() < 0.01  # MuJoCo spins a lone body by another rule


def test_only_the_worlds_that_diverge_are_flagged_and_they_stay_so_until_loaded(twins):
    both = twins("boxer")
    qpos, qvel, ctrl = both.scatter()
    wild, wilder = qvel.copy(), qpos.copy()
    wild[1, 9], wild[4, 0], wild[7, 3], wilder[9, 12] = np.nan, np.inf, 1e5, np.nan
    wilder[11, 0] = np.nan
    both.load(qpos, qvel, ctrl).worlds.load(0, wilder, wild)
    flags = both.states[0].root["diverged"][0]
    both.run(STEP)
    assert np.flatnonzero(flags).tolist() == [1, 4, 7, 9, 11]
    both.states[0].root["spin"] = both.states[0].joints["rate"] = 0
    both.run(0.1)
    assert np.flatnonzero(flags).tolist() == [1, 4, 7, 9, 11]
    assert not both.load(qpos, qvel, ctrl).run(0.1).states[0].root["diverged"].any()
