"""Kernel ridge regression with an unpenalised bias, factored once for many sets of targets.

Targets are zero off `rows`, which ascend, and outputs are needed only on them, so both solvers keep just that block.
"""

from collections.abc import Iterable
from typing import Protocol

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._numerics.lowrank import inverse_root, times_upper
from ucl._runtime.threads import row_blocks


class Ridge(Protocol):
    def outputs(self, targets: FloatArray) -> FloatArray:
        """The fit's values on `rows`, for targets of shape (len(rows),) or (len(rows), q)."""

    def solve(self, targets: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Coefficients and bias: a new point scores `kernel_row @ coefficients + bias`."""

    def leverages(self) -> FloatArray:
        """For each of `rows`, the weight of its own target in its output."""


class ExactRidge:
    """It works in the kernel's precision."""

    def __init__(self, kernel: FloatArray, penalty: float | FloatArray, rows: IntArray | None = None) -> None:
        rows = np.arange(len(kernel)) if rows is None else rows
        penalties = np.broadcast_to(penalty, len(kernel)).astype(kernel.dtype)
        columns, row_sums = _inverse_columns(kernel, penalties, rows)
        self._to_bias = row_sums[rows] / row_sums.sum()
        columns -= np.outer(row_sums, self._to_bias)
        self._to_coefficients = columns
        self._hat = -penalties[rows, None] * columns[rows]
        self._hat.flat[:: len(rows) + 1] += 1

    def outputs(self, targets: FloatArray) -> FloatArray:
        return self._hat @ targets

    def solve(self, targets: FloatArray) -> tuple[FloatArray, FloatArray]:
        return self._to_coefficients @ targets, self._to_bias @ targets

    def leverages(self) -> FloatArray:
        return self._hat.diagonal()


def _inverse_columns(kernel: FloatArray, penalties: FloatArray, rows: IntArray) -> tuple[FloatArray, FloatArray]:
    """Of the inverse of the kernel with the penalties on its diagonal: the columns `rows`, and the sum of each row."""
    n, first = len(kernel), len(kernel) - len(rows)
    order = np.concatenate([np.setdiff1d(np.arange(n), rows), rows])
    system = kernel[np.ix_(order, order)] if first else kernel.copy()
    system.flat[:: n + 1] += penalties[order]
    if not first:
        root = inverse_root(system, float(np.finfo(system.dtype).eps))
        inverse = root @ root.T
        return inverse, inverse.sum(axis=1)
    lower = np.linalg.cholesky(system)
    # With `rows` last, their columns of L⁻¹ are zero but for the inverse of the trailing block.
    columns = np.zeros((n, len(rows)), kernel.dtype, order="F")
    columns[first:] = solve_triangular(lower[first:, first:], np.eye(len(rows)), lower=True, check_finite=False)
    inverse = solve_triangular(lower.T, columns, overwrite_b=True, check_finite=False)
    row_sums = cho_solve((lower.T, False), np.ones(n, kernel.dtype), check_finite=False)
    return inverse[np.argsort(order)], row_sums[np.argsort(order)]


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
        total, self._basis = np.zeros(len(gram), gram.dtype), np.empty((len(rows), len(gram)), gram.dtype)
        for block, kernel in kernel_blocks:
            kernel -= origin
            features = times_upper(kernel, root)
            gram += features.T @ features
            total += features.sum(axis=0)
            within = slice(*np.searchsorted(rows, [block.start, block.stop]))
            self._basis[within] = features[rows[within] - block.start]
            self._n_rows = block.stop
        mean = total / self._n_rows
        self._whitener = inverse_root(gram - np.outer(total, mean), penalty)
        for block in row_blocks(len(rows)):
            self._basis[block] = (self._basis[block] - mean) @ self._whitener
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

    def leverages(self) -> FloatArray:
        return np.einsum("ij,ij->i", self._basis, self._basis) + 1 / self._n_rows
