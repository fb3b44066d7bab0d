import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

from leitai_agents.physics.dynamics import GRAVITY
from leitai_combat.body.loading import load_body
from leitai_combat.world.scene import STEP

LANES = np.linspace(0, 1, 16)
ROUNDED = [f"rounded {seed}" for seed in range(6)]


def impulse_between(both, seconds):
    """Run two bodies, and return the sums of the impulses between them: ours and MuJoCo's."""
    theirs, force = np.zeros(16), np.zeros(6)
    roots = both.model.body_rootid[both.model.geom_bodyid]
    for _ in range(round(seconds / STEP)):
        for lane, data in enumerate(both.run().datas):
            for contact, (one, other) in enumerate(roots[data.contact.geom]):
                if one and other and one != other:
                    mujoco.mj_contactForce(both.model, data, contact, force)
                    theirs[lane] += force[0] * STEP
    return both.worlds.colliders[1].contacts["impulse"].sum(axis=0), theirs


def total_momentum(both, qpos, qvel):
    """Linear, in each world."""
    data, total = mujoco.MjData(both.model), []
    for data.qpos, data.qvel in zip(qpos, qvel, strict=True):
        mujoco.mj_forward(both.model, data)
        mujoco.mj_subtreeVel(both.model, data)
        total.append(data.subtree_linvel[0] * both.model.body_subtreemass[0])
    return np.array(total)


@pytest.fixture
def clash(twins):
    """A boxer who flies into a giant, high above the floor."""
    boxer, giant = load_body("boxer"), load_body("giant")
    both = twins(boxer, giant)
    qpos = np.array(
        [np.r_[boxer.standing(-0.6, y), giant.standing(0.6, 0, np.pi)] for y in LANES * 0.4 - 0.2]
    )
    qpos[:, [seat.qpos.start + 2 for seat in both.seats]] += 5
    qvel = np.outer(2 + LANES, np.eye(both.model.nv)[0])
    return both.load(qpos, qvel, np.r_[boxer.guard, giant.guard])


@pytest.mark.parametrize("name", ROUNDED)
def test_the_parts_of_a_body_that_touch_are_those_that_touch_in_mujoco(twins, name):
    both = twins(name)
    both.load(*both.scatter(spread=1.0)).run()
    collider, geoms = both.worlds.colliders[0], both.states[0].model.geoms
    pairs = np.c_[geoms[collider.pairs["one"]], geoms[collider.pairs["other"]]]
    touching = (collider.contacts["mass"] > 0) & collider.pairs["touching"][:, None]
    assert touching.any()
    for lane, data in enumerate(both.datas):
        assert {*map(frozenset, pairs[touching[:, lane]])} == {*map(frozenset, data.contact.geom)}


@pytest.mark.parametrize("name", ["boxer", "giant", "stick"])
def test_a_fighter_that_folds_its_arms_is_stopped_by_its_own_body(twins, name):
    both, ghost = twins(name), twins(name, collide=False)
    body = both.seats[0].body
    targets = np.tile(body.guard, (16, 1))
    for joint in np.setdiff1d(body.upper, body.trunk):
        targets[:, joint] = both.random.uniform(*body.limits[joint], 16)
    for one in (both, ghost):
        one.load(body.standing() + 5 * np.eye(both.model.nq)[2], ctrl=targets).run(0.25)
    changed = np.abs(both.theirs("qpos") - ghost.theirs("qpos")).max(axis=1)
    touched = changed > 0.05
    assert touched.sum() >= 2
    assert np.median((both.error("qpos") / np.maximum(changed, 0.05))[touched]) < 0.15


@pytest.mark.parametrize("margin", [0, 0.005])
def test_unequal_capsules_collide_with_mujocos_impulse(twins, block, margin):
    light = block(type="sphere", size=0.07, mass=2, condim=1, margin=margin)
    heavy = block(type="capsule", size=".1 .3", mass=20, condim=1, solref=".005 1", margin=margin)
    both = twins(light, heavy)
    qpos = [[-0.25, 0.1 * at, 5 + 0.35 * at, 1, 0, 0, 0, 0, 0, 5, 1, 0, 0, 0] for at in LANES]
    ours, theirs = impulse_between(both.load(qpos, 4 * np.eye(12)[0]), 0.1)
    assert theirs.min() > 3
    assert_allclose(ours, theirs, rtol=0.01)
    assert both.error("qpos").max() < 1e-3


def test_unequal_fighters_collide_with_mujocos_impulse(clash):
    ours, theirs = impulse_between(clash, 0.3)
    assert theirs.min() > 20
    assert np.median(np.abs(ours / theirs - 1)) < 0.05
    assert np.median(clash.error("qpos", slice(0, 3))) < 0.005


def test_a_collision_conserves_momentum(clash):
    before = total_momentum(clash, clash.ours("qpos"), clash.ours("qvel"))
    clash.run(0.3)
    after = total_momentum(clash, clash.ours("qpos"), clash.ours("qvel"))
    after[:, 2] += 0.3 * GRAVITY * clash.model.body_subtreemass[0]
    assert clash.ours("qvel")[:, clash.seats[1].qvel.start].min() > 0.1
    assert np.abs(after - before).max() < 0.01 * np.abs(before).max()
