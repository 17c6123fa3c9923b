"""k-means for many small problems, where scikit-learn's `KMeans` spends its time on call overhead."""

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans, kmeans_plusplus

from ucl._numerics.arrays import FloatArray, IntArray, Rows
from ucl._numerics.sampling import sample_rows
from ucl._runtime.threads import row_blocks, single_threaded_openmp

_EXACT_STARTS = 5
# With a membership matrix up to this size, a dense product takes less time than setting up a sparse one.
_DENSE_CELLS = 2**15
_EXACT_ROUNDS = 300
_QUICK_ROUNDS = 8
_QUICK_ROWS_PER_CLUSTER = 20


def kmeans(points: Rows, n_clusters: int, *, seed: int, exact: bool) -> IntArray:
    """Label the rows: the best of five converged starts if `exact`, else one short start on a sample."""
    if not isinstance(points, np.ndarray):
        return _sparse_kmeans(points, n_clusters, seed, exact)
    points = points - points.mean(axis=0)
    points /= np.abs(points).max() or 1.0
    if exact:
        seeds = np.random.default_rng(seed).integers(2**31, size=_EXACT_STARTS)
        starts = [kmeans_plusplus(points, n_clusters, random_state=start)[0] for start in seeds]
        fits = [_assign(points, _refine(points, centres, _EXACT_ROUNDS)) for centres in starts]
        return min(fits, key=lambda labels: _inertia(points, labels))
    points = points.astype(np.float32, copy=False)
    sample = points[sample_rows(len(points), max(256, _QUICK_ROWS_PER_CLUSTER * n_clusters), seed)]
    return _assign(points, _refine(sample, _spread_centres(sample, n_clusters, seed), _QUICK_ROUNDS))


def cluster_means(points: Rows, labels: IntArray, rows: IntArray | None = None) -> Rows:
    """The mean of each label's rows, where `labels[i]` belongs to `points[rows[i]]`; zero for an unused label."""
    sizes, members = np.bincount(labels), np.arange(len(labels)) if rows is None else rows
    shape = (len(sizes), points.shape[0])
    if isinstance(points, np.ndarray) and shape[0] * shape[1] <= _DENSE_CELLS:
        membership = np.zeros(shape, points.dtype)
        membership[labels, members] = 1
    else:
        members, starts = members[np.argsort(labels, kind="stable")], np.concatenate([[0], sizes.cumsum()])
        membership = sparse.csr_array((np.ones(len(labels), points.dtype), members, starts), shape=shape)
    sums = membership @ points
    means = sums / np.maximum(sizes, 1)[:, None]
    return means if isinstance(means, np.ndarray) else means.tocsr()


def _sparse_kmeans(points: Rows, n_clusters: int, seed: int, exact: bool) -> IntArray:
    starts, rounds = (_EXACT_STARTS, _EXACT_ROUNDS) if exact else (1, _QUICK_ROUNDS)
    with single_threaded_openmp():
        return KMeans(n_clusters, n_init=starts, max_iter=rounds, random_state=seed).fit_predict(points)


def _spread_centres(points: FloatArray, n_clusters: int, seed: int) -> FloatArray:
    """k-means++. The largest of weight / exponential noise is a draw by weight, and needs no cumulative sum."""
    rng = np.random.default_rng(seed)
    half_norms = np.einsum("ij,ij->i", points, points) / 2
    luck = 1 / (rng.standard_exponential((n_clusters, len(points)), dtype=np.float32) + 1e-12)
    chosen = [rng.integers(len(points))]
    nearest = np.full(len(points), np.inf, dtype=np.float32)
    for draw in luck[1:]:
        np.minimum(nearest, half_norms - points.dot(points[chosen[-1]]) + half_norms[chosen[-1]], out=nearest)
        chosen.append((nearest * draw).argmax())
    return points[chosen]


def _assign(points: FloatArray, centres: FloatArray) -> IntArray:
    return np.concatenate([_nearest_centre(points[block], centres) for block in row_blocks(len(points))])


def _nearest_centre(points: FloatArray, centres: FloatArray) -> IntArray:
    closeness = points.dot(centres.T)
    closeness -= np.vecdot(centres, centres) / 2
    return closeness.argmax(axis=1)


def _refine(points: FloatArray, centres: FloatArray, max_rounds: int) -> FloatArray:
    """Lloyd's rounds. A centre that loses all its rows stays where it is."""
    identity = np.eye(len(centres), dtype=points.dtype)
    previous = b""
    for _ in range(max_rounds):
        labels = _nearest_centre(points, centres)
        if labels.tobytes() == previous:
            break
        sizes = np.bincount(labels, minlength=len(centres)).astype(points.dtype)[:, None]
        np.divide(identity.take(labels, axis=0).T.dot(points), sizes, out=centres, where=sizes > 0)
        previous = labels.tobytes()
    return centres


def _inertia(points: FloatArray, labels: IntArray) -> float:
    return float(((points - cluster_means(points, labels)[labels]) ** 2).sum())
