"""IPAL: propagation over a graph of reconstruction weights."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._numerics.candidates import top_candidate, uniform_confidence
from ucl._numerics.neighbours import Neighbours, find_neighbours, query_neighbours
from ucl._numerics.reconstruction import local_coordinates, non_negative_weights
from ucl.models.base import PartialLabelClassifier
from ucl.models.estimator import COUNT, FRACTION, SWITCH
from ucl.stages.propagation import propagate_in_rounds


@dataclass(kw_only=True, eq=False, repr=False)
class IPAL(PartialLabelClassifier):
    """Propagation over a graph of the weights that rebuild each row from its neighbours.

    Parameters
    ----------
    n_neighbors : int, default=10
        The neighbours that rebuild each row.
    alpha : float, default=0.95
        The share of a row's confidence that comes from them.
    max_rounds : int, default=100
        The limit on propagation.
    unit_rows : bool, default=True
        Scale rows to unit length, as the method does. 2-D data would keep only its angle.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        What `predict` returns: the labels, or after a fit on a matrix its column numbers.
    confidence_ : ndarray of shape (n_samples, n_classes)
        The training rows' confidences after propagation.
    labels_ : ndarray of shape (n_samples,)
        The column of each training row's resolved class, once each class's mass is restored.

    References
    ----------
    Zhang and Yu, "Solving the Partial Label Learning Problem: An Instance-Based Approach", IJCAI 2015.

    Examples
    --------
    >>> from ucl import IPAL
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> candidates = make_partial(data.y, r=1)
    >>> IPAL().fit(data.X[::2], candidates[::2]).score(data.X[1::2], data.y[1::2]) > 0.8
    True
    """

    _works_on_sparse = True

    n_neighbors: Annotated[int, COUNT] = 10
    alpha: Annotated[float, FRACTION] = 0.95
    max_rounds: Annotated[int, COUNT] = 100
    unit_rows: Annotated[bool, SWITCH] = True

    def _fit(self, X: Rows, candidates: BoolArray) -> None:
        self._X = self._scaled(X)
        neighbours = find_neighbours(self._X, self.n_neighbors)
        weights = _rebuilt(self._X, np.arange(len(candidates)), neighbours)[1]
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        self.confidence_ = propagate_in_rounds(
            neighbours.indices, weights, candidates, self.alpha, self.max_rounds
        ).confidence
        mass = self.confidence_.sum(axis=0)
        restore = np.divide(
            uniform_confidence(candidates).sum(axis=0), mass, out=np.zeros_like(mass), where=mass > 1e-300
        )
        self.labels_ = top_candidate(self.confidence_ * restore, candidates)

    def _scores(self, X: Rows) -> FloatArray:
        """Minus the error left when a row is rebuilt from each class's neighbours alone."""
        X, stack = self._scaled(X), np.vstack if isinstance(X, np.ndarray) else sparse.vstack
        neighbours = query_neighbours(self._X, X, self.n_neighbors, stage="scores")
        local, weights = _rebuilt(stack([self._X, X]), len(self.labels_) + np.arange(X.shape[0]), neighbours)
        labels, rows = self.labels_[neighbours.indices], np.arange(X.shape[0])
        scores = np.repeat(-np.linalg.norm(local[:, :1], axis=2), len(self.classes_), axis=1)
        rebuilt = ((labels[:, :, None] == labels[:, None]) * weights[:, None]) @ local[:, 1:]
        scores[rows[:, None], labels] = -np.linalg.norm(local[:, :1] - rebuilt, axis=2)
        # A row that no neighbour helps to rebuild gets the class of the nearest.
        return scores - (~weights.any(axis=1, keepdims=True) & (labels[:, :1] != np.arange(len(self.classes_))))

    def _probabilities(self, scores: FloatArray) -> FloatArray:
        """The errors are in the features' units, so they are measured against the length of a training row."""
        return super()._probabilities(scores / (row_norms(self._X).mean() or 1))

    def _scaled(self, X: Rows) -> Rows:
        return normalize(X) if self.unit_rows else X.copy()


def _rebuilt(X: Rows, rows: IntArray, neighbours: Neighbours) -> tuple[FloatArray, FloatArray]:
    """Return the coordinates of each row and then its neighbours, and the weights that rebuild it from them."""
    local = local_coordinates(X, np.column_stack([rows, neighbours.indices]))
    return local, np.array([non_negative_weights(group[1:], group[0]) for group in local])
