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
