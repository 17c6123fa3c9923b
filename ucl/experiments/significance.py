"""Whether two models' scores on the same rows differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.special import stdtr, stdtrit

from ucl._numerics.arrays import FloatArray, IntArray
from ucl.trials.specs import Splitting

LEVEL = 0.05
# On small test sets, a few differences can be equal by chance. From six, even the sign test calls them clear.
_FEWEST_EQUAL_DIFFERENCES = 6
_WIDEST_USEFUL_INTERVAL = 0.5
"""An interval on a difference of shares that reaches further to each side rules out next to nothing."""


class Verdict(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"
    UNCLEAR = "not clear"
    UNTESTED = ""


CLEAR_VERDICTS = (Verdict.HIGHER, Verdict.LOWER)


class Overlap(NamedTuple):
    """How the splits of some paired scores share their rows."""

    splitting: str
    n_splits: int
    """How many folds or draws there are under one seed."""
    train_share: float
    """The share of the pool that each draw trains on."""
    training_sets: IntArray
    """A number for each score. Scores with the same one are of the same training rows, under different seeds."""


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
    def verdict(self) -> Verdict:
        if math.isnan(self.half_width):
            return Verdict.UNTESTED
        if abs(self.mean) <= self.half_width:
            return Verdict.UNCLEAR
        return Verdict.HIGHER if self.mean > 0 else Verdict.LOWER

    def interval(self, is_count: bool = False) -> float:
        """Return the half-width to show, which is NaN where it would mean nothing."""
        is_useless = not is_count and self.verdict is Verdict.UNCLEAR and self.half_width >= _WIDEST_USEFUL_INTERVAL
        return math.nan if is_useless else self.half_width


def paired(differences: FloatArray, overlap: Overlap) -> Difference:
    """Test differences that have a row for each split, and a column for each block of the pool's rows.

    The mean of a row is that split's difference. Splits share rows, so no number of repeats shrinks the interval to 0.
    """
    is_known = ~np.isnan(differences).any(axis=1)
    if not is_known.any():
        return Difference(math.nan)
    _, sets, n_seeds = np.unique(overlap.training_sets[is_known], return_inverse=True, return_counts=True)
    fits, n_sets = differences[is_known], len(n_seeds)
    by_set = (sets == np.arange(n_sets)[:, None]) @ fits / n_seeds[:, None]
    mean = float(by_set.mean())
    if n_sets < 2 or (overlap.splitting != Splitting.DRAWS and overlap.n_splits < 2):
        return Difference(mean)
    if overlap.splitting != Splitting.DRAWS:  # Nadeau and Bengio's correction
        return _tested(mean, by_set.mean(axis=1).var(ddof=1) * (1 / n_sets + 1 / (overlap.n_splits - 1)), n_sets - 1)
    between_seeds = ((fits - by_set[sets]).mean(axis=1) ** 2).sum() / max(len(fits) - n_sets, 1)
    return _tested(mean, *_variance_over_draws(by_set, between_seeds * np.mean(1 / n_seeds), overlap.train_share))


def _variance_over_draws(differences: FloatArray, chance: float, train_share: float) -> tuple[float, float]:
    """Return the variance of the mean from one pool of rows to another, and its degrees of freedom.

    Draws share training rows, and are tested on nearly the same rows. A two-way analysis of variance, of draws by
    blocks of test rows, parts those two kinds of luck from the noise that more draws would average away. `chance` is
    the variance of a draw's mean that comes from its seeds, which averages away too.
    """
    n_draws, n_blocks = differences.shape
    by_draw, by_block = differences.mean(axis=1), differences.mean(axis=0)
    residuals = differences - by_draw[:, None] - by_block + differences.mean()
    noise = (residuals**2).sum() / max((n_draws - 1) * (n_blocks - 1), 1)
    # Chance and noise are measured only roughly, and an error there costs more the more the draws overlap, so less of
    # them is taken off then. Chance includes the noise, so only the larger of the two counts.
    unshared = max(chance * (1 - train_share) ** 2, noise / n_blocks * (1 - train_share**2))
    of_training_rows = max(by_draw.var(ddof=1) - unshared, 0)
    # Two draws have `train_share` of their training rows in common, which is taken as their correlation.
    of_draws = by_draw.var(ddof=1) / n_draws + of_training_rows * train_share / (1 - train_share)
    of_test_rows = max(by_block.var(ddof=1) - noise / n_draws, 0) / n_blocks if n_blocks > 1 else 0
    if not of_test_rows:
        return of_draws, n_draws - 1
    variance = of_draws + of_test_rows
    return variance, variance**2 / (of_draws**2 / (n_draws - 1) + of_test_rows**2 / (n_blocks - 1))  # Satterthwaite's


def two_sample(first: FloatArray, second: FloatArray) -> Difference:
    """Apply the paper's test, which takes the folds' scores for independent samples."""
    is_known = ~np.isnan(first - second)
    first, second, n_pairs = first[is_known], second[is_known], int(is_known.sum())
    if n_pairs < 2:
        return Difference(math.nan)
    return _tested(float(np.mean(first - second)), (first.var(ddof=1) + second.var(ddof=1)) / n_pairs, 2 * n_pairs - 2)


def _tested(mean: float, variance: float, freedom: float) -> Difference:
    # Rounding makes settings that give the same predictions differ by exactly nothing.
    mean, error = round(mean, 12), round(math.sqrt(variance), 12)
    if mean and not error and freedom + 1 < _FEWEST_EQUAL_DIFFERENCES:
        return Difference(mean)
    return Difference(mean, error, freedom)


def judged(differences: Sequence[Difference], is_count: bool = False) -> dict[str, Any]:
    """Test the differences of one table together, and return the table's columns on them.

    Each interval is at the level at which Holm's method tests its difference, so it leaves out zero exactly when the
    corrected p-value is under `LEVEL`. That does not make them joint intervals.
    """
    p_values = np.array([difference.p_value for difference in differences])
    n_tested, n_clear = np.count_nonzero(~np.isnan(p_values)), np.count_nonzero(holm(p_values) < LEVEL)
    n_rivals = np.maximum(n_tested - np.minimum(p_values.argsort().argsort(), n_clear), 1)
    tested = [replace(each, level=LEVEL / int(count)) for each, count in zip(differences, n_rivals, strict=True)]
    return {
        "change": np.array([each.mean for each in tested]),
        "interval": np.array([each.interval(is_count) for each in tested]),
        "p_value": p_values,
        "p_holm": holm(p_values),
        "finding": [each.verdict.value for each in tested],
    }


def holm(p_values: ArrayLike) -> FloatArray:
    """Apply Holm's correction, which bounds the chance of any false finding among them. NaN stays NaN."""
    corrected = np.array(p_values, dtype=float)
    order = np.argsort(corrected)[: np.count_nonzero(~np.isnan(corrected))]
    corrected[order] = np.minimum(np.maximum.accumulate(corrected[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def critical_difference(n_methods: int, n_datasets: int) -> float:
    """Return Nemenyi's: mean ranks that differ by more than this differ at the level 0.05 (Demšar, JMLR 2006)."""
    quantile = stats.studentized_range.ppf(1 - LEVEL, n_methods, np.inf) / math.sqrt(2)
    return float(quantile * math.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets)))
