"""Choosing the row and the class that the pages tell of, until the visitor picks her own.

No fit and no true label goes into the choice, so it is quick, and stays the same while sliders move.
"""

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._numerics.distances import distances
from ucl._numerics.sampling import sample_rows
from ucl._runtime.environment import cached
from ucl.datasets.record import content_key
from ucl.experiments.trials.trial import Trial

_NEIGHBOURS, _MOST_COMPARED_ROWS, _MOST_TRIED_ROWS = 15, 2000, 200


def _support(trial: Trial, rows: IntArray) -> FloatArray:
    """Return, for each candidate of these rows, the share of the row's neighbours that have it too; −1 elsewhere."""
    others = sample_rows(len(trial.X), _MOST_COMPARED_ROWS, 0)
    nearest = others[np.argsort(distances(trial.X[rows], trial.X[others]), axis=1)[:, :_NEIGHBOURS]]
    return np.where(trial.candidates[rows], trial.candidates[nearest].mean(axis=1), -1)


def likely_class(trial: Trial, row: int) -> int:
    key = ("likely class", content_key(trial.data), trial.preprocessing, row)
    return cached(key, lambda: int(_support(trial, np.array([row])).argmax()))


def telling_row(trial: Trial, label: int) -> int:
    """Return a row with several candidates, among which its neighbours most clearly favour this class."""

    def choose() -> int:
        is_offered, is_ambiguous = trial.candidates[:, label], trial.candidates.sum(axis=1) > 1
        kinds = (is_offered & is_ambiguous, is_offered, np.ones_like(is_offered))
        rows = np.flatnonzero(next(kind for kind in kinds if kind.any()))
        rows = rows[sample_rows(len(rows), _MOST_TRIED_ROWS, 0)]
        support = _support(trial, rows)
        return int(rows[(support[:, label] - np.delete(support, label, axis=1).max(axis=1)).argmax()])

    return cached(("telling row", content_key(trial.data), trial.preprocessing, label), choose)
