"""Sobol's shares of the variance, from a Gaussian process that is fitted to scores at places in the unit cube."""

import warnings
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from ucl._numerics.arrays import FloatArray
from ucl._runtime.environment import checkpoint
from ucl._runtime.threads import single_threaded_blas
from ucl.experiments.significance import LEVEL

FEWEST_FITS = 16
LOWEST_USEFUL_R2 = 0.3
_N_GROUPS = 8
_GRID = (np.arange(64) + 0.5) / 64


class Shares(NamedTuple):
    alone: FloatArray
    with_others: FloatArray
    """Each parameter's share alone and in all its interactions."""
    of_pairs: FloatArray
    """(d, d), above the diagonal: the share of two parameters together, beyond their shares alone."""


class Influence(NamedTuple):
    shares: Shares
    intervals: Shares
    """Half-widths, at 95%."""
    r2: float
    """The share of the scores' variance that the surrogate predicts for fits that it has not seen."""
    n_fits: int

    @property
    def can_rank(self) -> bool:
        return self.r2 >= LOWEST_USEFUL_R2


def influence(places: FloatArray, scores: FloatArray) -> Influence:
    """Fit the surrogate again without each eighth of the fits. That gives its R², and jackknife intervals."""
    groups = np.arange(len(scores)) * _N_GROUPS // len(scores)
    predicted, without = np.zeros(len(scores)), []
    with single_threaded_blas():
        for group in range(_N_GROUPS):
            checkpoint("surrogate", group / _N_GROUPS)
            process = _fitted(places[groups != group], scores[groups != group])
            predicted[groups == group] = process.predict(places[groups == group])
            without.append(shares_of(process))
        whole = shares_of(_fitted(places, scores))
    factor = stdtrit(_N_GROUPS - 1, 1 - LEVEL / 2) * np.sqrt(_N_GROUPS - 1)
    intervals = Shares(*(np.minimum(factor * np.std(each, axis=0), 1) for each in zip(*without, strict=True)))
    r2 = 1 - np.mean((scores - predicted) ** 2) / scores.var() if np.ptp(scores) else 0.0
    return Influence(whole, intervals, float(r2), len(scores))


def _fitted(places: FloatArray, scores: FloatArray) -> GaussianProcessRegressor:
    kernel = ConstantKernel(1, (0.01, 100)) * RBF(np.ones(places.shape[1]), (0.1, 30)) + WhiteKernel(0.2, (1e-4, 10))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a parameter without effect ends at its longest scale
        return GaussianProcessRegressor(kernel, normalize_y=True).fit(places, scores)


def shares_of(process: GaussianProcessRegressor) -> Shares:
    """Integrate the surrogate one parameter at a time, which its product kernel allows.

    `scipy.stats.sobol_indices` would add sampling noise, and gives no shares of pairs.
    """
    places, weights = process.X_train_, process.alpha_
    n_parameters = places.shape[1]
    scales = np.broadcast_to(process.kernel_.k1.k2.length_scale, n_parameters)
    bumps = np.exp(-0.5 * ((_GRID[:, None, None] - places) / scales) ** 2).transpose(2, 1, 0)
    varying = bumps @ bumps.transpose(0, 2, 1) / len(_GRID)
    averaged = bumps.mean(axis=2)[:, :, None] * bumps.mean(axis=2)[:, None, :]

    def mean_square(kept: set[int]) -> float:
        """Of the surrogate, after all parameters but the `kept` are averaged out."""
        factors = [varying[each] if each in kept else averaged[each] for each in range(n_parameters)]
        return float(weights @ np.prod(factors, axis=0) @ weights)

    everything, base = set(range(n_parameters)), mean_square(set())
    variance = mean_square(everything) - base

    def share(kept: set[int]) -> float:
        return (mean_square(kept) - base) / variance if variance > 0 else 0.0

    alone = np.array([share({each}) for each in everything])
    with_others = np.array([share(everything) - share(everything - {each}) for each in everything])
    of_pairs = np.zeros((n_parameters, n_parameters))
    for one, other in combinations(everything, 2):
        of_pairs[one, other] = share({one, other}) - alone[one] - alone[other]
    return Shares(*(np.clip(each, 0, 1) for each in (alone, np.maximum(with_others, alone), of_pairs)))
