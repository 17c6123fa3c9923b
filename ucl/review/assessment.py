"""A problem's labels as they stand after some checks: how sure each is, and what the checks say of them all."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit, softmax
from scipy.stats import binomtest

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.candidates import softmax_within
from ucl._numerics.sampling import sample_rows
from ucl._runtime.lazy import lazy
from ucl.datasets.record import UNKNOWN
from ucl.review.resolution import Checks, Problem, Resolution, resolve

FEWEST_CHECKS = 10
_SUREST = 0.995
_OFFSETS, _SLOPES = (grid.ravel() for grid in np.meshgrid(np.linspace(-5, 5, 101), np.linspace(0, 2, 41)))
# Before any check, the model is likely to be about right, but might be much too sure.
_LOG_PRIOR = -0.5 * (_OFFSETS / 1.5) ** 2 - 0.5 * ((_SLOPES - 0.8) / 0.5) ** 2
_N_DRAWS = 4000
_FLAGGED_ABOVE = 2 / 3
SUREST_UNCHECKED = 0.999
_LEAST_SHARE_WRONG = 0.01
_SHARES = expit(np.linspace(-7, 0, 57))
_POWERS = np.geomspace(1, 8, 13)
_MOST_ROWS = 10_000
_LIKELIHOOD_MARGIN = 2
"""A share whose log-likelihood is within this of the best is in its 95% interval."""
_SHIFTS = np.linspace(-8, 8, 161)
_SHIFT_SPREAD = 1.5


class Remaining(NamedTuple):
    """The number of wrong labels, with its 95% interval."""

    likely: int
    low: int
    high: int


@dataclass(frozen=True, eq=False)
class Calibration:
    """What random checks say about the rows that nobody has checked.

    A model's own confidence can be far off: where people confuse two classes systematically, its errors are
    confident ones. So the log-odds that a row is wrong are taken to be a + b · (the model's own log-odds), and the
    checks decide a and b.
    """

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


@dataclass(frozen=True, eq=False)
class Assessment:
    problem: Problem
    """With the checked labels among those that it knows."""
    checks: Checks
    resolution: Resolution
    chances: FloatArray
    """(n, L): how likely each class is. Only a flagged row has any chance outside its candidates."""
    is_flagged: BoolArray
    """Whether a row's candidates, or its given label, are probably all wrong."""
    calibration: Calibration | None = None
    """None until there are enough random checks."""
    remaining: Remaining | None = None
    contest: Contest | None = None

    @lazy
    def labels(self) -> IntArray:
        return self.chances.argmax(axis=1)

    @lazy
    def scores(self) -> FloatArray:
        """They rank the rows by how likely their labels are to be right, and are no probabilities."""
        return SUREST_UNCHECKED * self.chances.max(axis=1)

    @property
    def is_certain(self) -> BoolArray:
        """Whether the owner gave or checked a row's label, and no flag questions it."""
        return (self.problem.known != UNKNOWN) & ~self.is_flagged

    @lazy
    def confidence(self) -> FloatArray:
        """The scores; or once random checks have calibrated them, probabilities."""
        own = self.scores if self.calibration is None else self.calibration.confidence(self.scores)
        return np.where(self.is_certain, 1, np.minimum(own, SUREST_UNCHECKED))


def what_confidence_means(assessment: Assessment) -> str:
    if assessment.calibration is not None:
        return "The confidence is a probability, calibrated by your random checks."
    return "The confidence is a score for ranking, and no probability until random checks in Review calibrate it."


def assess(problem: Problem, checks: Checks) -> Assessment:
    found = _uncalibrated(problem, checks)
    sampled = np.array([row for row, check in checks.items() if check.is_random], dtype=int)
    if len(sampled) < FEWEST_CHECKS:
        return found

    # A fit that has not been told the random checks treats them as it does the rows that are still open.
    unaware = _uncalibrated(problem, {row: check for row, check in checks.items() if not check.is_random})
    guesses, truth, votes = unaware.labels[sampled], found.problem.known[sampled], problem.source.votes
    calibration = Calibration.from_checks(unaware.scores[sampled], guesses != truth)
    return replace(
        found,
        calibration=calibration,
        remaining=calibration.remaining(found.scores[found.problem.known == UNKNOWN]),
        contest=None if votes is None else contest(guesses, votes[sampled], truth),
    )


def _uncalibrated(problem: Problem, checks: Checks) -> Assessment:
    informed, checked = problem.after(checks), np.array(list(checks), dtype=int)
    resolution = resolve(informed)
    wrong_sets = WrongSets.estimate(resolution.out_of_sample, problem.candidates).after_checks(
        checked, ~problem.candidates[checked, informed.known[checked]]
    )
    share_unvoted = _share_unvoted(problem.source.votes, resolution.probabilities.argmax(axis=1))
    is_flagged = wrong_sets.chances(share_unvoted) > _FLAGGED_ABOVE
    is_flagged[checked] = False
    all_wrong = wrong_sets.chances(np.maximum(share_unvoted, _LEAST_SHARE_WRONG))[:, None]
    # The least chance keeps a checked row's label the likeliest, however surprising it is.
    chances = np.maximum(1 - all_wrong, 1e-12) * resolution.probabilities
    if resolution.out_of_sample is not None:
        others = wrong_sets.other_classes(resolution.out_of_sample[is_flagged], problem.candidates[is_flagged])
        chances[is_flagged] += all_wrong[is_flagged] * others
    return Assessment(informed, dict(checks), resolution, chances, is_flagged)


def _share_unvoted(votes: IntArray | None, labels: IntArray) -> FloatArray | float:
    """Return roughly how often nobody votes for the true class, among rows with as many votes as each.

    People share their mistakes, so this falls only in step with the number of votes. Where no row has a second vote
    to show how often people err, one in five is assumed.
    """
    if votes is None:
        return 0
    totals = votes.sum(axis=1)
    dissent = (totals - votes[np.arange(len(votes)), labels])[totals > 1].sum()
    return (dissent + 1) / (totals[totals > 1].sum() + 5) / np.maximum(totals, 1)


@dataclass(frozen=True, eq=False)
class WrongSets:
    """The chance that none of a row's candidates is true, by Bayes' rule from what the other rows make of it."""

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
