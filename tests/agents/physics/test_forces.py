import numpy as np
import pytest

from leitai_agents.physics.fighters import capsules_of
from leitai_combat.body.loading import load_body


@pytest.mark.parametrize("name", ["boxer", "giant"])
def test_pushes_act_like_mujocos_applied_forces(twins, name):
    body = load_body(name)
    parts = [body.roles.chest, body.hands[0]]
    both = twins(body, collide=False, pushed=capsules_of(body, parts))
    both.load(*both.scatter())
    newtons = both.random.normal(0, 150, (2, 3, 16))
    both.worlds.bodies[0].pushes["force"] = newtons
    links = both.model.geom_bodyid[both.seats[0].geoms(parts)]
    for lane, data in enumerate(both.datas):
        data.xfrc_applied[links, :3] = newtons[..., lane]
    assert both.run().error("qvel").max() < 1e-3


@pytest.mark.parametrize("seconds", [0.01, 0.02])
def test_a_coarse_step_falls_as_far_as_the_fine_ones_that_it_stands_for(twins, block, seconds):
    both = twins(block(), seconds=seconds)
    assert both.load([0, 0, 5, 1, 0, 0, 0], np.eye(6)[0]).run(0.4).error("qpos").max() < 1e-4


@pytest.mark.parametrize(("seconds", "radians"), [(0.01, 0.03), (0.02, 0.1)])
def test_coarse_steps_swing_a_body_much_as_fine_ones_do(twins, body, seconds, radians):
    both = twins(body, seconds=seconds, collide=False)
    both.load(*both.scatter()).run(0.2)
    assert np.median(both.error("qpos")) < radians
