"""The figures by which a fit is judged. Those that need true labels are NaN without them."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, fields, replace
from typing import Any, NamedTuple

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.record import UNKNOWN, Dataset, candidates_of, classes_by_size
from ucl.stages.regions import Region, is_unpartitioned

N_BLOCKS, BLOCK_DIGITS = 20, 4
"""A draw is also scored in fixed blocks of the rows, which show how much of a difference is the test rows' luck."""


@dataclass(frozen=True)
class Metric:
    """How one field of `Metrics` is presented."""

    title: str
    needs_truth: bool = False
    is_count: bool = False
    """False for a share, which pages show as a percentage."""


def _metric(title: str, needs_truth: bool = False, is_count: bool = False) -> Any:
    return field(default=np.nan, metadata={"about": Metric(title, needs_truth, is_count)})


@dataclass(frozen=True)
class Metrics:
    """What was measured on one fit. NaN where a figure does not apply."""

    accuracy: float = _metric("Held-out accuracy", needs_truth=True)
    covering: float = _metric("Covering rate")
    disambiguation: float = _metric("Disambiguation accuracy", needs_truth=True)
    uncertain: float = _metric("Share of uncertain candidates")
    purity: float = _metric("Purity of the positive region", needs_truth=True)
    prototypes: float = _metric("Number of prototypes", is_count=True)
    features: float = _metric("Features per class", is_count=True)
    seconds: float = _metric("Seconds a fit", is_count=True)
    effective_parameters: float = _metric("Effective parameters", is_count=True)
    fitted_ridge: float = _metric("Ridge", is_count=True)
    head_accuracy: float = _metric("Head accuracy", needs_truth=True)
    middle_accuracy: float = _metric("Middle accuracy", needs_truth=True)
    tail_accuracy: float = _metric("Tail accuracy", needs_truth=True)

    def value_of(self, name: str) -> float:
        """For a metric that the user chose."""
        return getattr(self, name)


METRICS: dict[str, Metric] = {each.name: each.metadata["about"] for each in fields(Metrics)}
BY_THIRD = ("head_accuracy", "middle_accuracy", "tail_accuracy")
"""The accuracies on the largest, middle and smallest third of the classes."""


def mean_metrics(folds: Sequence[Metrics]) -> Metrics:
    return Metrics(*np.mean([astuple(fold) for fold in folds], axis=0).tolist())


def _share(hits: BoolArray) -> float:
    return float(hits.mean()) if hits.size else np.nan


def accuracy(predicted: IntArray, y: IntArray | None) -> float:
    return np.nan if y is None else _share((predicted == y)[y != UNKNOWN])


def accuracy_by_third(predicted: IntArray, y: IntArray | None, test: IntArray) -> dict[str, float]:
    """`y` has the labels of all rows, by which the classes are ordered, and `predicted` is of the `test` rows."""
    if y is None:
        return {}
    classes = classes_by_size(y)
    thirds = (3 * (np.arange(len(classes)) + 0.5) / max(len(classes), 1)).astype(int)
    is_right = predicted == y[test]
    return {name: _share(is_right[np.isin(y[test], classes[thirds == third])]) for third, name in enumerate(BY_THIRD)}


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


def disambiguation_by_round(history: FloatArray, candidates: BoolArray, y: IntArray | None) -> list[float] | None:
    """Return `disambiguation_accuracy` for each round of a history, which is rounds × all candidates, row by row."""
    if y is None or (y == UNKNOWN).all():
        return None
    rows, classes = np.nonzero(candidates)
    starts, is_true = np.searchsorted(rows, np.arange(len(candidates))), classes == y[rows]
    is_top = history >= np.maximum.reduceat(history, starts, axis=1)[:, rows] - 1e-12
    n_top = np.add.reduceat(is_top, starts, axis=1, dtype=int)
    credit = (is_top[:, is_true] / n_top[:, rows[is_true]]).sum(axis=1)
    return [float(share) for share in credit / (y != UNKNOWN).sum()]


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


def stage_metrics(
    measured: Metrics,
    regions: IntArray,
    prototype_counts: list[int],
    candidates: BoolArray,
    y: IntArray | None,
) -> Metrics:
    return replace(
        measured,
        uncertain=uncertain_share(regions, candidates),
        purity=purity(regions, y),
        prototypes=prototype_counts[0] if is_unpartitioned(regions) else sum(prototype_counts),
        features=float(np.mean(prototype_counts)),
    )


def blocks_of(n_rows: int) -> IntArray:
    """Return each row's block. Files are ordered by class, so rows are shuffled, in the same way under every seed."""
    return np.random.default_rng(0).permutation(n_rows) % N_BLOCKS


def by_block(credit: FloatArray, rows: IntArray, n_rows: int) -> str:
    """Sum the `credit` of the tested `rows` in each block, scaled so that the mean of the blocks is its total.

    The sums are given as one text, which survives a table's being saved as CSV.
    """
    sums = N_BLOCKS * np.bincount(blocks_of(n_rows)[rows], credit, N_BLOCKS)
    return " ".join(f"{value:.{BLOCK_DIGITS}f}" for value in sums)
