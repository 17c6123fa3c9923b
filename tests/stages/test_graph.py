import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist

from ucl._numerics.distances import gaussian_kernel, mean_distance
from ucl._numerics.neighbours import find_neighbours
from ucl.stages.graph import neighbour_graph

LINE = np.array([[0.0], [1.0], [3.0]])


def test_weights_on_three_points():
    graph = neighbour_graph(LINE, 2)
    assert graph.bandwidth == 2
    assert graph.neighbours.tolist() == [[1, 2], [0, 2], [1, 0]]
    raw = np.exp(-np.array([1, 9]) / 8)
    assert_allclose(graph.weights[0], raw / raw.sum())


def test_a_tiny_bandwidth_leaves_the_nearest_neighbour():
    assert neighbour_graph(LINE, 2, sigma=1e-6).weights.tolist() == [[1, 0]] * 3


def test_no_row_is_its_own_neighbour_among_duplicates():
    indices = find_neighbours(np.zeros((30, 9)), 5).indices
    assert indices.shape == (30, 5)
    assert (indices != np.arange(30)[:, None]).all()


def test_k_is_cut_to_the_other_rows():
    assert find_neighbours(LINE, 50).indices.shape == (3, 2)


def test_mean_distance_over_several_blocks():
    X = np.random.default_rng(0).normal(size=(700, 5))
    assert_allclose(mean_distance(X), pdist(X).mean())
    assert mean_distance(np.full((4, 2), 0.1)) == 1


def test_float32_kernels_survive_a_large_offset_and_scale():
    X = 1e30 + 1e24 * np.random.default_rng(0).normal(size=(20, 3))
    assert_allclose(gaussian_kernel(X, X, 1e24, np.float32), np.exp(-((cdist(X, X) / 1e24) ** 2) / 2), atol=1e-5)
