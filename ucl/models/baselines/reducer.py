"""What the two linear reducers, CENDA and DELIN, share."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.models.base import PartialLabelEstimator


class LinearReducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, PartialLabelEstimator):
    projection_: FloatArray

    def transform(self, X: ArrayLike) -> FloatArray:
        """Project rows onto the learned directions.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            With as many columns as `projection_`.
        """
        return self._map_rows(self._project, X)

    def _project(self, X: FloatArray) -> FloatArray:
        raise NotImplementedError

    @property
    def _n_features_out(self) -> int:
        return self.projection_.shape[1]


def rank_vote(confidence: FloatArray, neighbours: IntArray, candidates: BoolArray) -> FloatArray:
    """The neighbours' confidences, summed with weights k, k − 1, …, 1 from the nearest, on each row's candidates."""
    return candidates * np.einsum("k,ikj->ij", np.arange(neighbours.shape[1], 0, -1), confidence[neighbours])


def whitened(X: FloatArray, weight: float, ridge: float) -> tuple[FloatArray, Callable[[FloatArray], FloatArray]]:
    """Return the rows in coordinates where weight·XᵀX + ridge·I is the identity, and the way back for directions.

    Wide rows are solved in their own span, so the work grows with the width only linearly.
    """
    is_wide = X.shape[1] > len(X)
    values, vectors = np.linalg.eigh(X @ X.T if is_wide else X.T @ X)
    scales = (weight * np.maximum(values, 0) + ridge) ** -0.5
    if not is_wide:
        return X @ (vectors * scales), lambda directions: (vectors * scales) @ directions
    lengths = np.sqrt(np.where(values > 1e-12 * values[-1], values, 0))
    back = vectors * np.divide(scales, lengths, out=np.zeros(len(X)), where=lengths > 0)
    return vectors * (lengths * scales), lambda directions: X.T @ (back @ directions)
