import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from ucl._numerics import neighbours
from ucl._numerics.neighbours import find_neighbours, is_slow_to_search, query_neighbours
from ucl._runtime.environment import StageCache, working_with
from ucl.stages import neighbour_graph

RNG = np.random.default_rng(0)
CLOUD = RNG.normal(size=(701, 9))
HARD_CASES = {
    "plain": CLOUD,
    "far from the origin": CLOUD + 1e7,
    "huge": CLOUD * 1e25,
    "tiny": CLOUD * 1e-25,
    "tight groups far apart": CLOUD + 1e5 * RNG.normal(size=(7, 9))[np.arange(701) % 7],
    "sorted into groups": CLOUD + 20 * np.eye(9)[np.arange(701) // 80],
    "an outlier": np.vstack([CLOUD, np.full(9, 1e5)]),
    "duplicates": np.vstack([CLOUD, CLOUD[:50], np.zeros((60, 9))]),
    "a distant tie": np.vstack(
        [CLOUD, [np.full(9, 3.0) + np.eye(9)[0] * step for step in (0, 1, 2.1, 3.3, 4.6, 6, -6)]]
    ),
    "whole numbers": CLOUD.round(),
    "all alike": np.ones((701, 9)),
}


@pytest.mark.parametrize("fewest_groups", [2048, 100])
@pytest.mark.parametrize("case", HARD_CASES)
def test_screening_in_float32_finds_the_true_neighbours(case, fewest_groups, monkeypatch):
    """With few groups, each has several rows, as on large data."""
    monkeypatch.setattr(neighbours, "_FEWEST_GROUPS", fewest_groups)
    X = HARD_CASES[case]
    assert neighbours.can_screen(X, 11)
    true = cdist(X, X)
    np.fill_diagonal(true, np.inf)
    found = find_neighbours(X, 10)
    assert (np.take_along_axis(true, found.indices, axis=1) == np.sort(true)[:, :10]).all()
    assert_allclose(found.distances, np.sort(true)[:, :10], rtol=1e-4, atol=1e-7 * X.std())


@pytest.mark.parametrize("case", ["plain", "far from the origin", "huge", "tiny", "sorted into groups"])
def test_screening_settles_ordinary_rows_by_itself(case):
    _, numbers = neighbours.screened_nearest(HARD_CASES[case], 11)
    assert (numbers[:, 0] == np.arange(701)).all()


def test_ties_are_settled_as_scikit_learn_settles_them():
    X = HARD_CASES["duplicates"]
    plainly = query_neighbours(X, X, 11).indices
    assert all(set(found) < set(own) for found, own in zip(find_neighbours(X, 10).indices, plainly, strict=True))


@pytest.mark.parametrize(
    ("shape", "is_slow"), [((100_000, 50), False), ((10**6, 50), True), ((60_000, 784), True), ((10**6, 2), False)]
)
def test_only_a_long_search_is_approximate(shape, is_slow):
    assert is_slow_to_search(np.broadcast_to(0.0, shape)) == is_slow


@pytest.mark.parametrize("case", ["plain", "whole numbers", "a distant tie"])
def test_a_graph_cut_from_the_sliders_wide_search_is_the_same_to_the_last_digit(case):
    X = HARD_CASES[case]
    with working_with(cache=StageCache(2**26)):
        cut = neighbour_graph(X, 3)
    alone = neighbour_graph(X, 3)
    assert np.array_equal(cut.neighbours, alone.neighbours)
    assert np.array_equal(cut.weights, alone.weights)


@pytest.mark.slow
def test_an_approximate_search_is_reported_repeatable_and_nearly_right(monkeypatch):
    X = 1e6 + RNG.normal(size=(3000, 9))
    exact = neighbour_graph(X)
    monkeypatch.setattr(neighbours, "_MOST_EXACT_OPERATIONS", 0)
    found = neighbour_graph(X)
    assert "approximate" in found.notes[0]
    assert not any("approximate" in note for note in (*exact.notes, *neighbour_graph(X, solver="exact").notes))
    assert (found.neighbours == exact.neighbours).mean() > 0.98
    assert_allclose(found.distances, np.linalg.norm(X[found.neighbours] - X[:, None], axis=2), rtol=1e-4)
    assert np.array_equal(found.neighbours, neighbour_graph(X).neighbours)
