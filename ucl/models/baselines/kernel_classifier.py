"""The base of the baselines that end in one exact kernel regression on the plain features."""

import numpy as np

from ucl._numerics.arrays import FloatArray
from ucl._runtime.threads import row_blocks
from ucl.models.base import PartialLabelClassifier
from ucl.models.feature_maps import PlainFeatures
from ucl.models.kernels import Kernel

MAX_DENSE_ROWS = 20_000


class KernelClassifier(PartialLabelClassifier):
    _coefficients: FloatArray
    _bias: FloatArray

    def _fit_kernel(self, X: FloatArray) -> FloatArray:
        if len(X) > MAX_DENSE_ROWS:
            raise ValueError(
                f"{type(self).__name__} needs n×n matrices and takes up to {MAX_DENSE_ROWS:,} rows; got {len(X):,}. "
                "Fit it on a sample."
            )
        self._kernel = Kernel.on(PlainFeatures(), 0, X)
        return self._kernel.of_features(self._kernel.support)

    def _scores(self, X: FloatArray) -> FloatArray:
        return np.vstack([self._kernel.of(X[block]) @ self._coefficients + self._bias for block in row_blocks(len(X))])
