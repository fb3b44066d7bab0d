import math

import mujoco
import numpy as np
import pytest

from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.world.footing import stand_on
from leitai_combat.world.ground import (
    ARENAS,
    CELL,
    MAX_SLOPE,
    MAX_STEP,
    PLATFORM_HEIGHT,
    make_ground,
)
from leitai_combat.world.heights import ground_height
from leitai_combat.world.scene import compose

SIZE = 4.8


def scene(ground, bodies=()):
    spec = compose(bodies, None)
    ground.add_to(spec)
    model = spec.compile()
    return model, mujoco.MjData(model)


@pytest.mark.parametrize("name", ARENAS)
def test_the_sensed_heights_are_those_of_the_boxes(name):
    ground = make_ground(name, 3, SIZE)
    model, data = scene(ground)
    mujoco.mj_forward(model, data)
    for x, y in np.random.default_rng(0).uniform(-2.9, 2.9, (300, 2)):
        drop = mujoco.mj_ray(model, data, [x, y, 2], [0, 0, -1], None, 1, -1, None)
        assert ground_height(ground.terrain, x, y) == pytest.approx(2 - drop, abs=0.004)
    assert all(model.geom(index).name.startswith("floor") for index in range(model.ngeom))


def test_steps_and_slopes_come_near_their_limits_and_keep_within_them():
    for name, limit in (("steps", MAX_STEP), ("slope", CELL * math.tan(MAX_SLOPE))):
        grids = [make_ground(name, seed, SIZE).terrain.heights[1:-1, 1:-1] for seed in range(30)]
        assert 0.95 * limit < np.abs(np.diff(grids, axis=1)).max() <= limit
        assert np.min(grids) > 0


def test_the_platform_ends_at_the_size_of_the_ring():
    terrain = make_ground("platform", 0, SIZE).terrain
    assert ground_height(terrain, 2.39, -2.39) == PLATFORM_HEIGHT
    assert ground_height(terrain, 2.41, 0) == ground_height(terrain, 0, -50) == 0


def test_a_seed_names_one_ground():
    assert len({make_ground("rough", seed, SIZE) for seed in (1, 1, 2)}) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("stairs", 0, SIZE), "choose from: ring"),
        (("steps", -1, SIZE), "seed"),
        (("steps", 0, math.nan), "size"),
    ],
)
def test_bad_arenas_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        make_ground(*arguments)


@pytest.mark.parametrize("name", ARENAS)
def test_a_fighter_is_stood_with_both_soles_on_the_ground(name):
    for seed in range(12):
        ground, bearing = make_ground(name, seed, SIZE), seed * 0.9
        model, data = scene(ground, [boxer()])
        x, y = 0.75 * math.cos(bearing), 0.75 * math.sin(bearing)
        data.qpos = stand_on(ground.terrain, boxer(), x, y, bearing + math.pi)
        mujoco.mj_forward(model, data)
        assert data.qpos[:2] == pytest.approx([x, y])
        assert min(data.contact.dist, default=0) > -0.01
        for leg in boxer().roles.legs:
            foot = data.geom(f"0/{leg.foot}")
            for corner in ([1, 1, -1], [1, -1, -1], [-1, 1, -1], [-1, -1, -1]):
                at = foot.xpos + foot.xmat.reshape(3, 3) @ (model.geom(foot.id).size * corner)
                assert at[2] == pytest.approx(ground_height(ground.terrain, *at[:2]), abs=0.015)


def test_on_the_flat_ring_it_is_the_plain_stance():
    terrain = make_ground("ring", 0, SIZE).terrain
    assert np.array_equal(stand_on(terrain, boxer(), 1, 2, 3), boxer().standing(1, 2, 3))
