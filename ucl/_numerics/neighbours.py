"""Nearest-neighbour search: exact, or for very large data approximate."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._numerics.distances import Points, partners
from ucl._runtime.environment import checkpoint
from ucl._runtime.threads import map_threads, row_blocks, single_threaded_openmp

APPROXIMATING_LIBRARY = "pynndescent"
_MOST_EXACT_OPERATIONS = 5e12
"""Those of an exact search that takes half a minute on two cores."""
UNSETTLED = -1
_QUERIES = 256
_TILE_ROWS = 2048
"""A tile of distances is reduced to the minima of its groups while it is still in the processor's cache."""
_CACHED_CELLS = 2**16
_FEWEST_GROUPS = 2048
_MOST_GROUP_ROWS = 32
_PARTS_PER_NEIGHBOUR = 5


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
        distances[rows] = _distances_of_pairs(X, rows.repeat(k + 1), indices[rows].ravel()).reshape(-1, k + 1)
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


def can_screen(X: FloatArray, k: int) -> bool:
    """On few rows screening gains nothing, and its bound needs several groups for each neighbour."""
    return len(X) >= 512 and _PARTS_PER_NEIGHBOUR * (k + 1) <= min(len(X), _FEWEST_GROUPS)


def screened_nearest(X: FloatArray, k: int) -> tuple[FloatArray, IntArray]:
    """Return the distances to each row's k nearest rows, itself among them, and those rows' numbers.

    A row's numbers are `UNSETTLED` if its neighbours tie, or if float32 can't tell them from many other rows.

    The float32 distances only rule rows out, with a margin for their rounding. The few rows that remain are measured
    and ranked in float64.
    """
    points = Points.of(X, np.float32)
    groups = _in_groups(partners(points.lifted))

    def search(block: slice) -> tuple[FloatArray, IntArray]:
        queries, rows = _close_pairs(points.lifted[block], groups, k + 1)
        return _ranked(X, block, queries, rows, k)

    distances, numbers = zip(*map_threads(search, row_blocks(len(X), _QUERIES), stage="neighbours"), strict=True)
    return np.vstack(distances), np.vstack(numbers)


def _distances_of_pairs(X: FloatArray, first: IntArray, second: IntArray) -> FloatArray:
    lengths = np.empty(len(first))
    for pairs in row_blocks(len(first), max(_CACHED_CELLS // X.shape[1], 1)):
        offsets = X.take(second[pairs], axis=0)
        offsets -= X.take(first[pairs], axis=0)
        lengths[pairs] = np.sqrt(np.vecdot(offsets, offsets))
    return lengths


def has_ties(distances: FloatArray) -> BoolArray:
    """Return whether each row of ascending distances has two that are equal but for rounding."""
    return np.asarray((np.diff(distances) <= 1e-10 * distances[:, 1:]).any(axis=1))


def _in_groups(right: FloatArray) -> FloatArray:
    """Return consecutive rows as (groups, rows, columns). The last group is filled up with very distant rows."""
    size = int(np.clip(len(right) // _FEWEST_GROUPS, 1, _MOST_GROUP_ROWS))
    distant = np.zeros((-len(right) % size, right.shape[1]), right.dtype)
    distant[:, -1] = 1e30
    return np.vstack([right, distant]).reshape(-1, size, right.shape[1])


def _close_pairs(left: FloatArray, groups: FloatArray, k: int) -> tuple[IntArray, IntArray]:
    """Return pairs of a query and a row that include the query's k nearest. A query that has too many gets none."""
    _, size, width = groups.shape
    minima = _minima_by_group(left, groups)
    limits = _bound_on_kth(minima, k)
    # A product of this width errs by at most width · ε/2 · (‖a‖ + ‖b‖)², and ‖b‖ ≤ ‖a‖ + ‖a − b‖. The limit errs too.
    limits += (width + 2) * np.finfo(np.float32).eps * (8 * left[:, -2] + 2 * np.abs(limits))
    close, queries = np.divmod(np.flatnonzero(minima <= limits), len(left))
    has_few = np.bincount(queries)[queries] <= 3 * k
    close, queries = close[has_few], queries[has_few]
    if size == 1:
        return queries, close
    pairs, members = np.nonzero((groups[close] @ left[queries, :, None])[..., 0] <= limits[queries, None])
    return queries[pairs], close[pairs] * size + members


def _minima_by_group(left: FloatArray, groups: FloatArray) -> FloatArray:
    """Return the least squared distance between each group and each query."""
    n_groups, size, width = groups.shape
    if size == 1:
        return groups[:, 0] @ left.T
    minima = np.empty((n_groups, len(left)), np.float32)
    for tile in row_blocks(n_groups, _TILE_ROWS // size):
        squares = groups[tile].reshape(-1, width) @ left.T
        squares.reshape(-1, size, len(left)).min(axis=1, out=minima[tile])
    return minima


def _bound_on_kth(values: FloatArray, k: int) -> FloatArray:
    """Return a little more than each column's k-th smallest value: the k-th among the minima of interleaved parts."""
    n_parts = _PARTS_PER_NEIGHBOUR * k
    n_whole, n_left = len(values) - len(values) % n_parts, len(values) % n_parts
    minima = values[:n_whole].reshape(-1, n_parts, values.shape[1]).min(axis=0)
    np.minimum(minima[:n_left], values[n_whole:], out=minima[:n_left])
    return np.sort(minima.T)[:, k - 1]


def _ranked(X: FloatArray, block: slice, queries: IntArray, rows: IntArray, k: int) -> tuple[FloatArray, IntArray]:
    """Rank the rows that are paired with each query. One more than k is looked at, to notice a tie for last place."""
    lengths = _distances_of_pairs(X, block.start + queries, rows)
    counts = np.bincount(queries, minlength=block.stop - block.start)
    has_pairs = counts > 0
    order = lengths.argsort()
    order = order[queries[order].astype(np.uint16).argsort(kind="stable")]  # a radix sort, far quicker than `lexsort`
    best = order[(counts.cumsum() - counts)[has_pairs, None] + np.arange(k + 1)]
    distances, numbers = np.zeros((len(counts), k + 1)), np.zeros((len(counts), k + 1), int)
    distances[has_pairs], numbers[has_pairs] = lengths[best], rows[best]
    numbers[has_ties(distances)] = UNSETTLED
    return distances[:, :k], numbers[:, :k]
