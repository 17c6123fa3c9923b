"""Values that exist only at a row's candidates."""

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray


def uniform_confidence(candidates: BoolArray) -> FloatArray:
    return candidates / candidates.sum(axis=1, keepdims=True)


def softmax_within(logits: FloatArray, allowed: BoolArray) -> FloatArray:
    """Each row's softmax over its allowed columns; zeros for a row that has none."""
    masked = np.where(allowed, logits, np.finfo(logits.dtype).min / 2)
    masked -= masked.max(axis=1, keepdims=True)
    # Anything smaller would be subnormal in float32, which slows later products a hundredfold.
    weights = np.exp(np.maximum(masked, -60, out=masked), out=masked) * allowed
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)


def top_candidate(scores: FloatArray, candidates: BoolArray) -> IntArray:
    return np.where(candidates, scores, -np.inf).argmax(axis=1)


def unpack(values: FloatArray, candidates: BoolArray) -> FloatArray:
    """Spread one value per candidate over an (n, L) matrix."""
    matrix = np.zeros(candidates.shape)
    matrix[candidates] = values
    return matrix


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
