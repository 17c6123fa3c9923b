"""What random checks say about the rows that nobody has checked.

A model's own confidence can be far off: where people confuse two classes systematically, its errors are confident ones.
So the log-odds that a row is wrong are taken to be a + b · (the model's own log-odds), and the checks decide a and b.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit, softmax
from scipy.stats import binomtest

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray

FEWEST_CHECKS = 10
_SUREST = 0.995
_OFFSETS, _SLOPES = (grid.ravel() for grid in np.meshgrid(np.linspace(-5, 5, 101), np.linspace(0, 2, 41)))
# Before any check, the model is likely to be about right, but might be much too sure.
_LOG_PRIOR = -0.5 * (_OFFSETS / 1.5) ** 2 - 0.5 * ((_SLOPES - 0.8) / 0.5) ** 2
_N_DRAWS = 4000


class Remaining(NamedTuple):
    """The number of wrong labels, with its 95% interval."""

    likely: int
    low: int
    high: int


@dataclass(frozen=True, eq=False)
class Calibration:
    weights: FloatArray
    """The posterior of each pair of a and b."""

    @classmethod
    def from_checks(cls, confidence: FloatArray, is_wrong: BoolArray) -> "Calibration":
        """The confidences must come from a fit that did not know these rows' labels."""
        log_odds = _OFFSETS[:, None] + _SLOPES[:, None] * _doubt(confidence)
        return cls(softmax(_LOG_PRIOR + log_expit(np.where(is_wrong, log_odds, -log_odds)).sum(axis=1)))

    def confidence(self, own: FloatArray) -> FloatArray:
        steps = _doubt(np.linspace(1, 0, 400))
        return np.interp(_doubt(own), steps, 1 - self.weights @ _chances(steps))

    def remaining(self, own: FloatArray) -> Remaining:
        """Among rows with these confidences. The interval allows for the few checks, and for each row's own luck."""
        doubts, counts = np.unique(_doubt(own).round(1), return_counts=True)
        rng = np.random.default_rng(0)
        drawn = rng.choice(len(self.weights), _N_DRAWS, p=self.weights)
        errors = rng.binomial(counts, _chances(doubts)[drawn]).sum(axis=1)
        return Remaining(*np.quantile(errors, [0.5, 0.025, 0.975]).round().astype(int).tolist())


def _doubt(confidence: FloatArray) -> FloatArray:
    return logit(1 - np.clip(confidence, 1 - _SUREST, _SUREST))


def _chances(doubts: FloatArray) -> FloatArray:
    return expit(_OFFSETS[:, None] + _SLOPES[:, None] * doubts)


class Contest(NamedTuple):
    """The model against the majority, on the random checks. A tie of votes earns its share."""

    n_checks: int
    model_right: int
    majority_right: float
    is_clear: bool


def contest(labels: IntArray, votes: IntArray, truth: IntArray) -> Contest:
    is_top = votes == votes.max(axis=1, keepdims=True)
    by_majority, by_model = is_top[np.arange(len(truth)), truth] / is_top.sum(axis=1), labels == truth
    lead = by_model - by_majority
    wins, losses = round(lead[lead > 0].sum()), round(-lead[lead < 0].sum())
    is_clear = wins + losses > 0 and binomtest(wins, wins + losses).pvalue < 0.05
    return Contest(len(truth), int(by_model.sum()), float(by_majority.sum()), bool(is_clear))
