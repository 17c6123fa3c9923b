"""Step 1: the weighted k-nearest-neighbour graph (Eq. 1)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ucl._numerics.arrays import FloatArray, IntArray, Rows
from ucl._numerics.distances import mean_distance
from ucl._numerics.inputs import as_features
from ucl._numerics.neighbours import Neighbours, approximate_neighbours, find_neighbours, has_ties, is_slow_to_search
from ucl._numerics.sampling import sample_rows
from ucl._parameters import N_NEIGHBORS, SIGMA, SOLVER
from ucl._runtime.environment import cached, has_cache, key_part

_BANDWIDTH_ROWS = 2000
_FEWEST_APPROXIMATE = 24
"""NN-descent looks among the neighbours of neighbours, so with short lists it misses most of the nearest."""


@dataclass(frozen=True)
class Graph:
    """Which rows each row listens to, and how much.

    Attributes
    ----------
    neighbours : ndarray of shape (n_samples, n_neighbors)
        The numbers of each row's neighbours, nearest first.
    distances : ndarray of shape (n_samples, n_neighbors)
        The distances to them.
    weights : ndarray of shape (n_samples, n_neighbors)
        Their weights, which sum to 1 in each row.
    bandwidth : float
        The width s of the Gaussian that gave the weights.
    notes : tuple of str
        A sentence on each shortcut that was taken.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 1.

    Examples
    --------
    >>> from ucl.stages import neighbour_graph
    >>> neighbour_graph([[0], [1], [3]], n_neighbors=1).distances.tolist()
    [[1.0], [1.0], [2.0]]
    """

    neighbours: IntArray
    distances: FloatArray
    weights: FloatArray
    bandwidth: float
    notes: tuple[str, ...] = ()


def neighbour_graph(
    X: ArrayLike, n_neighbors: int = N_NEIGHBORS.default, sigma: float = SIGMA.default, *, solver: str = SOLVER.default
) -> Graph:
    """Link each row to its nearest rows, with weights that fall off with distance.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The rows, already scaled.
    n_neighbors : int, default=10
        k, the neighbours of each row. With fewer other rows, it has them all.
    sigma : float, default=1.0
        σ, the bandwidth as a multiple of the mean distance between rows.
    solver : {"auto", "exact"}, default="auto"
        "auto" takes that mean over a sample of large data, and searches very large data approximately.

    Returns
    -------
    Graph
        The neighbours and their weights. It is not symmetrised.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 1.

    Examples
    --------
    >>> from ucl.stages import neighbour_graph
    >>> graph = neighbour_graph([[0], [1], [3]], n_neighbors=2)
    >>> graph.neighbours[0].tolist(), graph.weights[0].round(2).tolist()
    ([1, 2], [0.73, 0.27])
    """
    features = as_features(X)
    n_rows, data_key, is_exact = features.shape[0], key_part(features), SOLVER.checked(solver) == "exact"
    notes = []

    if is_exact or not is_slow_to_search(features):
        nearest = _nearest(features, data_key, n_neighbors)
    else:
        nearest = _nearly_nearest(features, data_key, n_neighbors)
        notes.append("The neighbours are approximate: they come from NN-descent, which misses some of the nearest.")

    sample = sample_rows(n_rows, n_rows if is_exact else _BANDWIDTH_ROWS, 0)
    mean = cached(("bandwidth", data_key, len(sample)), lambda: mean_distance(features[sample], "neighbours"))
    bandwidth = sigma * mean
    if len(sample) < n_rows:
        notes.append(f"The bandwidth comes from a sample of {len(sample):,} rows.")

    weights = cached(("graph", data_key, n_neighbors, bandwidth), lambda: _weights(nearest.distances, bandwidth))
    return Graph(nearest.indices, nearest.distances, weights, bandwidth, tuple(notes))


def _nearest(X: Rows, data_key: str, k: int) -> Neighbours:
    """One wide search serves every position of the k slider, and settles ties in the same way for all of them."""
    if not has_cache():
        found = find_neighbours(X, k + 1)
        if found.distances.shape[1] > k and not has_ties(found.distances).any():
            return found.nearest(k)
    n_searched = max(k, int(N_NEIGHBORS.high))
    return cached(("neighbours", data_key, n_searched), lambda: find_neighbours(X, n_searched)).nearest(k)


def _nearly_nearest(X: FloatArray, data_key: str, k: int) -> Neighbours:
    n_searched = max(k, _FEWEST_APPROXIMATE)
    key = ("approximate neighbours", data_key, n_searched)
    return cached(key, lambda: approximate_neighbours(X, n_searched)).nearest(k)


def _weights(distances: FloatArray, bandwidth: float) -> FloatArray:
    squared = (distances / bandwidth) ** 2
    # Measuring from the nearest neighbour keeps a tiny bandwidth from underflowing a whole row.
    weights = np.exp((squared[:, :1] - squared) / 2)
    return weights / weights.sum(axis=1, keepdims=True)
