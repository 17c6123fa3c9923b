"""What a classifier needs of its features, whether they are label-specific or plain."""

from typing import Protocol

import numpy as np

from ucl._numerics.arrays import Rows


class FeatureMap(Protocol):
    @property
    def is_shared(self) -> bool:
        """Whether all classes get the same features, so that work on them is needed only once."""

    def of_class(self, label: int, X: Rows, dtype: type = np.float64) -> Rows:
        """`dtype` is the least precision that will do."""


class PlainFeatures:
    is_shared = True

    def of_class(self, label: int, X: Rows, dtype: type = np.float64) -> Rows:
        return X
