"""PL-LE, reconstructed: label enhancement, then multi-output support vector regression."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import splu

from ucl._numerics.arrays import BoolArray, FloatArray, Rows
from ucl._numerics.neighbours import find_neighbours
from ucl._runtime.environment import checkpoint
from ucl.models.baselines.kernel_classifier import KernelClassifier, ridge_solver
from ucl.models.estimator import COUNT, NON_NEGATIVE, POSITIVE

_MAX_ROUNDS = 100


@dataclass(kw_only=True, eq=False, repr=False)
class PLLE(KernelClassifier):
    """A reconstruction of PL-LE: label enhancement, then multi-output support vector regression.

    No code of PL-LE is public. This follows its authors' related methods, and misses the published accuracy on Lost by
    about 0.1, so don't read its results as PL-LE's. It holds n×n matrices, and refuses more than 20,000 rows.

    Parameters
    ----------
    n_neighbors : int, default=20
        k of the graph, counting the row itself.
    smoothing : float, default=0.01
        λ, the weight of the graph's term.
    width : float, default=1.0
        The width of the graph's Gaussian links.
    fit_weight : float, default=1.0
        C1, the weight of the regression's errors.
    margin_weight : float, default=1.0
        C2, the weight of the candidates' lead over the other classes.
    epsilon : float, default=0.1
        The radius within which an error is ignored.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        What `predict` returns: the labels, or after a fit on a matrix its column numbers.
    enhanced_ : ndarray of shape (n_samples, n_classes)
        The enhanced labels, from −1 to 1.
    objective_ : list of float
        The regression's objective at the start and after each round. It never rises.

    References
    ----------
    Xu, Lv and Geng, "Partial Label Learning via Label Enhancement", AAAI 2019.

    Examples
    --------
    >>> from ucl import PLLE
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> candidates = make_partial(data.y, r=1)
    >>> PLLE().fit(data.X[::2], candidates[::2]).score(data.X[1::2], data.y[1::2]) > 0.8
    True
    """

    _sharpness = 3  # its scores span −1 to 1

    n_neighbors: Annotated[int, COUNT] = 20
    smoothing: Annotated[float, NON_NEGATIVE] = 0.01
    width: Annotated[float, POSITIVE] = 1.0
    fit_weight: Annotated[float, POSITIVE] = 1.0
    margin_weight: Annotated[float, NON_NEGATIVE] = 1.0
    epsilon: Annotated[float, NON_NEGATIVE] = 0.1

    def _fit(self, X: Rows, candidates: BoolArray) -> None:
        kernel, system = self._fit_kernel(X, 2)
        self.enhanced_ = self._enhance(X, candidates)
        self._regress(kernel, system, candidates)

    def _enhance(self, X: Rows, candidates: BoolArray) -> FloatArray:
        neighbours = find_neighbours(X, self.n_neighbors - 1)
        links = neighbours.as_matrix(np.exp(-((neighbours.distances / self.width) ** 2) / 2))
        system = sparse.eye_array(X.shape[0]) + self.smoothing * laplacian(links.maximum(links.T))
        signs = 2.0 * candidates - 1
        smoothed = splu(system.tocsc()).solve(signs)
        return np.tanh(np.where(smoothed * signs > 0, smoothed, 0))

    def _regress(self, kernel: FloatArray, system: FloatArray, candidates: BoolArray) -> None:
        """Iteratively reweighted ridge regression, halving each step until the objective does not rise."""
        sizes = candidates.sum(axis=1, keepdims=True)
        others = candidates.shape[1] - sizes
        pull = self.margin_weight * np.where(candidates, 1 / sizes, -1 / np.maximum(others, 1)) * (others > 0)

        def evaluate(coefficients: FloatArray, bias: FloatArray) -> tuple[float, FloatArray]:
            fitted = kernel @ coefficients
            errors = np.linalg.norm(self.enhanced_ - fitted - bias, axis=1)
            loss = self.fit_weight * np.sum(np.maximum(errors - self.epsilon, 0) ** 2)
            return float(np.vdot(coefficients, fitted) / 2 + loss - np.vdot(pull, fitted + bias)), errors

        self._coefficients, self._bias = np.zeros(candidates.shape), np.zeros(candidates.shape[1])
        objective, errors = evaluate(self._coefficients, self._bias)
        self.objective_ = [objective]
        for index in range(_MAX_ROUNDS):
            checkpoint("classifier", index / _MAX_ROUNDS)
            weights = np.maximum(2 * self.fit_weight * (errors - self.epsilon) / np.maximum(errors, 1e-12), 1e-6)
            system[:] = kernel
            goal, goal_bias = ridge_solver(system, 1 / weights)(self.enhanced_ + pull / weights[:, None])
            for share in 0.5 ** np.arange(34):
                trial = (
                    self._coefficients + share * (goal - self._coefficients),
                    self._bias + share * (goal_bias - self._bias),
                )
                objective, errors = evaluate(*trial)
                if objective <= self.objective_[-1]:
                    break
            else:
                return
            self._coefficients, self._bias = trial
            self.objective_.append(objective)
            if self.objective_[-2] - objective <= 1e-6 * max(1, abs(objective)):
                return
