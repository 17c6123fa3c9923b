"""k-means for many small problems, where scikit-learn's `KMeans` spends its time on call overhead."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.utils.extmath import row_norms

from ucl._numerics.arrays import FloatArray, IntArray, Rows
from ucl._numerics.distances import Points, column_means, partners
from ucl._numerics.sampling import sample_rows
from ucl._runtime.threads import row_blocks, single_threaded_openmp

_EXACT_STARTS = 5
_EXACT_ROUNDS = 300
_QUICK_ROUNDS = 3
_QUICK_ROWS_PER_CLUSTER = 10
# With a membership matrix up to this size, a dense product takes less time than setting up a sparse one.
_DENSE_CELLS = 2**13

PointsAt = Callable[[IntArray | slice], Rows]
"""Gives the points at some positions, so that those of a large region are never all in memory."""


class Problem(NamedTuple):
    """Points to cluster. Dense ones must lie around the origin, and be of about unit size."""

    points_at: PointsAt
    n_points: int
    n_clusters: int

    @classmethod
    def of(cls, points: Rows, n_clusters: int) -> "Problem":
        if isinstance(points, np.ndarray):
            points = points - column_means(points)
            points /= np.abs(points).max() or 1.0
        return cls(points.__getitem__, points.shape[0], n_clusters)


class _Start(NamedTuple):
    sample: FloatArray
    n_clusters: int
    seed: int


class _Shape(NamedTuple):
    n_rows: int
    n_columns: int
    n_centres: int


def kmeans(problems: Sequence[Problem], *, seed: int, exact: bool) -> list[IntArray]:
    """Label each problem's points: the best of five converged starts if `exact`, else one short start on a sample.

    Short starts of a similar size are padded to one shape and run together. A problem's shape and its random draws
    depend on nothing but itself, so neither do its labels.
    """
    labels: dict[int, IntArray] = {}
    by_shape: dict[_Shape, dict[int, _Start]] = defaultdict(dict)
    for index, (points_at, n_points, n_clusters) in enumerate(problems):
        own_seed = seed + n_points
        n_rows = n_points if exact else _round_up(min(n_points, _QUICK_ROWS_PER_CLUSTER * n_clusters), 256)
        sample = points_at(sample_rows(n_points, n_rows, own_seed))
        if not isinstance(sample, np.ndarray):
            labels[index] = _sparse_kmeans(points_at(slice(None)), n_clusters, own_seed, exact)
        elif exact:
            labels[index] = _best_of_starts(sample, n_clusters, own_seed)
        else:
            shape = _Shape(n_rows, _round_up(sample.shape[1], 16), _round_up(n_clusters, 16))
            by_shape[shape][index] = _Start(sample, n_clusters, own_seed)
    for shape, starts in by_shape.items():
        for index, centres in zip(starts, _short_starts(list(starts.values()), shape), strict=True):
            labels[index] = _nearest_centres(problems[index], centres)
    return [labels[index] for index in range(len(problems))]


def cluster_means(points: Rows, labels: IntArray, rows: IntArray | None = None) -> Rows:
    """The mean of each label's rows, where `labels[i]` belongs to `points[rows[i]]`; zero for an unused label."""
    sizes, members = np.bincount(labels), np.arange(len(labels)) if rows is None else rows
    if isinstance(points, np.ndarray) and len(sizes) * len(labels) <= _DENSE_CELLS:
        sums = np.eye(len(sizes)).take(labels, axis=1) @ points.take(members, axis=0)
    else:
        members, starts = members[np.argsort(labels, kind="stable")], np.concatenate([[0], sizes.cumsum()])
        shape = (len(sizes), points.shape[0])
        sums = sparse.csr_array((np.ones(len(labels), points.dtype), members, starts), shape=shape) @ points
    means = sums / np.maximum(sizes, 1)[:, None]
    return means if isinstance(means, np.ndarray) else means.tocsr()


def _round_up(size: int, step: int) -> int:
    return size + -size % step


def _sparse_kmeans(points: sparse.csr_array, n_clusters: int, seed: int, exact: bool) -> IntArray:
    if exact:
        with single_threaded_openmp():
            return KMeans(n_clusters, n_init=_EXACT_STARTS, random_state=seed).fit_predict(points)
    # Sparse rows are all about equally far apart, so k-means++ would spread the start little better than chance does.
    centres: sparse.csr_array = points[sample_rows(points.shape[0], n_clusters, seed)]
    for _ in range(_QUICK_ROUNDS):
        closeness = (points @ centres.T).toarray() - row_norms(centres, squared=True) / 2
        labels = np.unique(closeness.argmax(axis=1), return_inverse=True)[1]
        centres = cluster_means(points, labels)
    return labels


def _best_of_starts(points: FloatArray, n_clusters: int, seed: int) -> IntArray:
    lifted, problem = Points.of(points, np.float64).lifted, Problem(points.__getitem__, len(points), n_clusters)

    def from_start(start: int) -> IntArray:
        centres = lifted[kmeans_plusplus(points, n_clusters, random_state=start)[1]]
        _refine(lifted[None], centres[None], _EXACT_ROUNDS)
        return _nearest_centres(problem, centres[:, :-2])

    def inertia(labels: IntArray) -> float:
        return float(((points - cluster_means(points, labels)[labels]) ** 2).sum())

    return min(map(from_start, np.random.default_rng(seed).integers(2**31, size=_EXACT_STARTS)), key=inertia)


def _short_starts(starts: list[_Start], shape: _Shape) -> list[FloatArray]:
    """Return the centres that each start finds."""
    # Rows are stored as `Points` stores them. A row of zeros has no weight in any sum or draw.
    lifted = np.zeros((len(starts), shape.n_rows, shape.n_columns + 2), np.float32)
    for layer, (sample, _, _) in zip(lifted, starts, strict=True):
        layer[: len(sample), : sample.shape[1]], layer[: len(sample), -1] = sample, 1
    lifted[..., -2] = np.vecdot(lifted[..., :-2], lifted[..., :-2])
    centres = lifted[np.arange(len(starts))[:, None], _spread_rows(lifted, starts, shape.n_centres)]
    for layer, start in zip(centres, starts, strict=True):
        layer[start.n_clusters :, 0] = 1e9  # the spare centres are too far away to attract any row
    _refine(lifted, centres, _QUICK_ROUNDS)
    return [layer[:count, : sample.shape[1]] for layer, (sample, count, _) in zip(centres, starts, strict=True)]


def _spread_rows(lifted: FloatArray, starts: list[_Start], n_centres: int) -> IntArray:
    """k-means++. The largest of weight / exponential noise is a draw by weight, and needs no cumulative sum."""
    chosen = np.zeros((n_centres, len(starts)), np.intp)
    noise = np.ones((max(start.n_clusters for start in starts), *lifted.shape[:2]), np.float32)
    for index, (sample, count, seed) in enumerate(starts):
        rng = np.random.default_rng(seed)
        noise[:count, index, : len(sample)] = rng.standard_exponential((count, len(sample)), np.float32) + 1e-12
        chosen[0, index] = rng.integers(len(sample))
    layers, as_centres = np.arange(len(starts)), partners(lifted)[..., None]
    nearest = np.full(lifted.shape[:2], np.inf, np.float32)
    for step in range(1, len(noise)):
        np.minimum(nearest, (lifted @ as_centres[layers, chosen[step - 1]])[..., 0], out=nearest)
        chosen[step] = (nearest / noise[step]).argmax(axis=1)
    return chosen.T


def _refine(lifted: FloatArray, centres: FloatArray, max_rounds: int) -> None:
    """Move the centres of a stack of problems by Lloyd's rounds. A centre that loses all its rows stays where it is."""
    previous = b""
    for _ in range(max_rounds):
        centres[..., -2] = np.vecdot(centres[..., :-2], centres[..., :-2])
        squares = partners(centres) @ lifted.mT
        sums = (squares == squares.min(axis=1, keepdims=True)).astype(lifted.dtype) @ lifted
        if sums.tobytes() == previous:
            break
        sizes, previous = sums[..., -1:], sums.tobytes()
        np.divide(sums, sizes, out=centres, where=sizes > 0)


def _nearest_centres(problem: Problem, centres: FloatArray) -> IntArray:
    labels, half_norms = np.empty(problem.n_points, np.intp), np.vecdot(centres, centres) / 2
    for block in row_blocks(problem.n_points):
        closeness = problem.points_at(block) @ centres.T
        closeness -= half_norms
        closeness.argmax(axis=1, out=labels[block])
    return labels
