"""PL-LE, reconstructed: label enhancement, then multi-output support vector regression."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import cg

from ucl._numerics.arrays import BoolArray, FloatArray, Rows
from ucl._numerics.neighbours import find_neighbours
from ucl._runtime.environment import checkpoint
from ucl.models.baselines.kernel_classifier import KernelClassifier, Solver, ridge_solver
from ucl.models.estimator import COUNT, NON_NEGATIVE, POSITIVE

_MAX_ROUNDS = 300


@dataclass(kw_only=True, eq=False, repr=False)
class PLLE(KernelClassifier):
    """A reconstruction of PL-LE: label enhancement, then multi-output support vector regression.

    No code of PL-LE is public. This follows its authors' related methods, and misses the published accuracy on Lost by
    about 0.1, so don't read its results as PL-LE's. It holds an n×n matrix, and refuses more than 20,000 rows.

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
        kernel = self._fit_kernel(X)
        self.enhanced_ = self._enhance(X, candidates)
        self._regress(ridge_solver(kernel, self._penalty), candidates)

    def _enhance(self, X: Rows, candidates: BoolArray) -> FloatArray:
        neighbours = find_neighbours(X, self.n_neighbors - 1)
        links = neighbours.as_matrix(np.exp(-((neighbours.distances / self.width) ** 2) / 2))
        system = sparse.eye_array(X.shape[0]) + self.smoothing * laplacian(links.maximum(links.T))
        signs = 2.0 * candidates - 1
        # A direct solver would fill a neighbour graph's matrix in, and take cubic time.
        smoothed = np.column_stack([cg(system, column, rtol=1e-12)[0] for column in signs.T])
        return np.tanh(np.where(smoothed * signs > 0, smoothed, 0))

    def _regress(self, solve: Solver, candidates: BoolArray) -> None:
        """Alternate between a ridge regression, and forgiving each row up to `epsilon` of its error.

        That minimises the ε-insensitive loss, and every round uses the same factorisation.
        """
        sizes = candidates.sum(axis=1, keepdims=True)
        others = candidates.shape[1] - sizes
        pull = self.margin_weight * np.where(candidates, 1 / sizes, -1 / np.maximum(others, 1)) * (others > 0)
        self._coefficients, outputs = np.zeros(candidates.shape), np.zeros(candidates.shape)
        self.objective_: list[float] = []
        for index in range(_MAX_ROUNDS):
            checkpoint("classifier", index / _MAX_ROUNDS)
            errors = self.enhanced_ - outputs
            forgiven = errors * np.minimum(self.epsilon / np.linalg.norm(errors, axis=1, keepdims=True).clip(1e-12), 1)
            loss = self.fit_weight * np.sum((errors - forgiven) ** 2)
            self.objective_.append(float(np.vdot(self._coefficients / 2 - pull, outputs) + loss))
            if index and self.objective_[-2] - self.objective_[-1] <= 1e-8 * max(1, abs(self.objective_[-1])):
                return
            targets = self.enhanced_ - forgiven + self._penalty * pull
            self._coefficients, self._bias = solve(targets)
            outputs = targets - self._penalty * self._coefficients

    @property
    def _penalty(self) -> float:
        return 1 / (2 * self.fit_weight)
