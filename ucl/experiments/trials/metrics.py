"""The figures by which a fit is judged. Those that need true labels are NaN without them."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import NamedTuple

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.record import UNKNOWN, Dataset, candidates_of
from ucl.stages.regions import Region


@dataclass(frozen=True)
class Metric:
    """How one field of `Metrics` is presented."""

    title: str
    needs_truth: bool = False
    is_count: bool = False


METRICS = {
    "accuracy": Metric("Held-out accuracy", needs_truth=True),
    "covering": Metric("Covering rate"),
    "disambiguation": Metric("Disambiguation accuracy", needs_truth=True),
    "uncertain": Metric("Share of uncertain candidates"),
    "purity": Metric("Purity of the positive region", needs_truth=True),
    "prototypes": Metric("Number of prototypes", is_count=True),
    "features": Metric("Features per class", is_count=True),
    "seconds": Metric("Seconds per fold"),
    "effective_parameters": Metric("Effective parameters", is_count=True),
    "fitted_ridge": Metric("Ridge"),
}


@dataclass(frozen=True)
class Metrics:
    """What was measured on one fit. NaN where a figure does not apply."""

    accuracy: float = np.nan
    covering: float = np.nan
    disambiguation: float = np.nan
    uncertain: float = np.nan
    purity: float = np.nan
    prototypes: float = np.nan
    features: float = np.nan
    seconds: float = np.nan
    effective_parameters: float = np.nan
    fitted_ridge: float = np.nan

    def value_of(self, name: str) -> float:
        """For a metric that the user chose."""
        return getattr(self, name)


def mean_metrics(folds: Sequence[Metrics]) -> Metrics:
    return Metrics(*np.mean([astuple(fold) for fold in folds], axis=0).tolist())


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


def accepted_classes(data: Dataset) -> BoolArray:
    """(n, L): the predictions that count as right. A row whose true label is unknown has none, if others are known."""
    return candidates_of(data) if data.y is None else data.y[:, None] == np.arange(len(data.class_names))


def is_covered(predicted: IntArray, candidates: BoolArray) -> BoolArray:
    return candidates[np.arange(len(predicted)), predicted]


def uncertain_share(regions: IntArray, candidates: BoolArray) -> float:
    return _share(regions[candidates] == Region.UNCERTAIN)


def purity(regions: IntArray, y: IntArray | None, region: Region = Region.POSITIVE, label: int | None = None) -> float:
    """Of the rows in a region of one class (or of any), the share that truly are of that class."""
    if y is None:
        return np.nan
    classes = np.arange(regions.shape[1]) if label is None else np.array([label])
    rows, columns = np.nonzero((regions[:, classes] == region) & (y != UNKNOWN)[:, None])
    return _share(y[rows] == classes[columns])


class Reliability(NamedTuple):
    """Predictions in ten bins of equal width, by the probability that they were given. Empty bins are left out."""

    probability: FloatArray
    share_right: FloatArray
    n_rows: IntArray

    @property
    def error(self) -> float:
        """The expected calibration error: the mean gap between the probability and the share that is right."""
        return float(np.average(np.abs(self.probability - self.share_right), weights=self.n_rows))


def reliability(probability: FloatArray, is_right: BoolArray) -> Reliability:
    _, bins, counts = np.unique(np.minimum(probability * 10, 9).astype(int), return_inverse=True, return_counts=True)
    return Reliability(np.bincount(bins, probability) / counts, np.bincount(bins, is_right) / counts, counts)
