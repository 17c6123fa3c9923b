"""The answers that a data owner takes away: resolved labels for her rows, and predictions for new ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.readers.marks import CHECKED, CHECKED_AT_RANDOM, FLAGGED, ConfidenceKind
from ucl.datasets.record import UNKNOWN, Dataset, rows_in_file
from ucl.datasets.writers.additions import Added
from ucl.review.assessment import SUREST_UNCHECKED, Assessment


def resolved_table(assessment: Assessment, shows_given: bool = True) -> pd.DataFrame:
    """Least certain first."""
    problem, source = assessment.problem, assessment.problem.source
    table = _ranked_labels(assessment)
    names = np.array(source.class_names, dtype=object)
    table["candidates"] = ["|".join(names[row]) for row in problem.offered]
    if source.votes is not None:
        table["majority"] = names_of(majority(source.votes), source.class_names)
    if problem.given is not None and shows_given:
        table["given_label"] = names_of(problem.given, source.class_names)
    if assessment.checks:
        table["checked"] = _marks(assessment)
    table["flagged"] = _flags(assessment)
    table["confidence_is"] = _confidence_kinds(assessment)
    return table.sort_values("confidence", kind="stable", ignore_index=True)


def added_cells(assessment: Assessment) -> list[Added]:
    """For the owner's own table, in its order."""
    table = _ranked_labels(assessment)
    ranked = (table[name].tolist() for name in ("label", "confidence", "runner_up"))
    return list(map(Added, *ranked, _marks(assessment), _flags(assessment), _confidence_kinds(assessment)))


def predicted_table(rows: Dataset, probabilities: FloatArray) -> pd.DataFrame:
    """In the file's order; every class is a candidate."""
    confidence = np.minimum(probabilities.max(axis=1), SUREST_UNCHECKED)
    table = _ranked(rows, probabilities, np.ones(probabilities.shape, dtype=bool), confidence)
    return table.assign(confidence_is=str(ConfidenceKind.SCORE))


def majority(votes: IntArray) -> IntArray:
    """The class with most votes; −1 for a tie."""
    is_top = votes == votes.max(axis=1, keepdims=True)
    return np.where(is_top.sum(axis=1) == 1, votes.argmax(axis=1), UNKNOWN)


def names_of(labels: IntArray, class_names: Sequence[str]) -> np.ndarray:
    """Empty for −1."""
    return np.array([*class_names, ""], dtype=object)[labels]


def _confidence_kinds(assessment: Assessment) -> list[str]:
    usual = ConfidenceKind.SCORE if assessment.calibration is None else ConfidenceKind.PROBABILITY
    return np.where(assessment.is_certain, str(ConfidenceKind.CERTAIN), str(usual)).tolist()


def _flags(assessment: Assessment) -> list[str]:
    return [FLAGGED if is_flagged else "" for is_flagged in assessment.is_flagged]


def _marks(assessment: Assessment) -> list[str]:
    marks = [""] * len(assessment.labels)
    for row, check in assessment.checks.items():
        marks[row] = CHECKED_AT_RANDOM if check.is_random else CHECKED
    return marks


def _ranked_labels(assessment: Assessment) -> pd.DataFrame:
    """A flagged row's label may lie outside its candidates. Its runner-up is then the best of those."""
    possible = assessment.problem.candidates.copy()
    possible[np.arange(len(possible)), assessment.labels] = True
    return _ranked(assessment.problem.source, assessment.chances, possible, assessment.confidence)


def _ranked(data: Dataset, probabilities: FloatArray, candidates: BoolArray, confidence: FloatArray) -> pd.DataFrame:
    rows, best = np.arange(len(probabilities)), probabilities.argmax(axis=1)
    others = np.where(candidates, probabilities, -1)
    others[rows, best] = -1
    second = np.where(candidates.sum(axis=1) > 1, others.argmax(axis=1), UNKNOWN)
    # The runner-up keeps its odds against the label, and the two together never exceed 1.
    runner_up = np.minimum(confidence * np.maximum(others.max(axis=1), 0) / probabilities.max(axis=1), 1 - confidence)
    table = pd.DataFrame(
        {
            "row": rows_in_file(data),
            "name": data.row_names or "",
            "label": names_of(best, data.class_names),
            "confidence": confidence.round(4),
            "runner_up": names_of(second, data.class_names),
            "runner_up_confidence": runner_up.round(4),
        }
    )
    return table if data.row_names else table.drop(columns="name")
