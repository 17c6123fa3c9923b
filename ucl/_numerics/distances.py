"""Euclidean distances and Gaussian kernels, by matrix multiplication."""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from ucl._numerics.arrays import FloatArray, Rows
from ucl._runtime.threads import row_blocks


def squared_distances(A: Rows, B: Rows, dtype: type = np.float64, unit: float = 1.0) -> FloatArray:
    """Squared distances between rows, in multiples of `unit`: (A.shape[0], B.shape[0])."""
    if not (isinstance(A, np.ndarray) and isinstance(B, np.ndarray)):
        return (euclidean_distances(A, B, squared=True) / unit**2).astype(dtype, copy=False)
    # Centring and scaling before the cast is what makes float32 safe on any data.
    centre = B.mean(axis=0)
    left, right = _lift(A, centre, unit, dtype), _lift(B, centre, unit, dtype)
    # The right side's rows become (−2x, 1, ‖x‖²).
    right[:, :-2] *= -2
    right[:, -2:] = right[:, :-3:-1].copy()
    squared = left @ right.T
    return np.abs(squared, out=squared)


def _lift(points: FloatArray, centre: FloatArray, unit: float, dtype: type) -> FloatArray:
    """Rows (x, ‖x‖², 1), with which one product gives ‖a‖² − 2a·b + ‖b‖²."""
    lifted: FloatArray = np.ones((len(points), points.shape[1] + 2), dtype=dtype)
    coordinates = lifted[:, :-2]
    np.multiply(points - centre, 1 / unit, out=coordinates, casting="same_kind")
    lifted[:, -2] = np.einsum("ij,ij->i", coordinates, coordinates)
    return lifted


def distances(A: Rows, B: Rows) -> FloatArray:
    squared = squared_distances(A, B)
    return np.sqrt(squared, out=squared)


def gaussian_kernel(A: Rows, B: Rows, bandwidth: float, dtype: type = np.float64) -> FloatArray:
    exponent = squared_distances(A, B, dtype, unit=bandwidth * np.sqrt(2))
    np.negative(exponent, out=exponent)
    if dtype is np.float32:
        # Products of smaller values are subnormal, which slows BLAS a hundredfold.
        np.maximum(exponent, -30, out=exponent)
    return np.exp(exponent, out=exponent)


def mean_distance(X: Rows) -> float:
    """The mean over distinct pairs of rows, or 1 where all rows are alike."""
    total = 0.0
    for block in row_blocks(X.shape[0], 256):
        upper = distances(X[block], X[block.start :])
        size = len(upper)
        total += (upper[:, :size].sum() - np.trace(upper)) / 2 + upper[:, size:].sum()
    mean = total / max(X.shape[0] * (X.shape[0] - 1) / 2, 1)
    # A mean this far below the values is their rounding error.
    return float(mean) if mean > 1e-12 * abs(X).max() else 1.0
