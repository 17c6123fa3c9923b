"""k-means for many small problems, where scikit-learn's `KMeans` spends its time on call overhead."""

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans, kmeans_plusplus

from ucl._numerics.arrays import FloatArray, IntArray, Rows
from ucl._numerics.sampling import sample_rows
from ucl._runtime.threads import row_blocks, single_threaded_openmp

_EXACT_STARTS = 5
# Up to this many, copying the rows takes less time than setting up a sparse product.
_GATHERED_ROWS = 150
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
    sizes = np.bincount(labels)
    order = np.argsort(labels, kind="stable")
    members = order if rows is None else rows[order]
    if isinstance(points, np.ndarray) and len(labels) <= _GATHERED_ROWS and sizes.all():
        return np.add.reduceat(points[members], sizes.cumsum() - sizes) / sizes[:, None]
    membership = (np.ones(len(labels), points.dtype), members, np.concatenate([[0], sizes.cumsum()]))
    sums = sparse.csr_array(membership, shape=(len(sizes), points.shape[0])) @ points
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
    half_norms = np.einsum("ij,ij->i", centres, centres) / 2
    labels = np.empty(len(points), dtype=np.intp)
    for block in row_blocks(len(points)):
        closeness = points[block] @ centres.T
        closeness -= half_norms
        closeness.argmax(axis=1, out=labels[block])
    return labels


def _refine(points: FloatArray, centres: FloatArray, max_rounds: int) -> FloatArray:
    """Lloyd's rounds. A centre that loses all its rows stays where it is."""
    identity = np.eye(len(centres), dtype=points.dtype)
    previous = None
    for _ in range(max_rounds):
        labels = _assign(points, centres)
        if previous is not None and (labels == previous).all():
            break
        sizes = np.bincount(labels, minlength=len(centres))[:, None]
        np.divide(identity[labels].T @ points, sizes, out=centres, where=sizes > 0, casting="same_kind")
        previous = labels
    return centres


def _inertia(points: FloatArray, labels: IntArray) -> float:
    return float(((points - cluster_means(points, labels)[labels]) ** 2).sum())
