"""Weights that rebuild a row from its neighbours."""

import numpy as np
from scipy.optimize import lsq_linear, nnls

from ucl._numerics.arrays import FloatArray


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
