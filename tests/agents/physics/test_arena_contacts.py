import numpy as np
import pytest
from numpy.testing import assert_allclose

from leitai_agents.physics.dynamics import GRAVITY
from leitai_combat.body.loading import load_body
from leitai_combat.world.footing import stand_on
from leitai_combat.world.ground import PLATFORM_HEIGHT, Ground, Slab, make_ground

PLACE = slice(0, 3)
LANES = np.linspace(0, 1, 16)
STAIR = Ground("steps", (Slab(-2, 0, -2, 2, 0.05, 0.05), Slab(0, 2, -2, 2, 0.15, 0.15)))


def poses(x=0.0, y=0.0, z=0.025, yaw=0.0, pitch=0.0):
    """Of a block in each lane."""
    x, y, z, yaw, pitch, _ = np.broadcast_arrays(x, y, z, yaw / 2, pitch / 2, LANES)
    turn = [np.cos(yaw) * np.cos(pitch), -np.sin(yaw) * np.sin(pitch)]
    return np.transpose([x, y, z, *turn, np.cos(yaw) * np.sin(pitch), np.sin(yaw) * np.cos(pitch)])


def sliding(speed, heading=0.0):
    speed, heading, _ = np.broadcast_arrays(speed, heading, LANES)
    return np.c_[speed * np.cos(heading), speed * np.sin(heading), np.zeros((16, 4))]


@pytest.mark.parametrize(
    "geom",
    [
        {},
        {"margin": 0.005},
        {"solref": ".001 .5"},
        {"solref": ".05 2", "solimp": ".3 .8 .02"},
        {"type": "sphere", "size": 0.08, "margin": 0.004},
        {"type": "capsule", "size": ".05 .2", "euler": "0 90 0"},
        {"type": "cylinder", "size": ".15 .04"},
        {"type": "ellipsoid", "size": ".15 .1 .05"},
    ],
    ids=str,
)
def test_a_dropped_shape_comes_to_rest_at_mujocos_height_and_is_borne(twins, block, geom):
    both = twins(block(**geom)).load(poses(z=0.1 + 0.2 * LANES, yaw=6 * LANES)).run(1.0)
    assert both.error("qpos", [2]).max() < 5e-4
    forces = both.worlds.bodies[0]
    borne = forces.contacts["force"][forces.touching].sum(axis=0)
    assert_allclose(borne[2], 5 * GRAVITY, rtol=0.01)


@pytest.mark.parametrize("friction", [0.3, 1.0, 1.6])
def test_a_sliding_block_stops_where_it_does_in_mujoco(twins, block, friction):
    both = twins(block(size=".2 .2 .025", friction=friction))
    both.load(poses(), sliding(2.0, 6 * LANES)).run(0.6)
    assert np.linalg.norm(both.theirs("qpos")[:, :2], axis=1).min() > 0.1
    assert both.error("qpos", PLACE).max() < 0.01
    assert np.abs(both.ours("qvel")).max() < 0.01


def test_a_pushed_block_sticks_until_the_push_exceeds_friction(twins, block):
    both, weights = (
        twins(block(), pushed=[0]).load(poses()),
        np.r_[LANES[:8], 0.5 + 1.5 * LANES[8:]],
    )
    both.worlds.bodies[0].pushes["force"][0, 0] = newtons = 5 * GRAVITY * weights
    for data, push in zip(both.datas, newtons, strict=True):
        data.xfrc_applied[1, 0] = push
    moved = both.run(0.3).ours("qpos")[:, 0]
    assert moved[:8].max() < 0.002
    assert moved[8:].min() > 0.1
    assert_allclose(moved, both.theirs("qpos")[:, 0], rtol=0.05, atol=1e-4)


def test_a_ball_rolls_and_a_block_holds_on_a_slope(twins, block):
    ramp, rise = Ground("slope", (Slab(-2, 2, -2, 2, 0.05, 1.05),)), np.arctan(0.25)
    start = {"x": LANES - 0.5, "pitch": -rise}
    ball = twins(block(type="sphere", size=0.1), ground=ramp)
    ball.load(poses(z=0.53 + 0.25 * LANES, **start)).run(0.6)
    assert (ball.ours("qvel")[:, 0] < -0.8).all()
    assert ball.error("qpos", PLACE).max() < 0.005
    box = twins(block(), ground=ramp).load(poses(z=0.452 + 0.25 * LANES, **start)).run(0.6)
    assert np.abs(box.ours("qvel")).max() < 0.01
    assert box.error("qpos").max() < 0.002


def test_a_foot_across_an_edge_rests_on_it_or_tips_off_as_in_mujoco(twins, block):
    middles = np.r_[np.linspace(0.02, 0.1, 8), np.linspace(-0.08, -0.03, 8)]
    both = twins(block(), ground=STAIR).load(poses(x=middles, z=0.175, yaw=0.3 * LANES)).run(0.15)
    assert_allclose(both.ours("qpos")[:8, 2], 0.175, atol=0.002)
    assert (both.ours("qpos")[8:, 2] < 0.165).all()
    assert both.error("qpos", PLACE).max() < 0.01


def test_a_toe_is_stopped_by_a_riser(twins, block):
    both = twins(block(), ground=STAIR)
    both.load(poses(x=-0.16, z=0.075), sliding(1 + 2 * LANES)).run(0.4)
    assert both.ours("qpos")[:, 0].max() < -0.12
    assert both.error("qpos", PLACE).max() < 0.01


def test_a_block_slides_off_each_side_of_the_platform_which_has_no_ropes(twins, block):
    both = twins(block(), ground=make_ground("platform", 0, 3.0), ring_size=3.0)
    heading, speed = np.pi / 2 * np.arange(16), np.repeat([0.5, 1.0, 2.5, 3.0], 4)
    start = poses(1.35 * np.cos(heading), 1.35 * np.sin(heading), PLATFORM_HEIGHT + 0.025, heading)
    both.load(start, sliding(speed, heading)).run(1.2)
    assert both.error("qpos", PLACE)[speed < 2].max() < 0.005
    for qpos in (both.ours("qpos"), both.theirs("qpos")):
        assert ((qpos[:, 2] < 0.2) == (speed > 2)).all()


def test_the_ropes_throw_a_ball_back_as_in_mujoco(twins, block):
    both, heading = twins(block(type="sphere", size=0.1), ring_size=3.0), np.pi / 8 * np.arange(16)
    start = poses(1.3 * np.cos(heading), 1.3 * np.sin(heading), z=5.0)
    both.load(start, sliding(3.0, heading)).run(0.6)
    assert np.abs(both.ours("qpos")[:, :2]).max() < 1.5
    assert both.error("qpos", PLACE).max() < 1e-3


def test_the_ropes_hold_a_fighter_by_its_trunk_and_head(twins):
    boxer = load_body("boxer")
    both = twins(boxer, ring_size=3.0)
    qpos = [boxer.standing(1.2, 0, facing) for facing in 6 * LANES]
    both.load(qpos, 2.5 * np.eye(both.model.nv)[0], boxer.guard).run(0.3)
    assert both.ours("qpos")[:, 0].max() < 1.6
    assert np.median(both.error("qpos", PLACE)) < 0.005


@pytest.mark.parametrize("arena", ["ring", "slope", "steps", "rough"])
@pytest.mark.parametrize("name", ["boxer", "giant", "stick"])
def test_a_fighter_sways_on_its_feet_as_in_mujoco(twins, name, arena):
    both = twins(name, ground=(ground := make_ground(arena, 1, 4.8)))
    body, places = both.seats[0].body, both.random.uniform(-2, 2, (4, 3))
    qpos = np.tile([stand_on(ground.terrain, body, *place) for place in places], (4, 1))
    both.load(qpos, ctrl=qpos[:, 7:] + both.random.normal(0, 0.15, qpos[:, 7:].shape)).run(0.2)
    assert np.median(both.error("qpos", PLACE)) < 0.003


@pytest.mark.parametrize("name", ["rounded 0", "rounded 1", "random 0", "random 1", "boxer"])
def test_a_body_that_is_thrown_down_lands_as_in_mujoco(twins, name):
    both = twins(name, collide=False)
    qpos, qvel, ctrl = both.scatter(speed=0.5)
    both.load(qpos)
    geoms = both.states[0].model.geoms
    lowest = both.theirs("geom_xpos")[:, geoms, 2] - both.model.geom_rbound[geoms]
    qpos[:, 2] -= lowest.min(axis=1)
    both.load(qpos, qvel, ctrl).run(0.3)
    assert (both.theirs("ncon") > 0).mean() > 0.5
    assert np.median(both.error("qpos", PLACE)) < 0.01
