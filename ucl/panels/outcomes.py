"""Which held-out rows a model got right, and which of them another of a study's models gets otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.experiments.results import Results, measure_of
from ucl.experiments.study import trial_of
from ucl.figures import maps
from ucl.figures.canvas import Canvas
from ucl.figures.style import Figure
from ucl.panels.phrases import percent
from ucl.trials.metrics import accepted_classes
from ucl.trials.trial import FoldResult, Trial

FLIP_READING = (
    "The percentages are of all tested rows, so fixed less broken is the change in points. "
    "A larger mark flipped in more of the tests. Click one to see it."
)


@dataclass(frozen=True, eq=False)
class Flips:
    """The held-out predictions that one of a study's models gets right and another wrong.

    They are counted over the same fits as the study's change, and weighed as it weighs them. So the share that is
    fixed, less the share that is broken, is that change, even where the folds differ in size.
    """

    fixed: float
    """The share of a split's held-out rows, as a mean over the splits."""
    broken: float
    by_row: FloatArray
    """For each row of the pool: the share of its tests in which it was fixed, less that in which it was broken."""

    def map(self, canvas: Canvas) -> Figure:
        return maps.flip_map(canvas, self.by_row, percent(self.fixed), percent(self.broken))


def flips_between(results: Results, first: int, second: int) -> Flips | None:
    """Return what the variant at `first` fixes and breaks. There is nothing until both have tested the same rows."""
    study = results.study

    @cache
    def trial_at(position: int, seed: int) -> Trial:
        return trial_of(study.variants[position], study.splits, seed)

    @cache
    def have_same_rows(one: Trial, other: Trial) -> bool:
        return np.array_equal(one.pool.X, other.pool.X, equal_nan=True)

    said = {(fit.variant, fit.seed, fit.fold): fit.predicted for fit in results.fits if fit.predicted is not None}
    splits = [split[1:] for split in said if split[0] == first and (second, *split[1:]) in said]
    if not splits:
        return None
    shown, shares = trial_at(first, study.splits.seeds[0]), []
    balance, n_tests = np.zeros((2, len(shown.pool.X)))
    for seed, fold in splits:
        trials = trial_at(first, seed), trial_at(second, seed)
        rows = trials[0].folds[fold][1]
        if not (have_same_rows(*trials) and np.array_equal(rows, trials[1].folds[fold][1])):
            return None
        pools = [replace(each.pool, y=None) if measure_of(results) == "covering" else each.pool for each in trials]
        ours, theirs = (accepted_classes(pool) for pool in pools)
        lead = ours[rows, said[first, seed, fold]].astype(int) - theirs[rows, said[second, seed, fold]]
        if n_judged := ours[rows].any(axis=1).sum():
            shares.append([(lead > 0).sum() / n_judged, (lead < 0).sum() / n_judged])
        if have_same_rows(trials[0], shown):  # generated data has other rows under another seed
            balance[rows] += lead
            n_tests[rows] += 1
    fixed, broken = np.mean(shares or [[0, 0]], axis=0)
    return Flips(fixed, broken, balance / np.maximum(n_tests, 1))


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
