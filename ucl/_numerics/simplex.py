"""Euclidean projection onto the simplex over each row's candidates."""

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray


def project_to_candidates(values: FloatArray, candidates: BoolArray) -> FloatArray:
    """The nearest rows that are non-negative, sum to 1 and are zero off the candidates."""
    masked = np.where(candidates, values, -np.inf)
    ranked = np.ascontiguousarray(np.sort(masked, axis=1).T[::-1])
    # The threshold (s_1 + … + s_r − 1)/r rises exactly while s_r stays above it, so its maximum is the one to use.
    threshold = ((ranked.cumsum(axis=0) - 1) / np.arange(1, len(ranked) + 1)[:, None]).max(axis=0)
    return np.maximum(masked - threshold[:, None], 0)
