import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import normalize, scale

from tests.benchmarks import plain
from ucl import UCL
from ucl.stages import neighbour_graph
from ucl.stages.propagation import change_sizes, propagate, propagate_in_rounds


def test_a_sure_neighbour_gives_the_closed_form():
    candidates = np.array([[True, False], [True, True]])
    result = propagate_in_rounds(np.array([[1], [0]]), np.ones((2, 1)), candidates, beta=0.8)
    assert_allclose(result.confidence, [[1, 0], [0.9, 0.1]])
    assert_allclose(result.history[0], [1, 0.5, 0.5])
    assert_allclose(change_sizes(result, candidates), [0.4 * np.sqrt(2), 0], atol=1e-6)


@pytest.mark.parametrize(("k", "sigma", "beta"), [(10, 1.0, 0.95), (1, 0.02, 0.99), (50, 4.0, 0.3), (5, 0.2, 0.0)])
def test_matches_the_plain_implementation(blobs, k, sigma, beta):
    X, candidates, _ = blobs
    model = UCL(n_neighbors=k, sigma=sigma, beta=beta).fit(X, candidates)
    assert_allclose(model.confidence_, plain.propagate(X, candidates, k, sigma, beta)[0], atol=1e-10)


def test_matches_the_authors_code_on_lost(lost, shared):
    reference = np.load(shared / "reference/lost-propagation.npz")
    graph = neighbour_graph(normalize(scale(lost.X)))
    assert_allclose(graph.bandwidth, reference["bandwidth"])
    assert_allclose(propagate(graph, lost.candidates), reference["confidence"], atol=1e-6, rtol=0)
