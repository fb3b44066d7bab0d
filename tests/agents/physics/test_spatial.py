import numpy as np
from numpy.testing import assert_allclose

from leitai_agents.physics.spatial import Inertia, Spatial, solve, times
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.tables import Row


class Problem(Row):
    inertia: Inertia
    given: Spatial
    product: Spatial
    solution: Spatial


@kernel
def work_out(problems):
    for one in problems:
        one.product, one.solution = times(one.inertia, one.given), solve(one.inertia, one.given)


def test_an_inertia_multiplies_and_divides_like_its_matrix():
    random, problems, upper = np.random.default_rng(0), Problem.table(1), np.triu_indices(3)
    factors, given = random.normal(size=(16, 6, 12)), random.normal(size=(16, 6, 1))
    full = factors @ factors.mT
    blocks = [full[:, *upper], full[:, :3, 3:].reshape(16, 9), full[:, 3:, 3:][:, *upper]]
    problems["inertia"], problems["given"] = np.hstack(blocks).T, given.T
    work_out(problems)
    assert_allclose(problems["product"], (full @ given).T, atol=1e-4)
    assert_allclose(problems["solution"], np.linalg.solve(full, given).T, atol=1e-5)
