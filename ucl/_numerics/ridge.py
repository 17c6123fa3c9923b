"""Kernel ridge regression with an unpenalised bias, factored once for many sets of targets.

Targets are zero off `rows`, which ascend, and outputs are needed only on them, so both solvers keep just that block.
"""

from collections.abc import Iterable
from typing import Protocol

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._numerics.lowrank import inverse_root, times_upper
from ucl._runtime.threads import row_blocks


class Ridge(Protocol):
    effective_parameters: float
    """The trace of the hat matrix of all rows."""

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
        columns, row_sums, diagonal = _inverse_columns(kernel, penalties, rows)
        self.effective_parameters = len(kernel) - float(penalties @ (diagonal - row_sums**2 / row_sums.sum()))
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


def _inverse_columns(
    kernel: FloatArray, penalties: FloatArray, rows: IntArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Invert the kernel plus its penalties. Return the columns `rows`, the row sums and the diagonal."""
    system = kernel.copy()
    system.flat[:: len(kernel) + 1] += penalties
    root = inverse_root(system, float(np.finfo(system.dtype).eps))
    columns = root @ (root if len(rows) == len(root) else root[rows]).T
    return columns, root @ root.sum(axis=0), np.einsum("ij,ij->i", root, root)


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
        self.effective_parameters = 1 + len(gram) - penalty * float(np.square(self._whitener).sum())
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
