"""The kernel between any rows and a fixed set of support rows, on one class's features."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ucl._numerics.arrays import FloatArray, Rows
from ucl._numerics.distances import gaussian_kernel, mean_distance
from ucl._numerics.points import Measurable
from ucl.models.feature_maps import FeatureMap

KernelFunction = Callable[[Measurable, Measurable, float, type], FloatArray]


@dataclass(frozen=True)
class Kernel:
    features: FeatureMap
    label: int
    support: Measurable
    """The support rows' features."""
    bandwidth: float
    dtype: type = np.float64
    function: KernelFunction = gaussian_kernel

    @classmethod
    def on(cls, features: FeatureMap, label: int, X: Rows, function: KernelFunction = gaussian_kernel) -> "Kernel":
        """With all rows as its support, and the mean distance between them as its bandwidth."""
        support = features.of_class(label, X).copy()
        return cls(features, label, support, mean_distance(support), function=function)

    def of(self, X: Measurable) -> FloatArray:
        return self.of_features(self.features.of_class(self.label, X, self.dtype))

    def of_features(self, features: Measurable) -> FloatArray:
        return self.function(features, self.support, self.bandwidth, self.dtype)
