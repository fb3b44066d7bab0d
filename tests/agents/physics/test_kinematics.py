import mujoco
import numpy as np
from numpy.testing import assert_allclose

from leitai_agents.physics.kinematics import centre_of_mass, momentum
from leitai_agents.physics.model import Frames
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.tables import Cell, store


@kernel
def sum_up(body, out):
    store(out, store(out, 0, centre_of_mass(body)), momentum(body))


def test_capsules_are_where_mujoco_puts_their_geoms(twins, body):
    both = twins(body)
    both.load(*both.scatter(spread=1.0))
    state, geoms = both.states[0], both.states[0].model.geoms
    centres = (state.capsules["centre"] + state.root["position"]).transpose(2, 0, 1)
    assert_allclose(centres, both.theirs("geom_xpos")[:, geoms], atol=1e-5)

    capsules = both.model.geom_type[geoms] == mujoco.mjtGeom.mjGEOM_CAPSULE
    halves = both.theirs("geom_xmat")[:, geoms, 2::3] * both.model.geom_size[geoms, 1:2]
    ours = state.capsules["half"].transpose(2, 0, 1)
    assert_allclose(ours[:, capsules], halves[:, capsules], atol=1e-5)


def test_links_move_as_fast_as_in_mujoco(twins, body):
    both = twins(body)
    both.load(*both.scatter(spread=1.0))
    ours = both.states[0].links["velocity"][Frames(both.model).link_of[1:]].transpose(2, 0, 1)
    spin, linear = np.split(both.theirs("cvel")[:, 1:], 2, axis=2)
    to_root = both.theirs("qpos")[:, :3] - both.theirs("subtree_com")[:, 1]
    assert_allclose(ours[..., :3], spin, atol=1e-4)
    assert_allclose(ours[..., 3:], linear + np.cross(spin, to_root[:, None]), atol=1e-4)


def test_the_centre_of_mass_and_the_momentum_are_mujocos(twins, body):
    both, out = twins(body), Cell.table(9)
    both.load(*both.scatter())
    sum_up(both.states[0], out)
    centre, angular, linear = np.split(out["value"].T, 3, axis=1)
    for data in both.datas:
        mujoco.mj_subtreeVel(both.model, data)
    assert_allclose(centre + both.ours("qpos")[:, :3], both.theirs("subtree_com")[:, 1], atol=1e-5)
    assert_allclose(linear, body.mass * both.theirs("subtree_linvel")[:, 1], atol=2e-3)
    own = angular - np.cross(centre, linear)
    assert_allclose(own, both.theirs("subtree_angmom")[:, 1], atol=2e-3)
