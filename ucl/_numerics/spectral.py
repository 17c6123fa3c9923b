"""Shi–Malik spectral embeddings of a region: dense, or from one low-rank factor that all regions share."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh, lapack

from ucl._numerics.arrays import FloatArray, IntArray, Rows
from ucl._numerics.distances import Measurable, as_points, column_means, gaussian_kernel, squared_distances
from ucl._numerics.kmeans import Problem
from ucl._numerics.lowrank import inverse_root
from ucl._numerics.sampling import sample_rows
from ucl._runtime.threads import map_threads, row_blocks

# Below this share of the affinity's diagonal, the factor's eigenvectors no longer resemble the true ones.
_MIN_CAPTURED = 0.5
_GRAM_ROWS = 5000


def dense_embedding(points: Rows, n_vectors: int, bandwidth: float, exact: bool = False) -> FloatArray | None:
    """The leading eigenvectors of D⁻¹A as unit columns, or None if some row has no affinity to any other."""
    affinity = gaussian_kernel(points, points, bandwidth)
    np.fill_diagonal(affinity, 0)
    degrees = affinity.sum(axis=1)
    if degrees.min() < 1e-290:
        return None
    scale = degrees**-0.5
    affinity *= scale[:, None]
    affinity *= scale
    # Scaling back magnifies the errors of rows with small degrees, so float32 will do only where the degrees are alike.
    if not exact and degrees.min() > 1e-3 * degrees.max():
        affinity = affinity.astype(np.float32)
    affinity[affinity < np.finfo(affinity.dtype).tiny ** (1 / 3)] = 0  # subnormal products slow LAPACK down
    return _unit_columns(_leading_eigenvectors(affinity, n_vectors) * (scale / scale.max())[:, None])


def sampled_embedding(points: Rows, n_vectors: int, bandwidth: float, seed: int) -> FloatArray | None:
    """`dense_embedding` of a sample. Every row then takes the mean of the sampled rows, weighted by its affinities."""
    sample = sample_rows(points.shape[0], rows_to_sample(n_vectors), seed)
    vectors = dense_embedding(points[sample], n_vectors, bandwidth)
    if vectors is None:
        return None

    def extend(block: slice) -> FloatArray:
        exponents = squared_distances(points[block], points[sample], np.float32, bandwidth * np.sqrt(2))
        is_inside = (sample >= block.start) & (sample < block.stop)
        exponents[sample[is_inside] - block.start, is_inside] = np.inf  # a row has no affinity to itself
        weights = np.exp(np.maximum(exponents.min(axis=1, keepdims=True) - exponents, -30))
        return weights @ vectors.astype(np.float32) / weights.sum(axis=1, keepdims=True)

    vectors[np.abs(vectors) < 1e-15] = 0
    return _unit_columns(np.vstack([extend(block) for block in row_blocks(points.shape[0])]))


def rows_to_sample(n_vectors: int) -> int:
    return max(96, 2 * n_vectors + 32)


@dataclass(frozen=True)
class AffinityFactor:
    """G with GGᵀ close to the Gaussian affinity of all rows; its columns are ordered by importance."""

    columns: FloatArray
    is_faithful: bool

    def embedding(self, rows: IntArray, n_vectors: int) -> Problem:
        """The rows' `dense_embedding`, to be clustered. It comes from an eigenproblem the size of `columns_needed`."""
        columns = self.columns[:, : columns_needed(n_vectors)]
        sample = columns[rows[sample_rows(len(rows), _GRAM_ROWS, 0)]]
        total = column_means(sample) * len(rows)

        def degrees_of(factor: FloatArray) -> FloatArray:
            return factor.dot(total) - np.einsum("ij,ij->i", factor, factor)

        degrees = degrees_of(sample)
        # The factor misses an outlier's few neighbours; without a floor that row would fill a whole eigenvector.
        floor = max(1e-3 * float(degrees.sum()) / len(degrees), 1e-6)
        scale = 1 / np.sqrt(np.maximum(degrees, floor))[:, None]
        sample *= scale
        vectors = _leading_eigenvectors(sample.T.dot(sample), n_vectors)
        embedded = sample.dot(vectors) * scale
        lengths = _column_lengths(embedded)
        embedded /= lengths
        centre = column_means(embedded)
        if len(sample) == len(rows):
            return Problem((embedded - centre).__getitem__, len(rows), n_vectors)

        def points_at(positions: IntArray | slice) -> FloatArray:
            factor = columns[rows[positions]]
            return factor @ (vectors / lengths) / np.maximum(degrees_of(factor), floor)[:, None] - centre

        return Problem(points_at, len(rows), n_vectors)


def columns_needed(n_vectors: int) -> int:
    return n_vectors + n_vectors // 4 + 10


def landmarks_needed(n_vectors: int) -> int:
    """One of a few sizes, so that regions share factors and a region's result does not depend on the others."""
    return next(size for size in (128, 320, 1024) if size >= columns_needed(n_vectors))


def factor_affinity(X: Rows, bandwidth: float, n_landmarks: int, seed: int) -> AffinityFactor:
    landmarks = as_points(X[sample_rows(X.shape[0], n_landmarks, seed)], np.float32)

    def kernel(points: Measurable) -> FloatArray:
        return gaussian_kernel(points, landmarks, bandwidth, np.float32)

    def mapped(points: Rows, matrix: FloatArray) -> FloatArray:
        """Return the points' kernel times the matrix, computed on threads and never whole."""
        product = np.empty((points.shape[0], matrix.shape[1]), np.float32)
        blocks = row_blocks(points.shape[0], 512)
        map_threads(
            lambda block: np.matmul(kernel(points[block]), matrix, out=product[block]), blocks, stage="prototypes"
        )
        return product

    root = inverse_root(kernel(landmarks), 1e-4)
    sample = mapped(X[sample_rows(X.shape[0], _GRAM_ROWS, seed + 1)], root)
    rotation = _leading_eigenvectors(sample.T @ sample, landmarks.shape[0])
    columns = sample @ rotation if len(sample) == X.shape[0] else mapped(X, root @ rotation)
    captured = np.einsum("ij,ij->i", columns, columns)
    # Landmarks always capture themselves, so judge by the other rows.
    others = np.sort(captured)[: max(X.shape[0] - landmarks.shape[0], 1)]
    return AffinityFactor(columns, bool(others.mean() >= _MIN_CAPTURED))


def _leading_eigenvectors(matrix: FloatArray, count: int) -> FloatArray:
    size = len(matrix)
    if size > 256 and count < size // 5:
        vectors = eigh(matrix, subset_by_index=(size - count, size - 1), check_finite=False)[1]
        # Tight clusters of eigenvalues, usual at small σ, can make the subset driver return too few.
        if vectors.shape[1] == count and np.isfinite(vectors).all():
            return vectors[:, ::-1]
    if matrix.dtype == np.float32:  # NumPy would work in float64, and take longer
        _, vectors, failed = lapack.ssyevd(matrix)
        if not failed:
            return np.ascontiguousarray(vectors[:, ::-1][:, :count])
    return np.ascontiguousarray(np.linalg.eigh(matrix)[1][:, ::-1][:, :count])


def _unit_columns(vectors: FloatArray) -> FloatArray:
    return vectors / _column_lengths(vectors)


def _column_lengths(vectors: FloatArray) -> FloatArray:
    """A column of zeros counts as having length 1, so that it can be divided by it."""
    lengths = np.sqrt(np.ones(len(vectors), vectors.dtype).dot(np.square(vectors)))
    return np.where(lengths > 0, lengths, 1)
