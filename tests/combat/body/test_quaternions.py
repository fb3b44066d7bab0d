import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from leitai_combat.body.quaternions import apply, from_vector, invert, multiply, to_vector


def test_they_agree_with_scipy_down_to_no_turn_at_all():
    one, other, points = np.random.default_rng(0).uniform(-1.5, 1.5, (3, 20, 3))
    one[0] = other[0] = 0
    product = multiply(from_vector(one), invert(from_vector(other)))
    expected = Rotation.from_rotvec(one) * Rotation.from_rotvec(other).inv()
    assert product == pytest.approx(expected.as_quat(canonical=True, scalar_first=True))
    assert to_vector(product) == pytest.approx(expected.as_rotvec())
    assert apply(product, points) == pytest.approx(expected.apply(points))
