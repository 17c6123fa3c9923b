"""Weights that rebuild a row from its neighbours."""

import numpy as np
from scipy import sparse
from scipy.optimize import lsq_linear, nnls

from ucl._numerics.arrays import FloatArray, IntArray, Rows
from ucl._runtime.threads import row_blocks


def non_negative_weights(parts: FloatArray, target: FloatArray) -> FloatArray:
    """w ≥ 0 that minimises ‖target − w @ parts‖."""
    if not len(parts):
        return np.zeros(0)
    try:
        return nnls(parts.T, target, maxiter=30 * len(parts))[0]
    except RuntimeError:  # the active set can cycle on duplicate neighbours
        return lsq_linear(parts.T, target, bounds=(0, np.inf)).x


def convex_weights(differences: FloatArray) -> FloatArray:
    """w on the simplex that minimises ‖w @ differences‖. Rescaling one non-negative solution gives it exactly."""
    parts = np.column_stack([differences, np.ones(len(differences))])
    target = np.zeros(parts.shape[1])
    target[-1] = 1
    weights = non_negative_weights(parts, target)
    return weights / (weights.sum() or 1)


def local_coordinates(X: Rows, groups: IntArray) -> FloatArray:
    """Return each group of rows in a basis of its own span: (groups, rows of a group, at most as many columns).

    Lengths and angles within a group are kept, so the weights above cost the same however wide or sparse X is.
    """
    size = groups.shape[1]
    if isinstance(X, np.ndarray) and X.shape[1] <= size:
        return X[groups]
    coordinates = np.empty((len(groups), size, size))
    for block in row_blocks(len(groups), 128):
        values, vectors = np.linalg.eigh(_inner_products(X[groups[block].ravel()], size))
        coordinates[block] = vectors * np.sqrt(np.maximum(values, 0))[:, None]
    return coordinates


def _inner_products(rows: Rows, size: int) -> FloatArray:
    """Return the Gram matrix of each run of `size` rows."""
    n_rows, width = rows.shape
    if isinstance(rows, np.ndarray):
        return rows.reshape(-1, size, width) @ rows.reshape(-1, size, width).mT
    # With columns of its own for each run, one sparse product gives only the blocks that are wanted.
    cells = rows.tocoo()
    columns = np.unique(cells.row // size * np.int64(width) + cells.col, return_inverse=True)[1]
    apart = sparse.csr_array((cells.data, (cells.row, columns)), shape=(n_rows, len(columns) + 1))
    products, gram = (apart @ apart.T).tocoo(), np.zeros((n_rows, size))
    gram[products.row, products.col % size] = products.data
    return gram.reshape(-1, size, size)
