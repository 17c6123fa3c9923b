"""The figures by which a fit is judged. Those that need true labels are NaN without them."""

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.record import UNKNOWN
from ucl.stages.regions import Region

METRICS = {
    "accuracy": "Held-out accuracy",
    "covering": "Covering rate",
    "disambiguation": "Disambiguation accuracy",
    "uncertain": "Share of candidates in U",
    "purity": "Purity of P",
    "prototypes": "Number of prototypes",
    "features": "Features per class",
    "seconds": "Seconds per fold",
}
NEED_TRUTH = ("accuracy", "disambiguation", "purity")


def _share(hits: BoolArray) -> float:
    return float(hits.mean()) if hits.size else np.nan


def accuracy(predicted: IntArray, y: IntArray | None) -> float:
    return np.nan if y is None else _share((predicted == y)[y != UNKNOWN])


def top_classes(confidence: FloatArray) -> BoolArray:
    """(n, L): each row's most confident class, or those that tie for it."""
    return confidence >= confidence.max(axis=1, keepdims=True) - 1e-12


def clear_winners(confidence: FloatArray) -> IntArray:
    """Each row's most confident class; −1 for a tie."""
    return np.where(top_classes(confidence).sum(axis=1) == 1, confidence.argmax(axis=1), UNKNOWN)


def disambiguation_accuracy(confidence: FloatArray, y: IntArray | None) -> float:
    """A tie earns its share of the credit; breaking it by index would flatter data whose first classes are large."""
    if y is None or (y == UNKNOWN).all():
        return np.nan
    rows, top = np.flatnonzero(y != UNKNOWN), top_classes(confidence)
    return float(np.mean(top[rows, y[rows]] / top[rows].sum(axis=1)))


def is_covered(predicted: IntArray, candidates: BoolArray) -> BoolArray:
    return candidates[np.arange(len(predicted)), predicted]


def uncertain_share(regions: IntArray, candidates: BoolArray) -> float:
    return _share(regions[candidates] == Region.UNCERTAIN)


def purity(regions: IntArray, y: IntArray | None, region: Region = Region.POSITIVE, label: int | None = None) -> float:
    """Of the rows in a region of one class (or of any), the share that truly are of that class."""
    if y is None:
        return np.nan
    rows, labels = (
        np.nonzero(regions == region) if label is None else (np.flatnonzero(regions[:, label] == region), label)
    )
    return _share((y[rows] == labels)[y[rows] != UNKNOWN])
