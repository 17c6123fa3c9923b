"""The partial-label losses. Each is a mean over rows, and treats its weights as constants in the gradient."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_softmax, logsumexp

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._numerics.candidates import softmax_within, top_candidate, uniform_confidence

_LEVERAGE = 2
"""LWS's β: how much more a non-candidate's loss counts than a candidate's."""


class Loss(NamedTuple):
    measure: Callable[[FloatArray, BoolArray, FloatArray], tuple[float, FloatArray]]
    """From logits, candidates and weights: the loss, and its gradient by the logits."""
    renew: Callable[[FloatArray, BoolArray], FloatArray] | None = None
    """From logits and candidates: the weights of the next step."""
    start: Callable[[BoolArray], FloatArray] = uniform_confidence


def _cross_entropy(logits: FloatArray, candidates: BoolArray, weights: FloatArray) -> tuple[float, FloatArray]:
    log_shares = log_softmax(logits, axis=1)
    return -float((weights * log_shares).sum()) / len(logits), (np.exp(log_shares) - weights) / len(logits)


def _set_likelihood(logits: FloatArray, candidates: BoolArray, weights: FloatArray) -> tuple[float, FloatArray]:
    log_shares = log_softmax(logits, axis=1)
    loss = -float(logsumexp(np.where(candidates, log_shares, -np.inf), axis=1).mean())
    return loss, (np.exp(log_shares) - softmax_within(logits, candidates)) / len(logits)


def _leveraged(logits: FloatArray, candidates: BoolArray, weights: FloatArray) -> tuple[float, FloatArray]:
    high = expit(logits)
    loss = float((weights * np.where(candidates, 1 - high, _LEVERAGE * high)).sum())
    slopes = weights * high * (1 - high)
    return loss / len(logits), np.where(candidates, -slopes, _LEVERAGE * slopes) / len(logits)


def _shares_on_either_side(logits: FloatArray, candidates: BoolArray) -> FloatArray:
    return softmax_within(logits, candidates) + softmax_within(logits, ~candidates)


def _even_over_all_classes(candidates: BoolArray) -> FloatArray:
    return np.full(candidates.shape, 1 / candidates.shape[1])


def _most_activated(logits: FloatArray, candidates: BoolArray) -> FloatArray:
    """The authors mask by multiplying, and so pick a non-candidate where all candidates' values are negative."""
    best = top_candidate(logits * np.abs(1 - logits), candidates)
    return (best[:, None] == np.arange(logits.shape[1])).astype(logits.dtype)


LOSSES = {
    "average": Loss(_cross_entropy),
    "cc": Loss(_set_likelihood),
    "proden": Loss(_cross_entropy, softmax_within),
    "lws": Loss(_leveraged, _shares_on_either_side, _even_over_all_classes),
    "cavl": Loss(_cross_entropy, _most_activated),
}
