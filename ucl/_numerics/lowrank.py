"""The Nyström approximation of a kernel matrix, shared by spectral clustering and SURE."""

import numpy as np
from scipy.linalg import get_lapack_funcs

from ucl._numerics.arrays import FloatArray


def inverse_root(matrix: FloatArray, jitter: float) -> FloatArray:
    """An upper triangle R with RRᵀ = (matrix + jitter·I)⁻¹. The jitter grows if rounding broke definiteness.

    With the landmarks' kernel as `matrix`, the rows of `kernel(X, landmarks) @ R` are the Nyström features.
    """
    cholesky, invert = get_lapack_funcs(("potrf", "trtri"), (matrix,))
    for attempt in range(12):
        shifted = matrix.copy()
        shifted.flat[:: len(matrix) + 1] += jitter * 10**attempt
        lower, failed = cholesky(shifted.T, lower=True, overwrite_a=True)
        if not failed:
            return invert(lower, lower=True, overwrite_c=True)[0].T
    raise np.linalg.LinAlgError("A kernel matrix is not finite. Standardize the features and fit again.")
