"""Kernel ridge regression with an unpenalised bias, factored once for many sets of targets.

Targets are zero off `rows`, and outputs are needed only on them, so both solvers keep just that block.
"""

from collections.abc import Iterable
from typing import Protocol

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._numerics.lowrank import inverse_root, times_upper


class Ridge(Protocol):
    def outputs(self, targets: FloatArray) -> FloatArray:
        """The fit's values on `rows`, for targets of shape (len(rows),) or (len(rows), q)."""

    def solve(self, targets: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Coefficients and bias: a new point scores `kernel_row @ coefficients + bias`."""


class ExactRidge:
    def __init__(self, kernel: FloatArray, penalty: float | FloatArray, rows: IntArray | None = None) -> None:
        n = len(kernel)
        self._rows = np.arange(n) if rows is None else rows
        penalties = np.broadcast_to(penalty, n)
        order = np.concatenate([np.setdiff1d(np.arange(n), self._rows), self._rows])
        system = kernel[np.ix_(order, order)]
        system.flat[:: n + 1] += penalties[order]
        lower = np.linalg.cholesky(system)
        # With `rows` last, their columns of L⁻¹ are zero but for the inverse of the trailing block.
        first = n - len(self._rows)
        columns = np.zeros((n, len(self._rows)), order="F")
        columns[first:] = solve_triangular(lower[first:, first:], np.eye(n - first), lower=True, check_finite=False)
        inverse = solve_triangular(lower.T, columns, overwrite_b=True, check_finite=False)
        ones = cho_solve((lower.T, False), np.ones(n), check_finite=False)
        self._to_bias = ones[first:] / ones.sum()
        inverse -= np.outer(ones, self._to_bias)
        self._to_coefficients = inverse[np.argsort(order)]
        self._hat = np.eye(n - first) - penalties[self._rows, None] * inverse[first:]

    def outputs(self, targets: FloatArray) -> FloatArray:
        return self._hat @ targets

    def solve(self, targets: FloatArray) -> tuple[FloatArray, FloatArray]:
        return self._to_coefficients @ targets, self._to_bias @ targets


class LandmarkRidge:
    """Ridge regression on Nyström features, in float32: linear in n, with no n×n array."""

    def __init__(
        self,
        root: FloatArray,
        origin: FloatArray,
        kernel_blocks: Iterable[tuple[slice, FloatArray]],
        penalty: float,
        rows: IntArray,
    ) -> None:
        """`kernel_blocks` yields consecutive training rows with their kernel values against the landmarks.

        `root` is the landmarks' `inverse_root`. Measured from `origin`, a rough mean of those values, the features'
        Gram matrix stays within float32's precision.
        """
        self._root, gram = root, np.zeros(root.shape, root.dtype)
        total, kept, self._n_rows = np.zeros(len(gram), gram.dtype), [], 0
        for block, kernel in kernel_blocks:
            kernel -= origin
            features = times_upper(kernel, root)
            gram += features.T @ features
            total += features.sum(axis=0)
            kept.append(features[rows[(rows >= block.start) & (rows < block.stop)] - block.start])
            self._n_rows = block.stop
        mean = total / self._n_rows
        self._whitener = inverse_root(gram - np.outer(total, mean), penalty)
        self._basis = (np.vstack(kept) - mean) @ self._whitener
        self._mean = mean + origin @ root
        # With few rows, their block of the hat matrix is quicker to apply than its two factors.
        self._hat = self._basis @ self._basis.T + 1 / self._n_rows if len(rows) < 2 * len(root) else None

    def outputs(self, targets: FloatArray) -> FloatArray:
        if self._hat is not None:
            return self._hat @ targets.astype(np.float32)
        return self._basis @ (self._basis.T @ targets.astype(np.float32)) + targets.sum(axis=0) / self._n_rows

    def solve(self, targets: FloatArray) -> tuple[FloatArray, FloatArray]:
        weights = self._whitener @ (self._basis.T @ targets.astype(np.float32))
        return self._root @ weights, targets.sum(axis=0) / self._n_rows - self._mean @ weights
