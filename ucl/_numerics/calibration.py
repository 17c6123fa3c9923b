"""Turning scores into probabilities with no true label: a good probability puts its weight on the candidates."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

from ucl._numerics.arrays import BoolArray, FloatArray

_SHARPNESS_RANGE = (1.0, 40.0)
_STANDARD_ERRORS = 2


class Calibration(NamedTuple):
    sharpness: float
    """What to multiply the scores by before a softmax."""
    log_likelihood: float
    """The mean log of the probability that a row's candidates then get together."""


def calibrate(scores: FloatArray, candidates: BoolArray) -> Calibration:
    """The sharpness that makes the sets likeliest. A row's scores must have been learned without it."""
    # With a column per row, the sums below run along the faster axis.
    gaps, allowed = (scores - scores.max(axis=1, keepdims=True)).T.astype(float, order="C"), candidates.T.copy()

    def loss(log_sharpness: float) -> float:
        weights = np.exp(np.exp(log_sharpness) * gaps)
        return -np.mean(np.log((weights * allowed).sum(axis=0) / weights.sum(axis=0) + 1e-6))

    best = minimize_scalar(loss, bounds=np.log(_SHARPNESS_RANGE), method="bounded", options={"xatol": 0.02})
    return Calibration(float(np.exp(best.x)), -float(best.fun))


def predicts_sets(scores: FloatArray, labels: FloatArray) -> bool:
    """Return whether scores go with the rows' soft labels clearly more than by chance.

    A row's scores must have been learned without its label, and the labels without the features.
    """
    is_telling = np.ptp(labels, axis=1) > 0
    if is_telling.sum() < 2:
        return False
    centred = [part[is_telling] - part[is_telling].mean(axis=0, dtype=float) for part in (scores, labels)]
    agreement = (centred[0] * centred[1]).sum(axis=1)
    # Two rows that agree each count in the other's score, which doubles the variance of the mean.
    standard_error = agreement.std() * np.sqrt(2 / len(agreement))
    return bool(agreement.mean() > _STANDARD_ERRORS * standard_error + 1e-9)
