"""PL-AGGD: a graph, confidences and a regressor, each refitted to the other two."""

from typing import ClassVar

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._numerics.candidates import uniform_confidence
from ucl._numerics.neighbours import Neighbours, find_neighbours
from ucl._numerics.reconstruction import convex_weights
from ucl._numerics.ridge import ExactRidge
from ucl._numerics.simplex import project_to_candidates
from ucl._runtime.context import checkpoint
from ucl.models.baselines.kernel_classifier import KernelClassifier
from ucl.models.constraints import COUNT, POSITIVE, Constraint


class AGGD(KernelClassifier):
    """Adaptive graph guided disambiguation (Wang, Li and Zhang, KDD 2019).

    Minimises ‖F − H‖² + γ·tr(AᵀKA) + μ‖F − WF‖² + λ‖U − WU‖², where U is X with unit rows.

    Parameters
    ----------
    n_neighbors : the neighbours that rebuild each row.
    n_rounds : rounds of graph, confidence and regression steps.
    feature_weight, label_weight, ridge : λ, μ and γ.

    Attributes
    ----------
    confidence_ : (n, L).
    objective_ : the objective after each round; it never rises.
    """

    _constraints: ClassVar[dict[str, Constraint]] = {
        "n_neighbors": COUNT,
        "n_rounds": COUNT,
        "feature_weight": POSITIVE,
        "label_weight": POSITIVE,
        "ridge": POSITIVE,
    }

    def __init__(
        self,
        *,
        n_neighbors: int = 10,
        n_rounds: int = 20,
        feature_weight: float = 1.0,
        label_weight: float = 1.0,
        ridge: float = 0.05,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_rounds = n_rounds
        self.feature_weight = feature_weight
        self.label_weight = label_weight
        self.ridge = ridge

    def _fit(self, X: FloatArray, candidates: BoolArray) -> None:
        regression = ExactRidge(self._fit_kernel(X), self.ridge)
        unit = normalize(X)
        neighbours = find_neighbours(unit, self.n_neighbors)
        confidence = _smooth(_residual_operator(unit, neighbours), uniform_confidence(candidates), candidates, None)
        outputs = regression.outputs(confidence)
        self.objective_ = []
        for index in range(self.n_rounds):
            checkpoint("classifier", index / self.n_rounds)
            residual = _residual_operator(self._joined(unit, confidence), neighbours)
            confidence = _smooth(np.sqrt(self.label_weight) * residual, confidence, candidates, outputs)
            outputs = regression.outputs(confidence)
            # At the regression's optimum, ‖F − H‖² + γ·tr(AᵀKA) is ⟨F, F − H⟩.
            fit = np.vdot(confidence, confidence - outputs)
            self.objective_.append(float(fit + np.sum((residual @ self._joined(unit, confidence)) ** 2)))
        self.confidence_ = confidence
        self._coefficients, self._bias = regression.solve(confidence)

    def _joined(self, unit: FloatArray, confidence: FloatArray) -> FloatArray:
        return np.hstack([np.sqrt(self.feature_weight) * unit, np.sqrt(self.label_weight) * confidence])


def _residual_operator(points: FloatArray, neighbours: Neighbours) -> sparse.csr_array:
    """I − W, for the convex weights that best rebuild each point from its neighbours."""
    weights = np.array(
        [convex_weights(point - points[near]) for point, near in zip(points, neighbours.indices, strict=True)]
    )
    return sparse.eye_array(len(points), format="csr") - neighbours.as_matrix(weights)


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
