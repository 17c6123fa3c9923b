"""PL-KNN: the nearest rows vote for all their candidates."""

from typing import ClassVar

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, Rows
from ucl._numerics.neighbours import query_neighbours
from ucl.models.base import PerClassClassifier
from ucl.models.constraints import COUNT, Constraint
from ucl.models.feature_maps import FeatureMap


class PLKNN(PerClassClassifier):
    """Weighted nearest-neighbour voting (Hüllermeier and Beringer, 2006).

    Parameters
    ----------
    n_neighbors : how many training rows vote. A row at distance d weighs 1 − d/Σd.
    """

    _constraints: ClassVar[dict[str, Constraint]] = {"n_neighbors": COUNT}

    def __init__(self, *, n_neighbors: int = 10) -> None:
        self.n_neighbors = n_neighbors

    def _fit_per_class(self, features: FeatureMap, X: Rows, candidates: BoolArray) -> None:
        self._X, self._candidates, self._features = X.copy(), candidates, features

    def _scores(self, X: Rows) -> FloatArray:
        if self._features.is_shared:
            return self._votes(0, X, self._candidates)
        return np.hstack([self._votes(label, X, self._candidates[:, [label]]) for label in range(len(self.classes_))])

    def _probabilities(self, scores: FloatArray) -> FloatArray:
        totals = scores.sum(axis=1, keepdims=True)
        # On label-specific features each class has its own voters, and all may vote against.
        return np.divide(scores, totals, out=np.full(scores.shape, 1 / scores.shape[1]), where=totals > 0)

    def _votes(self, label: int, X: Rows, ballots: BoolArray) -> FloatArray:
        train, queries = (self._features.of_class(label, rows) for rows in (self._X, X))
        found = query_neighbours(train, queries, self.n_neighbors, stage="scores")
        totals = found.distances.sum(axis=1, keepdims=True)
        is_weighted = (totals > 0) & (found.distances.shape[1] > 1)
        weights = 1 - np.divide(found.distances, totals, out=np.zeros_like(found.distances), where=is_weighted)
        return np.einsum("ik,ikj->ij", weights, ballots[found.indices])
