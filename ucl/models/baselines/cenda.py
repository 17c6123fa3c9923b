"""CENDA: the projection on which features depend most on the label confidences."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from sklearn.preprocessing import StandardScaler

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._numerics.candidates import uniform_confidence
from ucl._numerics.neighbours import find_neighbours
from ucl.models.baselines.reducer import LinearReducer, rank_vote, whitened
from ucl.models.estimator import BELOW_ONE, COUNT, POSITIVE_FRACTION


@dataclass(kw_only=True, eq=False, repr=False)
class CENDA(LinearReducer):
    """The projection on which the features depend most on the label confidences.

    It standardizes X itself.

    Parameters
    ----------
    threshold : float, default=0.999
        The share of the dependence that the kept directions must reach.
    mu : float, default=0.5
        Blends the constraint PᵀXᵀXP = I (towards 1) with PᵀP = I (at 0).
    n_neighbors : int, default=8
        The neighbours that vote on each row's confidences.
    n_rounds : int, default=50
        Rounds of projecting and voting.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, or after a fit on a matrix its column numbers.
    projection_ : ndarray of shape (n_features, n_components)
        The directions, fewer than there are classes.
    confidence_ : ndarray of shape (n_samples, n_classes)
        The training rows' confidences.

    References
    ----------
    Bao, Hang and Zhang, "Partial Label Dimensionality Reduction via Confidence-Based Dependence Maximization", KDD
    2021.

    Examples
    --------
    >>> from ucl import CENDA
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("wine")
    >>> candidates = make_partial(data.y, r=1)
    >>> CENDA().fit_transform(data.X, candidates).shape
    (178, 2)
    """

    threshold: Annotated[float, POSITIVE_FRACTION] = 0.999
    mu: Annotated[float, BELOW_ONE] = 0.5
    n_neighbors: Annotated[int, COUNT] = 8
    n_rounds: Annotated[int, COUNT] = 50

    def _fit(self, X: FloatArray, candidates: BoolArray) -> None:
        self._scaler = StandardScaler().set_output(transform="default").fit(X)
        white, back = whitened(self._scaler.transform(X), self.mu, 1 - self.mu)
        confidence = uniform_confidence(candidates)
        for _ in range(self.n_rounds):
            directions, strengths, _ = np.linalg.svd(
                white.T @ (confidence - confidence.mean(axis=0)), full_matrices=False
            )
            reached = np.cumsum(strengths**2)
            directions = directions[:, : np.searchsorted(reached, self.threshold * reached[-1]) + 1]
            neighbours = find_neighbours(white @ directions, self.n_neighbors)
            confidence = confidence + rank_vote(confidence, neighbours.indices, candidates)
            confidence /= confidence.sum(axis=1, keepdims=True)
        self.projection_ = back(directions)
        self.confidence_ = confidence

    def _project(self, X: FloatArray) -> FloatArray:
        return self._scaler.transform(X) @ self.projection_
