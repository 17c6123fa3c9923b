"""CENDA: the projection on which features depend most on the label confidences."""

from typing import ClassVar

import numpy as np
from scipy.linalg import solve_triangular
from sklearn.preprocessing import StandardScaler

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._numerics.candidates import uniform_confidence
from ucl._numerics.neighbours import find_neighbours
from ucl.models.baselines.reducer import LinearReducer, rank_vote
from ucl.models.constraints import BELOW_ONE, COUNT, POSITIVE_FRACTION, Constraint


class CENDA(LinearReducer):
    """Confidence-based dependence maximisation (Bao, Hang and Zhang, KDD 2021). It z-scores X itself.

    Parameters
    ----------
    threshold : the share of the dependence that the kept directions must reach.
    mu : blends the constraint PᵀXᵀXP = I (towards 1) with PᵀP = I (at 0).
    n_neighbors : the neighbours that vote on each row's confidences.
    n_rounds : rounds of projecting and voting.

    Attributes
    ----------
    projection_ : (d, p), with p below the number of classes.
    confidence_ : (n, L).
    """

    _constraints: ClassVar[dict[str, Constraint]] = {
        "threshold": POSITIVE_FRACTION,
        "mu": BELOW_ONE,
        "n_neighbors": COUNT,
        "n_rounds": COUNT,
    }

    def __init__(self, *, threshold: float = 0.999, mu: float = 0.5, n_neighbors: int = 8, n_rounds: int = 50) -> None:
        self.threshold = threshold
        self.mu = mu
        self.n_neighbors = n_neighbors
        self.n_rounds = n_rounds

    def _fit(self, X: FloatArray, candidates: BoolArray) -> None:
        self._scaler = StandardScaler().set_output(transform="default").fit(X)
        X = self._scaler.transform(X)
        lower = np.linalg.cholesky(self.mu * X.T @ X + (1 - self.mu) * np.eye(X.shape[1]))
        whitened = solve_triangular(lower, X.T, lower=True).T
        confidence = uniform_confidence(candidates)
        for _ in range(self.n_rounds):
            directions, strengths, _ = np.linalg.svd(
                whitened.T @ (confidence - confidence.mean(axis=0)), full_matrices=False
            )
            reached = np.cumsum(strengths**2)
            directions = directions[:, : np.searchsorted(reached, self.threshold * reached[-1]) + 1]
            neighbours = find_neighbours(whitened @ directions, self.n_neighbors)
            confidence = confidence + rank_vote(confidence, neighbours.indices, candidates)
            confidence /= confidence.sum(axis=1, keepdims=True)
        self.projection_ = solve_triangular(lower.T, directions)
        self.confidence_ = confidence

    def _project(self, X: FloatArray) -> FloatArray:
        return self._scaler.transform(X) @ self.projection_
