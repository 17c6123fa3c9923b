"""The kernel between any rows and a fixed set of support rows, on one class's features."""

import numpy as np

from ucl._numerics.arrays import FloatArray, Rows
from ucl._numerics.distances import gaussian_kernel, mean_distance
from ucl.models.feature_maps import FeatureMap


class GaussianKernel:
    """Its bandwidth is the mean distance between the features of the rows in `sample`."""

    def __init__(self, features: FeatureMap, label: int, support: Rows, sample: Rows) -> None:
        self._features, self._label = features, label
        self._support = features.of_class(label, support).copy()
        self._bandwidth = mean_distance(self._support if sample is support else features.of_class(label, sample))

    def of(self, X: Rows, dtype: type = np.float64) -> FloatArray:
        return gaussian_kernel(self._features.of_class(self._label, X), self._support, self._bandwidth, dtype)

    def of_support(self, dtype: type = np.float64) -> FloatArray:
        return gaussian_kernel(self._support, self._support, self._bandwidth, dtype)
