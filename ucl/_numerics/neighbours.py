"""Exact nearest-neighbour search."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from ucl._numerics.arrays import FloatArray, IntArray, Rows
from ucl._runtime.threads import map_threads, row_blocks, single_threaded_openmp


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
    algorithm = "kd_tree" if isinstance(X, np.ndarray) and X.shape[1] <= 6 else "brute"
    index = NearestNeighbors(n_neighbors=min(k, X.shape[0]), algorithm=algorithm).fit(X)

    def search(block: slice) -> tuple[FloatArray, IntArray]:
        with single_threaded_openmp():
            return index.kneighbors(queries[block])

    found = map_threads(search, row_blocks(queries.shape[0], 512), stage=stage)
    return Neighbours(np.vstack([part[1] for part in found]), np.vstack([part[0] for part in found]))


def find_neighbours(X: Rows, k: int) -> Neighbours:
    """The min(k, n − 1) nearest *other* rows of every row."""
    found = query_neighbours(X, X, k + 1)
    # Among duplicates a row need not come first in its own list, or be in it at all.
    is_itself = found.indices == np.arange(X.shape[0])[:, None]
    is_itself[~is_itself.any(axis=1), -1] = True
    shape = (X.shape[0], is_itself.shape[1] - 1)
    return Neighbours(found.indices[~is_itself].reshape(shape), found.distances[~is_itself].reshape(shape))
