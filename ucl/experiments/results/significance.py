"""Whether two settings' scores on the same rows differ."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from scipy.special import stdtr, stdtrit

from ucl._numerics.arrays import FloatArray
from ucl.experiments.setup.preparation import Splitting

LEVEL = 0.05
# On small test sets, a few differences can be equal by chance. From six, even the sign test calls them clear.
_FEWEST_EQUAL_DIFFERENCES = 6


class Finding(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"
    UNCLEAR = "unclear"
    UNTESTED = "untested"


@dataclass(frozen=True)
class Difference:
    """A mean difference, with the half-width of its interval. With fewer than two pairs, only the mean is known."""

    mean: float
    half_width: float = math.nan
    p_value: float = math.nan

    @property
    def finding(self) -> Finding:
        if math.isnan(self.half_width):
            return Finding.UNTESTED
        if abs(self.mean) <= self.half_width:
            return Finding.UNCLEAR
        return Finding.HIGHER if self.mean > 0 else Finding.LOWER


def paired(first: pd.Series, second: pd.Series, splitting: str, n_splits: int, level: float = LEVEL) -> Difference:
    """`first` minus `second`, which are indexed by fold, or by seed and fold.

    Draws hardly share training rows, and get the plain paired t-test. Folds share most of theirs, and get Nadeau and
    Bengio's corrected one, whose interval no number of repeats can shrink to nothing.
    """
    differences = (first - second).dropna()
    if splitting == Splitting.GIVEN_FOLDS:
        differences = differences.groupby(level=-1).mean()  # another seed tests the same rows again
    n_pairs = len(differences)
    if n_pairs < 2 or (splitting != Splitting.DRAWS and n_splits < 2):
        return Difference(float(differences.mean()) if n_pairs else math.nan)
    overlap = 0 if splitting == Splitting.DRAWS else 1 / (n_splits - 1)
    return _tested(differences.mean(), differences.var(ddof=1) * (1 / n_pairs + overlap), n_pairs - 1, level)


def two_sample(first: pd.Series, second: pd.Series) -> Difference:
    """The paper's test, which takes the folds' scores for independent samples."""
    a, b = pd.concat([first, second], axis=1).dropna().to_numpy(float).T
    if len(a) < 2:
        return Difference(float(a[0] - b[0]) if len(a) else math.nan)
    return _tested(np.mean(a - b), (a.var(ddof=1) + b.var(ddof=1)) / len(a), 2 * len(a) - 2, LEVEL)


def _tested(mean: float, variance: float, freedom: int, level: float) -> Difference:
    # Rounding makes settings that give the same predictions differ by exactly nothing.
    mean, error = round(float(mean), 12), round(math.sqrt(variance), 12)
    if mean and not error and freedom + 1 < _FEWEST_EQUAL_DIFFERENCES:
        return Difference(mean)
    p_value = 2 * float(stdtr(freedom, -abs(mean) / error)) if error else float(mean == 0)
    return Difference(mean, float(stdtrit(freedom, 1 - level / 2)) * error, p_value)


def holm(p_values: ArrayLike) -> FloatArray:
    """Holm's correction, which bounds the chance of any false finding among them. NaN stays NaN."""
    corrected = np.array(p_values, dtype=float)
    order = np.argsort(corrected)[: np.count_nonzero(~np.isnan(corrected))]
    corrected[order] = np.minimum(np.maximum.accumulate(corrected[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def critical_difference(n_methods: int, n_datasets: int) -> float:
    """Nemenyi's: mean ranks that differ by more than this differ at the level 0.05 (Demšar, JMLR 2006)."""
    quantile = stats.studentized_range.ppf(1 - LEVEL, n_methods, np.inf) / math.sqrt(2)
    return float(quantile * math.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets)))
