import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leitai_agents.sampler.kdtree import MASTER, NONE, descend, empty_forest, insert, locate, prune


def grow(points, log_fitness, alpha=1.0):
    points = np.array(points, dtype=float)
    forest = empty_forest(0, len(points), points.shape[1], alpha)
    forest.points[:], forest.log_fitness[:] = points, log_fitness
    for sample in range(len(points)):
        assert insert(forest, MASTER, sample, sample) == sample
    return forest


def cell(forest, sample):
    locate(forest, MASTER, sample)
    return forest.cell.copy()


@given(st.integers(0, 1000), st.integers(1, 40), st.integers(1, 6))
def test_cells_tile_the_box_and_the_root_weighs_the_sum_of_fitness_times_volume(seed, count, size):
    random = np.random.default_rng(seed)
    points, log_fitness = random.random((count, size)), random.normal(0, 3, count)
    forest = grow(points, log_fitness)
    cells = np.array([cell(forest, sample) for sample in range(count)])
    volumes = np.prod(cells[:, 1] - cells[:, 0], axis=1)
    assert ((cells[:, 0] <= points) & (points <= cells[:, 1])).all()
    assert volumes.sum() == pytest.approx(1)
    assert np.exp(forest.nodes[MASTER, 0]["log_weight"]) == pytest.approx(
        np.exp(log_fitness) @ volumes
    )


def test_a_cell_is_cut_across_its_widest_side_halfway_between_the_samples():
    forest = grow([[0.2, 0.1], [0.6, 0.2], [0.7, 0.8]], 0)
    assert cell(forest, 0) == pytest.approx(np.array([[0, 0], [0.4, 1]]))
    assert cell(forest, 2) == pytest.approx(np.array([[0.4, 0.5], [1, 1]]))


def test_an_equal_sample_is_recognised_and_not_added():
    forest = grow([[0.2], [0.6], [0.9]], 0)
    forest.points[2] = 0.2
    assert insert(forest, MASTER, 2, 3) == 0


@pytest.mark.parametrize(("alpha", "shares"), [(1, [0.4, 1.2]), (0, [1, 2])])
def test_leaves_are_selected_in_proportion_to_their_weight(alpha, shares):
    forest = grow([[0.2], [0.6]], np.log([1, 2]) - 5000, alpha)
    chosen = [descend(forest, MASTER, draw) for draw in np.linspace(0, 1, 1000, endpoint=False)]
    assert np.mean(chosen) == pytest.approx(shares[1] / sum(shares), abs=0.002)


def test_pruning_merges_the_lightest_pair_and_keeps_its_fitter_sample():
    forest = grow([[0.1], [0.9], [0.2], [0.8]], [-5, 0, -4, 1])
    prune(forest, 4, 3)
    assert (forest.leaves[MASTER] != NONE).tolist() == [False, True, True, True]
