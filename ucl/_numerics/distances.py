"""Euclidean distances and the kernels on them, by matrix multiplication."""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from ucl._numerics.arrays import FloatArray, Rows
from ucl._runtime.threads import map_threads, row_blocks


def squared_distances(A: Rows, B: Rows, dtype: type = np.float64, unit: float = 1.0) -> FloatArray:
    """Squared distances between rows, in multiples of `unit`: (A.shape[0], B.shape[0])."""
    squared = _scaled_squares(A, B, dtype, unit)
    return np.abs(squared, out=squared)


def _scaled_squares(A: Rows, B: Rows, dtype: type, unit: float, sign: int = 1) -> FloatArray:
    """One product of the rows (a, ‖a‖², 1) and ±(−2b, 1, ‖b‖²). Rounding can leave a value on the wrong side of 0."""
    if not (isinstance(A, np.ndarray) and isinstance(B, np.ndarray)):
        return (sign * euclidean_distances(A, B, squared=True) / unit**2).astype(dtype, copy=False)
    # Centring and scaling before the cast is what makes float32 safe on any data.
    centre = B.sum(axis=0) / len(B)
    left = _lift(A, centre, unit, dtype)
    right = left.copy() if B is A else _lift(B, centre, unit, dtype)
    right[:, :-2] *= -2 * sign
    right[:, -1], right[:, -2] = sign * right[:, -2], sign
    return left @ right.T


def _lift(points: FloatArray, centre: FloatArray, unit: float, dtype: type) -> FloatArray:
    lifted: FloatArray = np.empty((len(points), points.shape[1] + 2), dtype=dtype)
    coordinates = lifted[:, :-2]
    if unit == 1:
        np.subtract(points, centre, out=coordinates, casting="same_kind")
    else:
        np.multiply(points - centre, 1 / float(unit), out=coordinates, casting="same_kind")
    lifted[:, -2], lifted[:, -1] = np.einsum("ij,ij->i", coordinates, coordinates), 1
    return lifted


def distances(A: Rows, B: Rows, dtype: type = np.float64) -> FloatArray:
    if dtype is np.float32 and not 1e-6 < abs(B).max() < 1e6:
        dtype = np.float64  # their squares might not fit
    squared = squared_distances(A, B, dtype)
    return np.sqrt(squared, out=squared)


def gaussian_kernel(A: Rows, B: Rows, bandwidth: float, dtype: type = np.float64) -> FloatArray:
    exponent = _scaled_squares(A, B, dtype, bandwidth * np.sqrt(2), sign=-1)
    # Products of smaller float32 values are subnormal, which slows BLAS a hundredfold.
    np.clip(exponent, -30 if dtype is np.float32 else -np.inf, 0, out=exponent)
    return np.exp(exponent, out=exponent)


def laplacian_kernel(A: Rows, B: Rows, bandwidth: float, dtype: type = np.float64) -> FloatArray:
    """exp(−distance / 2·bandwidth). It has a peak where the Gaussian is flat, so the nearest rows count for more."""
    exponent = np.sqrt(squared_distances(A, B, dtype, 2 * bandwidth))
    np.minimum(exponent, 30, out=exponent)
    return np.exp(np.negative(exponent, out=exponent), out=exponent)


def mean_distance(X: Rows, stage: str | None = None) -> float:
    """The mean over distinct pairs of rows, or 1 where all rows are alike. With a `stage`, it runs on threads."""

    def sum_of_block(block: slice) -> float:
        upper = distances(X[block], X[block.start :])
        size = len(upper)
        return (upper[:, :size].sum() - np.trace(upper)) / 2 + upper[:, size:].sum()

    blocks = row_blocks(X.shape[0], 256)
    total = sum(map_threads(sum_of_block, blocks, stage=stage) if stage else map(sum_of_block, blocks))
    mean = total / max(X.shape[0] * (X.shape[0] - 1) / 2, 1)
    # A mean this far below the values is their rounding error.
    return float(mean) if mean > 1e-12 * abs(X).max() else 1.0
