"""PL-AGGD: a graph, confidences and a regressor, each refitted to the other two."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ucl._numerics.arrays import BoolArray, FloatArray, Rows
from ucl._numerics.candidates import project_to_candidates, uniform_confidence
from ucl._numerics.neighbours import Neighbours, find_neighbours
from ucl._numerics.reconstruction import convex_weights, local_coordinates
from ucl._runtime.environment import checkpoint
from ucl.models.baselines.kernel_classifier import KernelClassifier, ridge_solver
from ucl.models.estimator import COUNT, POSITIVE


@dataclass(kw_only=True, eq=False, repr=False)
class AGGD(KernelClassifier):
    """PL-AGGD: a graph, confidences and a regressor, each refitted in turn to the other two.

    It minimises ‖F − H‖² + γ·tr(AᵀKA) + μ‖F − WF‖² + λ‖U − WU‖², where U is X with unit rows. It holds n×n matrices,
    and refuses more than 20,000 rows.

    Parameters
    ----------
    n_neighbors : int, default=10
        The neighbours that rebuild each row.
    n_rounds : int, default=20
        Rounds of graph, confidence and regression steps.
    feature_weight : float, default=1.0
        λ, how well the graph must rebuild the features.
    label_weight : float, default=1.0
        μ, how well it must rebuild the confidences.
    ridge : float, default=0.05
        γ, the regression's penalty.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        What `predict` returns: the labels, or after a fit on a matrix its column numbers.
    confidence_ : ndarray of shape (n_samples, n_classes)
        The training rows' confidences.
    objective_ : list of float
        The objective after each round. It never rises.

    References
    ----------
    Wang, Zhang and Li, "Adaptive Graph Guided Disambiguation for Partial Label Learning", IEEE TPAMI; first at KDD
    2019.

    Examples
    --------
    >>> from ucl import AGGD
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> candidates = make_partial(data.y, r=1)
    >>> AGGD().fit(data.X[::2], candidates[::2]).score(data.X[1::2], data.y[1::2]) > 0.9
    True
    """

    n_neighbors: Annotated[int, COUNT] = 10
    n_rounds: Annotated[int, COUNT] = 20
    feature_weight: Annotated[float, POSITIVE] = 1.0
    label_weight: Annotated[float, POSITIVE] = 1.0
    ridge: Annotated[float, POSITIVE] = 0.05

    def _fit(self, X: Rows, candidates: BoolArray) -> None:
        solve = ridge_solver(self._fit_kernel(X), self.ridge)
        neighbours = find_neighbours(unit := normalize(X), self.n_neighbors)
        local = local_coordinates(unit, np.column_stack([np.arange(len(candidates)), neighbours.indices]))
        offsets = local[:, :1] - local[:, 1:]
        confidence = _smooth(_graph(offsets, neighbours)[1], uniform_confidence(candidates), candidates, None)
        self._coefficients, self._bias = solve(confidence)
        self.objective_ = []
        for index in range(self.n_rounds):
            checkpoint("classifier", index / self.n_rounds)
            weights, residual = _graph(self._joined(offsets, confidence, neighbours), neighbours)
            outputs = confidence - self.ridge * self._coefficients
            confidence = _smooth(np.sqrt(self.label_weight) * residual, confidence, candidates, outputs)
            self._coefficients, self._bias = solve(confidence)
            # At the regression's optimum, ‖F − H‖² + γ·tr(AᵀKA) is ⟨F, F − H⟩, and F − H is γA.
            errors = weights[:, None] @ self._joined(offsets, confidence, neighbours)
            self.objective_.append(float(self.ridge * np.vdot(confidence, self._coefficients) + np.sum(errors**2)))
        self.confidence_ = confidence

    def _joined(self, offsets: FloatArray, confidence: FloatArray, neighbours: Neighbours) -> FloatArray:
        """Return each row's differences from its neighbours, in the features and in the confidences."""
        of_labels = confidence[:, None] - confidence[neighbours.indices]
        return np.concatenate([np.sqrt(self.feature_weight) * offsets, np.sqrt(self.label_weight) * of_labels], axis=2)


def _graph(offsets: FloatArray, neighbours: Neighbours) -> tuple[FloatArray, sparse.csr_array]:
    """Return the convex weights that best rebuild each row from its neighbours, and I − W."""
    weights = np.array(list(map(convex_weights, offsets)))
    return weights, sparse.eye_array(len(weights), format="csr") - neighbours.as_matrix(weights)


def _smooth(
    residual: sparse.csr_array, start: FloatArray, candidates: BoolArray, anchor: FloatArray | None
) -> FloatArray:
    """Minimise ‖residual @ F‖² + ‖F − anchor‖² over the candidates, by accelerated projected gradient with restarts."""
    transposed = residual.T.tocsr()
    lipschitz = (abs(transposed) @ abs(residual).sum(axis=1)).max() + (anchor is not None)
    current = ahead = start
    momentum = 1.0
    for _ in range(500):
        gradient = transposed @ (residual @ ahead) + (0 if anchor is None else ahead - anchor)
        updated = project_to_candidates(ahead - gradient / lipschitz, candidates)
        step, current = updated - current, updated
        if np.vdot(ahead - updated, step) > 0:
            momentum = following = 1.0
        else:
            following = (1 + np.sqrt(1 + 4 * momentum**2)) / 2
        ahead, momentum = updated + (momentum - 1) / following * step, following
        if np.abs(step).max() < 1e-6:
            break
    return current
