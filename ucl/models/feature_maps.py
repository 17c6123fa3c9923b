"""What a classifier needs of its features, whether they are label-specific or plain."""

from typing import Protocol

import numpy as np

from ucl._numerics.arrays import Rows
from ucl._numerics.distances import Measurable


class FeatureMap(Protocol):
    @property
    def is_shared(self) -> bool:
        """Whether all classes get the same features, so that work on them is needed only once."""

    def of_class(self, label: int, X: Measurable, dtype: type = np.float64) -> Rows:
        """`dtype` is the least precision that will do."""

    def _as_points(self, X: Rows, dtype: type) -> Measurable:
        """Return X for `of_class`, with the work done that is the same for every class."""


class PlainFeatures:
    is_shared = True

    def of_class(self, label: int, X: Measurable, dtype: type = np.float64) -> Rows:
        return X

    def _as_points(self, X: Rows, dtype: type) -> Rows:
        return X
