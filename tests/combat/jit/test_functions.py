import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from leitai_combat.jit.functions import atan2, cos_sin, exp, expm1, flush, fraction, hypot, wrap
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.lanes import Lanes
from leitai_combat.jit.tables import Row


class Results(Row):
    x: Lanes
    y: Lanes
    cos: Lanes
    sin: Lanes
    atan2: Lanes
    expm1: Lanes
    exp: Lanes
    hypot: Lanes
    fraction: Lanes
    wrap: Lanes
    flush: Lanes


@kernel
def work_out(table):
    for row in table:
        x, y = row.x, row.y
        row.cos, row.sin = cos_sin(x)
        row.atan2, row.expm1, row.exp, row.hypot = atan2(y, x), expm1(x), exp(x), hypot(x, y)
        row.fraction, row.wrap, row.flush = fraction(x), wrap(x), flush(x)


def results_of(x, y=0.0):
    table = Results.table(len(x))
    table["x"], table["y"] = x, y
    work_out(table)
    return table


@pytest.mark.parametrize("scale", [1e-6, 1.0, 15.0])
@pytest.mark.parametrize(
    ("name", "reference", "places"),
    [
        ("cos", lambda x, y: np.cos(x), 2e-6),
        ("sin", lambda x, y: np.sin(x), 2e-6),
        ("atan2", lambda x, y: np.arctan2(y, x), 1e-6),
        ("expm1", lambda x, y: np.expm1(x), 0),
        ("exp", lambda x, y: np.exp(x), 1e-6),
        ("hypot", np.hypot, 0),
        ("fraction", lambda x, y: x % 1, 1e-7),
        ("wrap", lambda x, y: np.angle(np.exp(1j * x)), 2e-6),
    ],
)
def test_a_function_agrees_with_numpy(name, reference, places, scale):
    table = results_of(*np.random.default_rng(0).uniform(-scale, scale, (2, 100, 16)))
    expected = reference(table["x"].astype(float), table["y"].astype(float))
    assert_allclose(table[name], expected, rtol=3e-5 if "exp" in name else 1e-6, atol=places)


def test_atan2_is_right_on_the_axes_and_at_the_origin():
    x, y = np.array([[1, 0, -1, 0, 0], [0, 1, 0, -1, 0]])[..., None]
    assert_allclose(results_of(x, y)["atan2"][:, :1], np.arctan2(y, x), atol=1e-6)


def test_only_a_value_that_has_faded_is_flushed():
    values = np.float32([[1e-13], [-1e-40], [1e-11], [-3]])
    assert_array_equal(results_of(values)["flush"][:, 0], [0, 0, *values[2:, 0]])
