import copy

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from leitai_agents.physics.fighters import body_model
from leitai_agents.physics.forces import new_forces
from leitai_agents.physics.surface import make_surface
from leitai_agents.physics.worlds import make_worlds, step_worlds
from leitai_combat.body.loading import load_body
from leitai_combat.world.ground import make_ground
from leitai_combat.world.heights import ground_height

ARENAS = ("ring", "slope", "steps", "rough")
GROUNDS = [make_ground(name, 1, 3.0) for name in ARENAS]
BODIES = (load_body("boxer"), load_body("giant"))


def new_worlds(seconds, grounds=GROUNDS):
    forces = [new_forces(body_model(body)) for body in BODIES]
    return make_worlds(forces, make_surface(grounds, 3.0), seconds)


def brawls(seed):
    """For 16 worlds: a site, and the states and targets of two who collide by the ropes."""
    random, starts = np.random.default_rng(seed), []
    sites = np.arange(16) % len(GROUNDS)
    for body, side in zip(BODIES, (-1, 1), strict=True):
        places = np.array([0.55 * side, 1.0]) + random.uniform(-0.1, 0.1, (16, 2))
        qpos = np.array([body.standing(*place, np.pi * (side > 0)) for place in places])
        under = zip(sites, places, strict=True)
        qpos[:, 2] += [0.1 + ground_height(GROUNDS[site].terrain, *at) for site, at in under]
        qvel = random.normal(0, 0.5, (16, qpos.shape[1] - 1))
        qvel[:, :2] += (-2 * side, 1)
        starts += [qpos, qvel, random.uniform(*body.limits.T, qpos[:, 7:].shape)]
    return [sites, *starts]


def load(worlds, start):
    for index, forces in enumerate(worlds.bodies):
        qpos, qvel, targets = start[1 + 3 * index : 4 + 3 * index]
        worlds.load(index, qpos, qvel)
        forces.body.root["site"], forces.body.joints["target"] = start[0], targets.T
    return worlds


def outcome(worlds, seconds=0.8):
    """A row for each world."""
    for _ in range(round(seconds / worlds.step.seconds)):
        step_worlds(worlds)
    states = [np.c_[forces.body.qpos, forces.body.qvel] for forces in worlds.bodies]
    return np.hstack([*states, *(one.contacts["impulse"].T for one in worlds.colliders)])


@pytest.mark.parametrize("seconds", [0.005, 0.02])
@pytest.mark.parametrize("neighbours", ["alike", "others", "far", np.nan, np.inf, 1e30])
def test_a_worlds_result_is_the_same_to_the_bit_in_any_lane_and_company(seconds, neighbours):
    start = brawls(0)
    usual = outcome(load(new_worlds(seconds), start))
    assert np.isfinite(usual).all()
    for world in range(0, 16, 3):
        mixed, lane = brawls(1), 15 - world
        for own, rows in zip(start, mixed, strict=True):
            if neighbours == "alike":
                rows[:] = own[world]
            elif type(neighbours) is float and rows.ndim > 1:
                rows[:] = neighbours
        if neighbours == "far":
            mixed[1][:, :3], mixed[4][:, :3] = (0, 0, 50), (0, 0, 90)
        for own, rows in zip(start, mixed, strict=True):
            rows[lane] = own[world]
        assert_array_equal(outcome(load(new_worlds(seconds), mixed))[lane], usual[world])


def test_a_load_leaves_nothing_of_what_went_before():
    used, wild = new_worlds(0.01), brawls(1)
    wild[2][::2] = np.nan
    outcome(load(used, wild), 0.3)
    assert_array_equal(outcome(load(used, brawls(0))), outcome(load(new_worlds(0.01), brawls(0))))


def test_a_copy_goes_on_like_the_original_and_apart_from_it():
    worlds = load(new_worlds(0.01), brawls(0))
    outcome(worlds, 0.2)
    twin = copy.deepcopy(worlds)
    assert_array_equal(outcome(twin), outcome(worlds))


@pytest.mark.parametrize(("seconds", "most"), [(0.005, 0), (0.01, 0), (0.02, 3)])
def test_of_320_brawls_hardly_any_diverges_and_none_sinks_into_the_ground(seconds, most):
    worlds, count = new_worlds(seconds), 0
    for seed in range(20):
        outcome(load(worlds, brawls(seed)), 2.0)
        roots = np.concatenate([forces.body.root for forces in worlds.bodies])
        diverged = roots["diverged"].any(axis=0)
        assert roots["position"][:, 2, ~diverged].min() > 0
        count += diverged.sum()
    assert count <= most
