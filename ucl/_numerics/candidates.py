"""Values that exist only at a row's candidates."""

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray


def uniform_confidence(candidates: BoolArray) -> FloatArray:
    return candidates / candidates.sum(axis=1, keepdims=True)


def top_candidate(scores: FloatArray, candidates: BoolArray) -> IntArray:
    return np.where(candidates, scores, -np.inf).argmax(axis=1)


def unpack(values: FloatArray, candidates: BoolArray) -> FloatArray:
    """Spread one value per candidate over an (n, L) matrix."""
    matrix = np.zeros(candidates.shape)
    matrix[candidates] = values
    return matrix
