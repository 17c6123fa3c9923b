"""Which held-out rows a model got right, and which wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.trials.metrics import accepted_classes
from ucl.trials.trial import FoldResult, Trial


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The held-out predictions for every row of a trial's pool."""

    predicted: IntArray
    """−1 for a row that has not been tested."""
    probability: FloatArray
    accepted: BoolArray

    @classmethod
    def of(cls, trial: Trial, folds: Sequence[FoldResult]) -> "Outcomes":
        accepted = accepted_classes(trial.pool)
        predicted, probability = np.full(len(accepted), -1), np.zeros(len(accepted))
        for fold in folds:
            predicted[fold.rows], probability[fold.rows] = fold.predicted, fold.probability
        return cls(predicted, probability, accepted)

    @property
    def is_judged(self) -> BoolArray:
        return (self.predicted >= 0) & self.accepted.any(axis=1)

    @property
    def is_right(self) -> BoolArray:
        return self.is_judged & self.accepted[np.arange(len(self.predicted)), self.predicted]

    @property
    def is_wrong(self) -> BoolArray:
        return self.is_judged & ~self.is_right
