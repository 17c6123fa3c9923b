"""Nearest-neighbour search: exact, or for very large data approximate."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from ucl._numerics.arrays import FloatArray, IntArray, Rows
from ucl._numerics.screening import UNSETTLED, can_screen, distances_of_pairs, screened_nearest
from ucl._runtime.environment import checkpoint
from ucl._runtime.threads import map_threads, row_blocks, single_threaded_openmp

APPROXIMATING_LIBRARY = "pynndescent"
_MOST_EXACT_OPERATIONS = 5e12
"""Those of an exact search that takes half a minute on two cores."""


@dataclass(frozen=True)
class Neighbours:
    """Each row's neighbours, nearest first: both arrays are (n, k)."""

    indices: IntArray
    distances: FloatArray

    def nearest(self, k: int) -> "Neighbours":
        return Neighbours(self.indices[:, :k], self.distances[:, :k])

    def as_matrix(self, weights: FloatArray) -> sparse.csr_array:
        """The n×n matrix whose row i holds `weights[i]` at row i's neighbours."""
        n, k = self.indices.shape
        return sparse.csr_array((weights.flatten(), self.indices.flatten(), np.arange(n + 1) * k), shape=(n, n))


def query_neighbours(X: Rows, queries: Rows, k: int, stage: str = "neighbours") -> Neighbours:
    """The at most k rows of X nearest to each query."""
    if isinstance(X, np.ndarray):
        # Distances come from inner products, which lose digits far from the origin.
        centre = X.mean(axis=0)
        X, queries = X - centre, queries - centre
    algorithm = "kd_tree" if _suits_a_tree(X) else "brute"
    index = NearestNeighbors(n_neighbors=min(k, X.shape[0]), algorithm=algorithm).fit(X)

    def search(block: slice) -> tuple[FloatArray, IntArray]:
        with single_threaded_openmp():
            return index.kneighbors(queries[block])

    found = map_threads(search, row_blocks(queries.shape[0], 512), stage=stage)
    return Neighbours(np.vstack([part[1] for part in found]), np.vstack([part[0] for part in found]))


def find_neighbours(X: Rows, k: int) -> Neighbours:
    """The min(k, n − 1) nearest *other* rows of every row."""
    if not isinstance(X, np.ndarray) or _suits_a_tree(X) or not can_screen(X, k + 1):
        return _without_themselves(query_neighbours(X, X, k + 1))
    distances, indices = screened_nearest(X, k + 1)
    if len(rows := np.flatnonzero(indices[:, 0] == UNSETTLED)):
        indices[rows] = query_neighbours(X, X[rows], k + 1).indices
        # Measured as the other rows' are, a distance is the same to the last digit whatever k is.
        distances[rows] = distances_of_pairs(X, rows.repeat(k + 1), indices[rows].ravel()).reshape(-1, k + 1)
    return _without_themselves(Neighbours(indices, distances))


def is_slow_to_search(X: Rows) -> bool:
    """Whether `approximate_neighbours` would be much quicker than `find_neighbours`."""
    n_rows, n_columns = X.shape
    # Comparing a distance costs about as much as 16 more columns do.
    is_slow = 2 * n_rows**2 * (n_columns + 16) > _MOST_EXACT_OPERATIONS
    return is_slow and isinstance(X, np.ndarray) and not _suits_a_tree(X)


def approximate_neighbours(X: FloatArray, k: int) -> Neighbours:
    """As `find_neighbours`, but some rows are not the very nearest. Its first use compiles for over a minute."""
    from pynndescent import NNDescent

    checkpoint("neighbours")
    centred = X - X.mean(axis=0)
    unit = float(np.abs(centred).max()) or 1.0
    centred = (centred / unit).astype(np.float32)
    # On more threads, the neighbours that it finds would depend on their number.
    indices, distances = NNDescent(centred, n_neighbors=k + 1, n_iters=8, random_state=0, n_jobs=1).neighbor_graph
    return _without_themselves(Neighbours(indices, unit * distances.astype(np.float64)))


def _suits_a_tree(X: Rows) -> bool:
    return isinstance(X, np.ndarray) and X.shape[1] <= 6


def _without_themselves(found: Neighbours) -> Neighbours:
    # Among duplicates a row need not come first in its own list, or be in it at all.
    is_itself = found.indices == np.arange(len(found.indices))[:, None]
    is_itself[~is_itself.any(axis=1), -1] = True
    shape = (len(is_itself), is_itself.shape[1] - 1)
    return Neighbours(found.indices[~is_itself].reshape(shape), found.distances[~is_itself].reshape(shape))
