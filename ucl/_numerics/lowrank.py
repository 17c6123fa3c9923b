"""The Nyström approximation of a kernel matrix, shared by spectral clustering and SURE."""

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._runtime.threads import row_blocks

_BLOCK = 64
_NOT_FINITE = "A kernel matrix is not finite. Standardize the features and fit again."


def cholesky(matrix: FloatArray, jitter: float) -> FloatArray:
    """A lower triangle L with LLᵀ = matrix + jitter·I. The jitter grows if rounding broke definiteness."""
    factorise = get_lapack_funcs("potrf", (matrix,))
    for attempt in range(12):
        shifted = matrix.copy()
        shifted.flat[:: len(matrix) + 1] += jitter * 10**attempt
        lower, failed = factorise(shifted.T, lower=True, overwrite_a=True)
        if not failed:
            return lower
    raise np.linalg.LinAlgError(_NOT_FINITE)


def inverse_root(matrix: FloatArray, jitter: float) -> FloatArray:
    """An upper triangle R with RRᵀ = (matrix + jitter·I)⁻¹.

    With the landmarks' kernel as `matrix`, the rows of `kernel(X, landmarks) @ R` are the Nyström features.
    """
    return _invert_lower(cholesky(matrix, jitter)).T


def essential_landmarks(kernel: FloatArray, tolerance: float) -> tuple[IntArray, FloatArray]:
    """The landmarks that explain all the others to within `tolerance`, and the `inverse_root` of their kernel."""
    if not np.isfinite(kernel.sum()):
        raise np.linalg.LinAlgError(_NOT_FINITE)
    factor, pivots, rank, _ = get_lapack_funcs("pstrf", (kernel,))(kernel.T, tol=tolerance, lower=True)
    return pivots[:rank] - 1, _invert_lower(factor[:rank, :rank]).T


def times_upper(matrix: FloatArray, upper: FloatArray) -> FloatArray:
    """`matrix @ upper`, skipping most of the triangle's zeros. SciPy's `trmm` would hold the interpreter lock."""
    product = np.empty_like(matrix)
    for columns in row_blocks(len(upper), _BLOCK):
        np.matmul(matrix[:, : columns.stop], upper[: columns.stop, columns], out=product[:, columns])
    return product


def _invert_lower(lower: FloatArray) -> FloatArray:
    """Invert a matrix's lower triangle. Halves and BLAS's solver are each over twice as fast as LAPACK's `trtri`."""
    if len(lower) <= 2 * _BLOCK:
        identity = np.eye(len(lower), dtype=lower.dtype, order="F")
        return get_blas_funcs("trsm", (lower,))(1, lower, identity, lower=True, overwrite_b=True)
    half, inverse = len(lower) // 2, np.zeros_like(lower)
    first = inverse[:half, :half] = _invert_lower(lower[:half, :half])
    second = inverse[half:, half:] = _invert_lower(lower[half:, half:])
    inverse[half:, :half] = -second @ (lower[half:, :half] @ first)
    return inverse
