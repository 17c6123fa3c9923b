"""Whether two settings' scores on the same rows differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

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


CLEAR_FINDINGS = (Finding.HIGHER, Finding.LOWER)


class Design(NamedTuple):
    """How the splits of a study overlap."""

    splitting: str
    n_splits: int
    train_share: float = math.nan
    """For draws, the share of the pool that each trains on."""


@dataclass(frozen=True)
class Difference:
    """A mean difference and its t-test. With fewer than two pairs, only the mean is known."""

    mean: float
    standard_error: float = math.nan
    freedom: float = math.nan
    level: float = LEVEL

    @property
    def half_width(self) -> float:
        return float(stdtrit(self.freedom, 1 - self.level / 2)) * self.standard_error

    @property
    def p_value(self) -> float:
        if self.standard_error == 0:
            return float(self.mean == 0)
        return 2 * float(stdtr(self.freedom, -abs(self.mean) / self.standard_error))

    @property
    def finding(self) -> Finding:
        if math.isnan(self.half_width):
            return Finding.UNTESTED
        if abs(self.mean) <= self.half_width:
            return Finding.UNCLEAR
        return Finding.HIGHER if self.mean > 0 else Finding.LOWER


def paired(differences: pd.Series | pd.DataFrame, design: Design) -> Difference:
    """Test differences that are indexed by fold, or by seed and fold.

    A table has a column for each block of the pool's rows, and the mean of a table's row is that split's difference.
    Splits share rows, so no number of repeats can shrink the interval to nothing.
    """
    table = pd.DataFrame(differences).dropna()
    if design.splitting == Splitting.GIVEN_FOLDS:
        table = table.groupby(level=-1).mean()  # another seed tests the same rows again
    by_split, n_pairs = table.mean(axis=1), len(table)
    if n_pairs < 2 or (design.splitting != Splitting.DRAWS and design.n_splits < 2):
        return Difference(float(by_split.mean()) if n_pairs else math.nan)
    if design.splitting == Splitting.DRAWS:
        variance, freedom = _variance_over_draws(table.to_numpy(float), design.train_share)
    else:  # Nadeau and Bengio's correction
        variance, freedom = by_split.var(ddof=1) * (1 / n_pairs + 1 / (design.n_splits - 1)), n_pairs - 1
    return _tested(by_split.mean(), variance, freedom)


def _variance_over_draws(differences: FloatArray, train_share: float) -> tuple[float, float]:
    """Return the variance of the mean from one pool of rows to another, and its degrees of freedom.

    Draws share training rows, and are tested on nearly the same rows. A two-way analysis of variance, of draws by
    blocks of test rows, parts those two kinds of luck from the noise that more draws would average away.
    """
    n_draws, n_blocks = differences.shape
    by_draw, by_block = differences.mean(axis=1), differences.mean(axis=0)
    residuals = differences - by_draw[:, None] - by_block + differences.mean()
    noise = (residuals**2).sum() / max((n_draws - 1) * (n_blocks - 1), 1)
    of_training_sets = max(by_draw.var(ddof=1) - noise / n_blocks, 0)
    # Two draws have `train_share` of their training rows in common, which is taken as their correlation.
    of_draws = by_draw.var(ddof=1) / n_draws + of_training_sets * train_share / (1 - train_share)
    of_test_rows = max(by_block.var(ddof=1) - noise / n_draws, 0) / n_blocks if n_blocks > 1 else 0
    if not of_test_rows:
        return of_draws, n_draws - 1
    variance = of_draws + of_test_rows
    return variance, variance**2 / (of_draws**2 / (n_draws - 1) + of_test_rows**2 / (n_blocks - 1))  # Satterthwaite's


def two_sample(first: pd.Series, second: pd.Series) -> Difference:
    """The paper's test, which takes the folds' scores for independent samples."""
    a, b = pd.concat([first, second], axis=1).dropna().to_numpy(float).T
    if len(a) < 2:
        return Difference(float(a[0] - b[0]) if len(a) else math.nan)
    return _tested(np.mean(a - b), (a.var(ddof=1) + b.var(ddof=1)) / len(a), 2 * len(a) - 2)


def _tested(mean: float, variance: float, freedom: float) -> Difference:
    # Rounding makes settings that give the same predictions differ by exactly nothing.
    mean, error = round(float(mean), 12), round(math.sqrt(variance), 12)
    if mean and not error and freedom + 1 < _FEWEST_EQUAL_DIFFERENCES:
        return Difference(mean)
    return Difference(mean, error, freedom)


def jointly(differences: Sequence[Difference]) -> list[Difference]:
    """Give each difference the level at which Holm's method tests it among the others.

    An interval then leaves out zero exactly when the corrected p-value is under `LEVEL`.
    """
    p_values = np.array([difference.p_value for difference in differences])
    n_tested, n_clear = np.count_nonzero(~np.isnan(p_values)), np.count_nonzero(holm(p_values) < LEVEL)
    n_rivals = np.maximum(n_tested - np.minimum(p_values.argsort().argsort(), n_clear), 1)
    return [replace(each, level=LEVEL / int(count)) for each, count in zip(differences, n_rivals, strict=True)]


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
