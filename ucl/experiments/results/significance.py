"""Whether two methods' scores on the same folds differ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

LEVEL = 0.05


@dataclass(frozen=True)
class Difference:
    """A mean difference, and the half-width of its 95% interval (infinite with fewer than two folds)."""

    mean: float
    half_width: float

    @property
    def outcome(self) -> str:
        return "win" if self.mean > self.half_width else "loss" if -self.mean > self.half_width else "tie"


def _common_folds(first: pd.Series, second: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    both = pd.concat([first, second], axis=1).dropna().to_numpy(float)
    return both[:, 0], both[:, 1]


def _difference(a: np.ndarray, b: np.ndarray, variance: float, freedom: int) -> Difference:
    return Difference(round(float(np.mean(a - b)), 12), float(stdtrit(freedom, 1 - LEVEL / 2) * np.sqrt(variance)))


def _undecided(a: np.ndarray, b: np.ndarray) -> Difference:
    return Difference(float(a[0] - b[0]) if len(a) else np.nan, np.inf)


def two_sample(first: pd.Series, second: pd.Series) -> Difference:
    """The paper's test, which treats the folds' scores as independent samples. Both series are indexed by fold."""
    a, b = _common_folds(first, second)
    if len(a) < 2:
        return _undecided(a, b)
    return _difference(a, b, (a.var(ddof=1) + b.var(ddof=1)) / len(a), 2 * len(a) - 2)


def corrected_paired(first: pd.Series, second: pd.Series, n_folds: int) -> Difference:
    """Nadeau and Bengio's paired test, widened because the folds' training sets overlap."""
    a, b = _common_folds(first, second)
    if len(a) < 2:
        return _undecided(a, b)
    return _difference(a, b, (a - b).var(ddof=1) * (1 / len(a) + 1 / (n_folds - 1)), len(a) - 1)
