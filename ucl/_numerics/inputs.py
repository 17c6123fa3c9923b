"""Turning what callers pass into the arrays that the numerics work on."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_array

from ucl._numerics.arrays import BoolArray, Rows

# Up to this size a sparse matrix is made dense, which is faster and gives exactly the dense result.
SMALL_CELLS = 2**22


def without_matrix_class(array: Any) -> Any:
    """scikit-learn refuses `np.matrix`, which `todense()` returns."""
    return np.asarray(array) if isinstance(array, np.matrix) else array


def without_frame(labels: Any) -> Any:
    """A DataFrame of one column stands for that column."""
    return labels.iloc[:, 0] if hasattr(labels, "columns") and np.shape(labels)[1] == 1 else labels


def refuse_text_columns(table: Any, what: str) -> None:
    """NumPy would name only the first text that it can't convert, and not its column."""
    for name, column in table.items() if hasattr(table, "iloc") and hasattr(table, "columns") else ():
        try:
            if column.dtype.kind not in "biufc":
                column.dropna().astype(float)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"{what} must hold numbers, but its column {name!r} does not. Leave that out, or let "
                "ucl.datasets.read_dataset(frame) sort the columns into features and labels."
            ) from error


def as_features(X: Any) -> Rows:
    is_plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64 and X.flags.c_contiguous
    if is_plain and X.size and np.isfinite(X).all():
        return X  # as every stage within a fit gets it
    checked = check_array(without_matrix_class(X), accept_sparse="csr", dtype=np.float64, order="C", input_name="X")
    return in_cheaper_form(checked)


def in_cheaper_form(X: Rows) -> Rows:
    """Sparse rows stay sparse only if they are many and mostly zero."""
    if isinstance(X, np.ndarray):
        return X
    n_cells = X.shape[0] * X.shape[1]
    return X.toarray() if n_cells <= max(SMALL_CELLS, 4 * X.nnz) else as_sparse(X)


def as_sparse(X: Rows) -> Rows:
    rows = sparse.csr_array(X)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def as_indicator(y: Any) -> BoolArray:
    """An (n, L) matrix of 0/1 or ±1, dense or sparse, as booleans."""
    if type(y) is np.ndarray and y.ndim == 2 and y.dtype == bool and y.size:
        return y.copy()
    refuse_text_columns(y, "A matrix of candidates")
    matrix = check_array(y.toarray() if sparse.issparse(y) else without_matrix_class(y), input_name="y")
    if matrix.dtype == bool:
        return matrix.copy()
    stray = matrix[(matrix != 0) & (np.abs(matrix) != 1)]
    if len(stray):
        raise ValueError(
            f"Expected a matrix of 0 and 1 with one column per class, but found {stray[0]}. "
            "Mark each row's labels with 1, or pass a set of labels for each row, or one label a row as a 1-D array."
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
