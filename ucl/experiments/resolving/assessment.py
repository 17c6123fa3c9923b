"""A problem's labels as they stand after some checks: how sure each is, and what the checks say of them all."""

from dataclasses import dataclass, replace

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.record import UNKNOWN
from ucl.experiments.resolving.estimates import FEWEST_CHECKS, Calibration, Contest, Remaining, contest
from ucl.experiments.resolving.problem import Checks, Problem
from ucl.experiments.resolving.resolution import Resolution, resolve
from ucl.experiments.setup.known_methods import RESOLVER

_USUAL_SHARE_ALL_WRONG = 0.15
_FLAGGED_ABOVE = 0.5


@dataclass(frozen=True, eq=False)
class Assessment:
    problem: Problem
    """With the checked labels among those that it knows."""
    checks: Checks
    resolution: Resolution
    labels: IntArray
    confidence: FloatArray
    """In each row's label. Once there are enough random checks, they have calibrated it."""
    all_wrong: FloatArray
    """The probability that none of a row's candidates is true."""
    remaining: Remaining | None = None
    contest: Contest | None = None

    @property
    def is_flagged(self) -> BoolArray:
        return self.all_wrong > _FLAGGED_ABOVE


def assess(problem: Problem, checks: Checks) -> Assessment:
    informed = problem.after(checks)
    resolution = resolve(informed)
    labels, confidence = resolution.probabilities.argmax(axis=1), resolution.probabilities.max(axis=1)
    all_wrong = _all_wrong(informed, resolution)
    all_wrong[list(checks)] = 0
    found = Assessment(informed, dict(checks), resolution, labels, _unless_flagged(confidence, all_wrong), all_wrong)
    sampled = np.array([row for row, check in checks.items() if check.is_random], dtype=int)
    if len(sampled) < FEWEST_CHECKS:
        return found

    # A fit that has not been told the random checks treats them as it does the rows that are still open.
    unaware = resolve(problem.after({row: check for row, check in checks.items() if not check.is_random}))
    guesses, truth = unaware.probabilities[sampled], informed.known[sampled]
    calibration = Calibration.from_checks(guesses.max(axis=1), guesses.argmax(axis=1) != truth)
    is_open, votes = informed.known == UNKNOWN, problem.source.votes
    return replace(
        found,
        confidence=_unless_flagged(np.where(is_open, calibration.confidence(confidence), 1), all_wrong),
        remaining=calibration.remaining(confidence[is_open]),
        contest=None if votes is None else contest(guesses.argmax(axis=1), votes[sampled], truth),
    )


def _unless_flagged(confidence: FloatArray, all_wrong: FloatArray) -> FloatArray:
    """A flagged row's label is no likelier than that any of its candidates is true, even if it is the only one."""
    return np.where(all_wrong > _FLAGGED_ABOVE, np.minimum(confidence, 1 - all_wrong), confidence)


def _all_wrong(problem: Problem, resolution: Resolution) -> FloatArray:
    """Return the chance that no candidate of a row is true, by Bayes' rule from what the other rows make of it."""
    if (opinion := resolution.out_of_sample) is None:
        by_resolver = replace(problem, settings=problem.settings.with_changes(method=RESOLVER.name))
        opinion = resolve(by_resolver).out_of_sample
    assert opinion is not None
    candidates = problem.candidates
    n_inside, inside = candidates.sum(axis=1), (opinion * candidates).sum(axis=1)
    n_outside = candidates.shape[1] - n_inside
    if_right = (1 - _USUAL_SHARE_ALL_WRONG) * inside / n_inside
    if_wrong = _USUAL_SHARE_ALL_WRONG * np.maximum(1 - inside, 0) / np.maximum(n_outside, 1) * (n_outside > 0)
    return if_wrong / (if_wrong + if_right)
