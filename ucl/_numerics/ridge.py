"""Kernel ridge regression with an unpenalised bias, factored once for many sets of targets.

Targets are zero off `rows`, which ascend, and outputs are needed only on them, so both solvers keep just that block.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._numerics.lowrank import inverse_root, times_upper
from ucl._runtime.threads import map_threads, row_blocks

_THREADED_TARGETS = 3000


class Ridge(Protocol):
    effective_parameters: float
    """The trace of the hat matrix of all rows."""

    def outputs(self, targets: FloatArray) -> FloatArray:
        """The fit's values on `rows`, for targets of shape (len(rows),) or (len(rows), q)."""

    def solve(self, targets: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Coefficients and bias: a new point scores `kernel_row @ coefficients + bias`."""

    def leverages(self) -> FloatArray:
        """For each of `rows`, the weight of its own target in its output."""


def outputs_of(ridges: Sequence[Ridge], targets: Sequence[FloatArray]) -> list[FloatArray]:
    """Return each regression's outputs for its own targets. Large regressions run on threads."""
    if sum(map(len, targets)) < _THREADED_TARGETS:
        return [ridge.outputs(own) for ridge, own in zip(ridges, targets, strict=True)]
    return map_threads(lambda index: ridges[index].outputs(targets[index]), range(len(ridges)), stage=None)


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


class RowCounts(NamedTuple):
    total: int
    with_targets: int
    weight_of_others: float = 1.0
    """More than 1 where a sample stands for the rows whose targets are always zero."""


class LandmarkRidge:
    """Ridge regression on Nyström features, in float32: linear in n, with no n×n array."""

    def __init__(
        self,
        root: FloatArray,
        origin: FloatArray,
        kernel_blocks: Iterable[FloatArray],
        penalty: float,
        counts: RowCounts,
    ) -> None:
        """`kernel_blocks` yields the training rows' kernel values against the landmarks: first those of `rows`.

        `root` is the landmarks' `inverse_root`. Measured from `origin`, a rough mean of those values, the features'
        Gram matrix stays within float32's precision.
        """
        self._root, self._n_rows, size = root, counts.total, len(root)
        gram, total = np.zeros(root.shape, root.dtype), np.zeros(size, root.dtype)
        # The last column is a constant, which stands for the bias.
        self._basis = np.empty((counts.with_targets, size + 1), root.dtype)
        varying = unfilled = self._basis[:, :-1]
        for kernel in kernel_blocks:
            kernel -= origin
            features, n_own = times_upper(kernel, root), min(len(unfilled), len(kernel))
            unfilled[:n_own], unfilled = features[:n_own], unfilled[n_own:]
            scales = np.ones(len(features), root.dtype)
            if counts.weight_of_others != 1:
                scales[n_own:] = counts.weight_of_others**0.5
                features *= scales[:, None]
            gram += features.T @ features
            total += scales @ features
        mean = total / self._n_rows
        self._whitener = inverse_root(gram - total[:, None] * mean, penalty)
        self.effective_parameters = 1 + size - penalty * float(np.einsum("ij,ij", self._whitener, self._whitener))
        for block in row_blocks(len(varying)):
            np.matmul(varying[block] - mean, self._whitener, out=varying[block])
        self._basis[:, -1] = self._n_rows**-0.5
        self._mean = mean + origin @ root
        # With few rows, their block of the hat matrix is quicker to apply than its two factors.
        self._hat = self._basis @ self._basis.T if len(varying) < 2 * size else None

    def outputs(self, targets: FloatArray) -> FloatArray:
        targets = targets.astype(np.float32, copy=False)
        return self._basis.dot(self._basis.T.dot(targets)) if self._hat is None else self._hat.dot(targets)

    def solve(self, targets: FloatArray) -> tuple[FloatArray, FloatArray]:
        weights = self._whitener @ (self._basis.T @ targets.astype(np.float32))[:-1]
        return self._root @ weights, targets.sum(axis=0) / self._n_rows - self._mean @ weights

    def leverages(self) -> FloatArray:
        return np.vecdot(self._basis, self._basis)
