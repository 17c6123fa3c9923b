"""Stage 5: a class's own features are the distances to its prototypes (Eq. 6)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ucl._numerics.arrays import FloatArray
from ucl._numerics.distances import distances
from ucl.stages.partition import Region
from ucl.stages.prototypes import ClassPrototypes


class FeatureMap(Protocol):
    """Hands a classifier φ_j one class at a time, so that all classes' features are never in memory together."""

    @property
    def is_shared(self) -> bool:
        """Whether all classes get the same features, so that work on them is needed only once."""

    def of_class(self, label: int, X: FloatArray) -> FloatArray: ...


class PlainFeatures:
    is_shared = True

    def of_class(self, label: int, X: FloatArray) -> FloatArray:
        return X


@dataclass(frozen=True)
class PrototypeFeatures:
    centres: Sequence[FloatArray]
    weights: Sequence[FloatArray]
    is_shared: bool = False

    def of_class(self, label: int, X: FloatArray) -> FloatArray:
        features = distances(X, self.centres[label])
        features *= self.weights[label]
        return features


def prototype_features(prototypes: Sequence[ClassPrototypes], *, alpha: float) -> PrototypeFeatures:
    return PrototypeFeatures(
        [own.centres for own in prototypes],
        [np.where(own.regions == Region.UNCERTAIN, alpha, 1.0) for own in prototypes],
        is_shared=Region.ALL in prototypes[0].clusters,
    )
