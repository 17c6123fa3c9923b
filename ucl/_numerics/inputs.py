"""Turning what callers pass into the arrays that the numerics work on."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_array

from ucl._numerics.arrays import BoolArray, FloatArray


def as_features(X: Any) -> FloatArray:
    return check_array(X, dtype=np.float64, order="C", input_name="X")


def as_indicator(y: Any) -> BoolArray:
    """An (n, L) matrix of 0/1 or ±1, dense or sparse, as booleans."""
    matrix = check_array(y.toarray() if sparse.issparse(y) else y, input_name="y")
    if matrix.dtype == bool:
        return matrix.copy()
    stray = matrix[(matrix != 0) & (np.abs(matrix) != 1)]
    if len(stray):
        raise ValueError(
            f"Expected a matrix of 0 and 1 with one column per class, but found {stray[0]}. "
            "Mark each row's labels with 1, or pass one label per row as a 1-D array."
        )
    return matrix > 0


def check_candidates(candidates: BoolArray, n_rows: int) -> BoolArray:
    if len(candidates) != n_rows:
        raise ValueError(
            f"X has {n_rows} rows but y has {len(candidates)}. "
            "Give y one row per sample; a classes × samples matrix needs transposing."
        )
    empty = np.flatnonzero(~candidates.any(axis=1))
    if len(empty):
        raise ValueError(f"Row {empty[0]} of y has no candidate. Give every row at least one, or drop the row.")
    return candidates
