"""The chance that none of a row's candidates is true, by Bayes' rule from what the other rows make of it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_expit, logit, softmax

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.candidates import softmax_within
from ucl._numerics.sampling import sample_rows

_SHARES = expit(np.linspace(-7, 0, 57))
_POWERS = np.geomspace(1, 8, 13)
_MOST_ROWS = 10_000
_LIKELIHOOD_MARGIN = 2
"""A share whose log-likelihood is within this of the best is in its 95% interval."""
_SHIFTS = np.linspace(-8, 8, 161)
_SHIFT_SPREAD = 1.5


@dataclass(frozen=True, eq=False)
class WrongSets:
    share: float
    """Of all rows, the share whose candidates are all wrong."""
    evidence: FloatArray
    """For each row, the log of how much likelier its candidates are if they are all wrong."""
    power: float = 1
    """What the other rows' opinion is raised to."""

    @classmethod
    def estimate(cls, opinion: FloatArray | None, candidates: BoolArray) -> "WrongSets":
        """Find the lowest share that the data allows, so that clean data gets next to no flags.

        Wrong sets have made the opinion less sure than it could be, so the power that it is raised to is fitted too.
        """
        if opinion is None:
            return cls(_SHARES[0], np.where(candidates.all(axis=1), -np.inf, 0))
        rows, shares = sample_rows(len(candidates), _MOST_ROWS, 0), _SHARES[:, None]
        by_power = (_likelihoods(opinion[rows], candidates[rows], power) for power in _POWERS)
        fits = np.array([np.log((1 - shares) * right + shares * wrong).sum(axis=1) for right, wrong in by_power])
        share = _SHARES[fits.max(axis=0) > fits.max() - _LIKELIHOOD_MARGIN].min()
        power = _POWERS[fits.max(axis=1).argmax()]
        if_right, if_wrong = _likelihoods(opinion, candidates, power)
        with np.errstate(divide="ignore"):  # a row that has every class can't be wrong
            return cls(float(share), np.log(if_wrong / if_right), float(power))

    def after_checks(self, rows: IntArray, were_wrong: BoolArray) -> "WrongSets":
        """Move the share towards what the checks found, allowing for how suspect each checked row was."""
        log_odds = logit(self.share) + _SHIFTS[:, None] + np.clip(self.evidence[rows], -20, 6)
        fit = log_expit(np.where(were_wrong, log_odds, -log_odds)).sum(axis=1)
        shift = softmax(fit - 0.5 * (_SHIFTS / _SHIFT_SPREAD) ** 2) @ _SHIFTS
        return replace(self, share=float(expit(logit(self.share) + shift)))

    def chances(self, least_share: FloatArray | float = 0) -> FloatArray:
        return expit(logit(np.maximum(self.share, least_share)) + self.evidence)

    def other_classes(self, opinion: FloatArray, candidates: BoolArray) -> FloatArray:
        """Return how likely each class is for these rows if none of their candidates is true."""
        return softmax_within(self.power * np.log(opinion + 1e-30), ~candidates)


def _likelihoods(opinion: FloatArray, candidates: BoolArray, power: float) -> tuple[FloatArray, FloatArray]:
    """Return the likelihood of each row's candidates if one of them is true, and if none is."""
    sharpened = softmax(power * np.log(opinion + 1e-30), axis=1)
    n_inside, n_outside = candidates.sum(axis=1), (~candidates).sum(axis=1)
    inside, outside = (np.where(side, sharpened, 0).sum(axis=1) for side in (candidates, ~candidates))
    return inside / n_inside + 1e-300, outside / np.maximum(n_outside, 1)
