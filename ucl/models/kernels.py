"""Kernels between any rows and a fixed set of support rows, on one class's features."""

from typing import Protocol

from ucl.stages.arrays import FloatArray
from ucl.stages.distances import gaussian_kernel, mean_distance
from ucl.stages.features import FeatureMap


class Kernel(Protocol):
    def of(self, X: FloatArray, dtype: type | None = None) -> FloatArray: ...

    def of_support(self) -> FloatArray: ...


class GaussianKernel:
    """Its bandwidth is `width` times the mean distance between the features of the rows in `sample`."""

    def __init__(
        self, features: FeatureMap, label: int, support: FloatArray, sample: FloatArray, dtype: type, width: float = 1.0
    ) -> None:
        self._features, self._label, self._dtype = features, label, dtype
        self._support = features.of_class(label, support).copy()
        self._bandwidth = width * mean_distance(
            self._support if sample is support else features.of_class(label, sample)
        )

    def of(self, X: FloatArray, dtype: type | None = None) -> FloatArray:
        features = self._features.of_class(self._label, X)
        return gaussian_kernel(features, self._support, self._bandwidth, dtype or self._dtype)

    def of_support(self) -> FloatArray:
        return gaussian_kernel(self._support, self._support, self._bandwidth, self._dtype)
