import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import normalize, scale

from tests.benchmarks import plain
from ucl import UCL
from ucl._numerics.neighbours import find_neighbours
from ucl.stages.partition import Region, partition
from ucl.stages.propagation import change_sizes, propagate


def test_a_sure_neighbour_gives_the_closed_form():
    candidates = np.array([[True, False], [True, True]])
    result = propagate(find_neighbours(np.array([[0.0], [1.0]]), 1), np.ones((2, 1)), candidates, beta=0.8)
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
    stages = UCL()._stages(normalize(scale(lost.X)), lost.candidates)
    assert_allclose(stages.bandwidth, reference["bandwidth"])
    assert_allclose(stages.confidence, reference["confidence"], atol=1e-6, rtol=0)


def test_both_cuts_belong_to_the_uncertain_region():
    confidence = np.array([[0.19, 1 - 0.8, 0.6, 0.61]])
    N, U, P = Region.NEGATIVE, Region.UNCERTAIN, Region.POSITIVE
    assert partition(confidence, tau_low=0.2, tau_high=0.6).tolist() == [[N, U, U, P]]
    assert partition(confidence, tau_low=0.2, tau_high=0.6, strategy="pn").tolist() == [[N, N, N, P]]
