import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from leitai_agents.physics import vectors
from leitai_agents.physics.vectors import Quaternion, Vector
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import Lanes
from leitai_combat.jit.tables import Cell, Row, store


class Turning(Row):
    rotation: Quaternion
    axis: Vector
    angle: Lanes
    point: Vector


@kernel
def turn_about(given, out):
    one = given[0]
    both = vectors.compose(vectors.normalised(one.rotation), vectors.about(one.axis, one.angle))
    at = store(out, 0, vectors.matrix_of(both))
    at = store(out, at, vectors.rotate(both, one.point))
    at = store(out, at, vectors.rotate_back(both, one.point))
    heading, place = vectors.direction(vectors.yaw_of(both)), vectors.flatten(one.point)
    store(out, store(out, at, vectors.turn(place, heading)), vectors.turn_back(place, heading))


def test_rotations_agree_with_scipys():
    random, given, out = np.random.default_rng(0), Turning.table(1), Cell.table(19)
    quaternion, (vector, point) = random.normal(size=(16, 4)), random.normal(0, 2, (2, 16, 3))
    given["rotation"], given["point"] = quaternion.T, point.T
    given["angle"] = angle = np.linalg.norm(vector, axis=1)
    given["axis"] = vector.T / angle
    turn_about(given, out)
    both = Rotation.from_quat(np.roll(quaternion, -1, axis=1)) * Rotation.from_rotvec(vector)
    yaw = Rotation.from_rotvec(both.as_euler("ZYX")[:, :1] * [0, 0, 1])
    turned = [both.apply(point), both.inv().apply(point)]
    level = [yaw.apply(point)[:, :2], yaw.inv().apply(point)[:, :2]]
    expected = np.hstack([both.as_matrix().reshape(16, 9), *turned, *level])
    assert_allclose(out["value"].T, expected, atol=2e-5)
