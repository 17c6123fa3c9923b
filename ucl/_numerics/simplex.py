"""Euclidean projection onto the simplex over each row's candidates."""

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray


def project_to_candidates(values: FloatArray, candidates: BoolArray) -> FloatArray:
    """The nearest rows that are non-negative, sum to 1 and are zero off the candidates."""
    # Michelot's method: lower all values equally until they sum to 1, drop those that fall below 0, and repeat.
    # With a row's few values down a column, every step runs over long stretches of memory.
    is_kept = np.array(candidates.T, values.dtype, order="C")
    columns, ones = np.where(is_kept, values.T, 0), np.ones(len(is_kept), values.dtype)
    while True:
        lowered = columns - (ones.dot(columns) - 1) / ones.dot(is_kept)
        lowered *= is_kept
        if not lowered.min() < 0:
            return lowered.T
        is_kept *= lowered >= 0
        columns *= is_kept
