import numpy as np
from numpy.testing import assert_allclose

from leitai_agents.physics.surface import face_at, height_at, make_surface
from leitai_agents.physics.vectors import Vector, flatten
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import Lanes
from leitai_combat.jit.tables import Row
from leitai_combat.world.ground import ARENAS, CELL, Ground, Slab, make_ground
from leitai_combat.world.heights import ground_height


class Look(Row):
    site: Lanes
    point: Vector
    height: Lanes
    gap: Lanes
    normal: Vector


@kernel
def look_at(surface, looks):
    for look in looks:
        face = face_at(surface, look.site, look.point)
        look.height = height_at(surface, look.site, flatten(look.point))
        look.gap, look.normal = face.gap, face.normal


def test_each_lane_finds_the_height_of_its_own_site_whatever_their_sizes():
    grounds = [make_ground(name, 2, 3 + 0.7 * at) for at, name in enumerate(ARENAS)]
    random, looks = np.random.default_rng(0), Look.table(40)
    looks["site"] = sites = random.integers(0, len(grounds), (40, 16))
    looks["point"][:, :2] = places = CELL * (random.integers(-160, 160, (40, 2, 16)) + 0.5)
    looks["point"][:, 2] = 1.0
    look_at(make_surface(grounds), looks)
    each = zip(sites.flat, places[:, 0].flat, places[:, 1].flat, strict=True)
    heights = [ground_height(grounds[site].terrain, x, y) for site, x, y in each]
    assert_allclose(looks["height"].ravel(), heights, atol=1e-6)
    assert_allclose(looks["gap"] / looks["normal"][:, 2], 1 - looks["height"], atol=1e-5)


def test_a_point_in_a_slab_leaves_by_the_nearest_face_that_is_open():
    slabs = (Slab(0, 1, 0, 1, 0.3, 0.3), Slab(1, 2, 0, 1, 0.3, 0.3))
    cases = {
        (0.01, 0.5, 0.1): (-0.01, -1, 0, 0),
        (1.98, 0.5, 0.1): (-0.02, 1, 0, 0),
        (0.5, 0.01, 0.1): (-0.01, 0, -1, 0),
        (0.5, 0.97, 0.1): (-0.03, 0, 1, 0),
        (0.02, 0.5, 0.29): (-0.01, 0, 0, 1),
        (0.999, 0.5, 0.29): (-0.01, 0, 0, 1),  # at the seam
        (-0.01, 0.5, 0.1): (0.1, 0, 0, 1),
    }
    looks = Look.rows([{"point": np.c_[list(point)]} for point in cases])
    look_at(make_surface([Ground("steps", slabs)]), looks)
    assert_allclose(
        np.c_[looks["gap"][:, 0], looks["normal"][..., 0]], [*cases.values()], atol=1e-6
    )
