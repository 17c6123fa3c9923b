"""Which held-out rows a model got right, and which wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.record import candidates_of
from ucl.experiments.trials.held_out import FoldResult
from ucl.experiments.trials.trial import Trial


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The held-out predictions for every row of a trial's pool."""

    predicted: IntArray
    """−1 for a row that has not been tested."""
    probability: FloatArray
    accepted: BoolArray
    """(n, L): the predictions that count as right. A row whose true label is unknown has none."""

    @classmethod
    def of(cls, trial: Trial, folds: Sequence[FoldResult]) -> "Outcomes":
        y, candidates = trial.pool.y, candidates_of(trial.pool)
        predicted, probability = np.full(len(candidates), -1), np.zeros(len(candidates))
        for fold in folds:
            predicted[fold.rows], probability[fold.rows] = fold.predicted, fold.probability
        return cls(predicted, probability, candidates if y is None else y[:, None] == np.arange(candidates.shape[1]))

    @property
    def is_judged(self) -> BoolArray:
        return (self.predicted >= 0) & self.accepted.any(axis=1)

    @property
    def is_right(self) -> BoolArray:
        return self.is_judged & self.accepted[np.arange(len(self.predicted)), self.predicted]

    @property
    def is_wrong(self) -> BoolArray:
        return self.is_judged & ~self.is_right
