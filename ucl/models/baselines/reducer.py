"""What the two linear reducers, CENDA and DELIN, share."""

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
