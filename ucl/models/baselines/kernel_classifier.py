"""The base of the baselines that end in one exact kernel regression on the plain features."""

from collections.abc import Callable

import numpy as np
import psutil
from scipy.linalg import cho_factor, cho_solve

from ucl._numerics.arrays import FloatArray, Rows
from ucl._runtime.threads import row_blocks
from ucl.models.base import PartialLabelClassifier
from ucl.models.feature_maps import PlainFeatures
from ucl.models.regressions import Kernel

MAX_DENSE_ROWS = 20_000
Solver = Callable[[FloatArray], tuple[FloatArray, FloatArray]]
"""From targets to coefficients and bias."""


class KernelClassifier(PartialLabelClassifier):
    _works_on_sparse = True
    _coefficients: FloatArray
    _bias: FloatArray

    def _fit_kernel(self, X: Rows) -> FloatArray:
        """Return the n×n kernel, or refuse at once if there is no room for it."""
        n_rows, name = X.shape[0], type(self).__name__
        if n_rows > MAX_DENSE_ROWS:
            raise ValueError(
                f"{name} needs n×n matrices and takes up to {MAX_DENSE_ROWS:,} rows; got {n_rows:,}. "
                "Fit it on a sample."
            )
        n_bytes = 8 * n_rows**2
        try:
            if n_bytes > psutil.virtual_memory().available:
                raise MemoryError
            kernel = np.empty((n_rows, n_rows))
        except MemoryError:
            raise ValueError(
                f"{name} needs {n_bytes / 1e9:.1f} GB here, which is not free. Fit it on a sample."
            ) from None
        self._kernel = Kernel.on(PlainFeatures(), 0, X)
        for block in row_blocks(n_rows, 1024):
            kernel[block] = self._kernel.of(X[block])
        return kernel

    def _scores(self, X: Rows) -> FloatArray:
        return np.vstack(
            [self._kernel.of(X[block]) @ self._coefficients + self._bias for block in row_blocks(X.shape[0])]
        )


def ridge_solver(kernel: FloatArray, penalty: float) -> Solver:
    """Factorise a kernel ridge regression with a bias, in the kernel's own memory."""
    kernel.flat[:: len(kernel) + 1] += penalty + len(kernel) * np.finfo(float).eps
    factor = cho_factor(kernel.T, overwrite_a=True, check_finite=False)
    of_ones = cho_solve(factor, np.ones(len(kernel)), check_finite=False)

    def solve(targets: FloatArray) -> tuple[FloatArray, FloatArray]:
        bias = of_ones @ targets / of_ones.sum()
        return cho_solve(factor, targets - bias, check_finite=False), bias

    return solve
