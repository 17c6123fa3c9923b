"""The kernel between any rows and a fixed set of support rows, on one class's features."""

from dataclasses import dataclass

import numpy as np

from ucl._numerics.arrays import FloatArray, Rows
from ucl._numerics.distances import gaussian_kernel, mean_distance
from ucl.models.feature_maps import FeatureMap


@dataclass(frozen=True)
class GaussianKernel:
    features: FeatureMap
    label: int
    support: Rows
    """The support rows' features."""
    bandwidth: float
    dtype: type = np.float64

    @classmethod
    def on(cls, features: FeatureMap, label: int, X: Rows) -> "GaussianKernel":
        """With all rows as its support, and the mean distance between them as its bandwidth."""
        support = features.of_class(label, X).copy()
        return cls(features, label, support, mean_distance(support))

    def of(self, X: Rows) -> FloatArray:
        return self.of_features(self.features.of_class(self.label, X, self.dtype))

    def of_features(self, features: Rows) -> FloatArray:
        return gaussian_kernel(features, self.support, self.bandwidth, self.dtype)
