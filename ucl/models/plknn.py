"""PL-KNN: the nearest rows vote for all their candidates."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, Rows
from ucl._numerics.neighbours import query_neighbours
from ucl.models.base import PerClassClassifier
from ucl.models.estimator import COUNT
from ucl.models.feature_maps import FeatureMap


@dataclass(kw_only=True, eq=False, repr=False)
class PLKNN(PerClassClassifier):
    """The nearest training rows vote for all their candidates.

    Parameters
    ----------
    n_neighbors : int, default=10
        How many rows vote. One at distance d weighs 1 − d/Σd.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        What `predict` returns: the labels, or after a fit on a matrix its column numbers.

    References
    ----------
    Hüllermeier and Beringer, "Learning from Ambiguously Labeled Examples", Intelligent Data Analysis 10(5), 2006.

    Examples
    --------
    >>> from ucl import PLKNN
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> candidates = make_partial(data.y, r=1)
    >>> PLKNN().fit(data.X[::2], candidates[::2]).score(data.X[1::2], data.y[1::2]) > 0.8
    True
    """

    n_neighbors: Annotated[int, COUNT] = 10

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
