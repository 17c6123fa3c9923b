"""A problem's labels as they stand after some checks: how sure each is, and what the checks say of them all."""

from dataclasses import dataclass, replace

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._runtime.lazy import lazy
from ucl.datasets.record import UNKNOWN
from ucl.review.estimates import FEWEST_CHECKS, Calibration, Contest, Remaining, contest
from ucl.review.problem import Checks, Problem
from ucl.review.resolution import Resolution, resolve
from ucl.review.wrong_sets import WrongSets

_FLAGGED_ABOVE = 2 / 3
SUREST_UNCHECKED = 0.999
_LEAST_SHARE_WRONG = 0.01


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
