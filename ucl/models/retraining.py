"""SURE's rounds: regress on the targets, favour each row's best candidate, and project back onto its candidates."""

from collections.abc import Callable

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.candidates import project_to_candidates
from ucl._runtime.environment import checkpoint


def number_candidates(candidates: BoolArray) -> IntArray:
    """Return each candidate's place in the vector of all candidates, and −1 for a non-candidate."""
    cells = np.full(candidates.shape, -1)
    cells[candidates] = np.arange(candidates.sum())
    return cells


def retrain(
    regress: Callable[[FloatArray], FloatArray], cells: IntArray, guidance: float, n_rounds: int, tolerance: float = 0
) -> tuple[FloatArray, FloatArray]:
    """Return the targets of the last regression, and those that follow from it.

    Targets and outputs are vectors over all candidates, with a zero at the end for the non-candidates to point at.
    """
    width = (cells >= 0).sum(axis=1).max()
    slots = np.take_along_axis(cells, np.argsort(cells < 0, axis=1, kind="stable")[:, :width], axis=1)
    slots = np.asfortranarray(slots)  # the order in which `project_to_candidates` works
    is_candidate = slots >= 0
    # A slight handicap lets the first of classes that tie in theory win on any machine.
    handicap = np.where(is_candidate, 1e-11 * np.arange(width), np.inf)
    targets = np.append(np.ones(cells.max() + 1), 0.0)
    for index in range(n_rounds):
        checkpoint("retraining", index / n_rounds)
        outputs = regress(targets)[slots]
        ranked = outputs - handicap
        outputs += guidance / 2 * (ranked == ranked.max(axis=1, keepdims=True))
        fitted, targets = targets, np.zeros(len(targets))
        targets[slots] = project_to_candidates(outputs, is_candidate)
        if np.abs(targets - fitted).max() < tolerance:
            break
    return fitted, targets
