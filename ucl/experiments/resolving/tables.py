"""The answers that a data owner takes away: resolved labels for her rows, and predictions for new ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.record import Dataset, rows_in_file
from ucl.experiments.resolving.problem import Problem


def resolved_table(problem: Problem, probabilities: FloatArray) -> pd.DataFrame:
    """Least certain first."""
    source = problem.source
    table = _ranked(source, probabilities, problem.candidates)
    table["candidates"] = _joined(problem.offered, source.class_names)
    if source.votes is not None:
        table["majority"] = names_of(majority(source.votes), source.class_names)
    if problem.given is not None:
        table["given_label"] = names_of(problem.given, source.class_names)
    return table.sort_values("confidence", kind="stable", ignore_index=True)


def predicted_table(rows: Dataset, probabilities: FloatArray) -> pd.DataFrame:
    """In the file's order; every class is a candidate."""
    return _ranked(rows, probabilities, np.ones(probabilities.shape, dtype=bool))


def majority(votes: IntArray) -> IntArray:
    """The class with most votes; −1 for a tie."""
    is_top = votes == votes.max(axis=1, keepdims=True)
    return np.where(is_top.sum(axis=1) == 1, votes.argmax(axis=1), -1)


def best_two(probabilities: FloatArray, candidates: BoolArray) -> tuple[IntArray, IntArray]:
    """Each row's label and its runner-up, which is −1 where there is only one candidate."""
    within = np.where(candidates, probabilities, -1)
    best = within.argmax(axis=1)
    within[np.arange(len(best)), best] = -1
    return best, np.where(candidates.sum(axis=1) > 1, within.argmax(axis=1), -1)


def names_of(labels: IntArray, class_names: Sequence[str]) -> np.ndarray:
    """Empty for −1."""
    return np.array([*class_names, ""], dtype=object)[labels]


def _joined(candidates: BoolArray, class_names: Sequence[str]) -> list[str]:
    names = np.array(class_names, dtype=object)
    return ["|".join(names[row]) for row in candidates]


def _ranked(data: Dataset, probabilities: FloatArray, candidates: BoolArray) -> pd.DataFrame:
    rows, (best, second) = np.arange(len(probabilities)), best_two(probabilities, candidates)
    table = pd.DataFrame(
        {
            "row": rows_in_file(data),
            "name": data.row_names or "",
            "label": names_of(best, data.class_names),
            "confidence": probabilities[rows, best].round(4),
            "runner_up": names_of(second, data.class_names),
            "runner_up_confidence": np.where(second < 0, 0, probabilities[rows, second]).round(4),
        }
    )
    return table if data.row_names else table.drop(columns="name")
