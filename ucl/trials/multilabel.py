"""Cross-validating LIFT beside binary relevance, by the five multi-label metrics."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._runtime.environment import Work, cached, digest, offload
from ucl.datasets.record import Dataset, content_key
from ucl.models.lift import LIFT, BinaryRelevance, label_prototypes
from ucl.stages.prototypes import ClassPrototypes
from ucl.trials.preparation import make_folds, preprocess

T = TypeVar("T")


class MultiLabelMetrics(NamedTuple):
    hamming_loss: float
    one_error: float = np.nan
    coverage: float = np.nan
    ranking_loss: float = np.nan
    average_precision: float = np.nan


METRIC_TITLES = {
    "hamming_loss": "Hamming loss (lower is better)",
    "one_error": "One-error (lower is better)",
    "coverage": "Coverage (lower is better)",
    "ranking_loss": "Ranking loss (lower is better)",
    "average_precision": "Average precision (higher is better)",
}


class LiftFold(NamedTuple):
    lift: MultiLabelMetrics
    binary_relevance: MultiLabelMetrics


def multilabel_metrics(label_sets: BoolArray, probabilities: FloatArray) -> MultiLabelMetrics:
    """The ranking metrics skip rows with no label; all but coverage skip rows with every label too."""
    labelled = label_sets.any(axis=1)
    mixed = labelled & ~label_sets.all(axis=1)
    found = MultiLabelMetrics(hamming_loss=float(np.mean((probabilities > 0.5) != label_sets)))
    if labelled.any():
        depth = metrics.coverage_error(label_sets[labelled], probabilities[labelled])
        found = found._replace(coverage=(depth - 1) / label_sets.shape[1])
    if mixed.any():
        truth, scores = label_sets[mixed], probabilities[mixed]
        is_top = scores == scores.max(axis=1, keepdims=True)
        found = found._replace(
            one_error=float(np.mean(~(truth & is_top).any(axis=1))),
            ranking_loss=metrics.label_ranking_loss(truth, scores),
            average_precision=metrics.label_ranking_average_precision_score(truth, scores),
        )
    return found


def scale_to_unit_range(train: FloatArray, *others: FloatArray) -> list[FloatArray]:
    return preprocess([SimpleImputer(keep_empty_features=True), MinMaxScaler()], train, *others)


def cross_validate_lift(data: Dataset, ratio: float, n_folds: int, seed: int) -> Iterator[LiftFold]:
    for train, test in make_folds(data, n_folds, seed):
        yield LiftFold(
            _evaluate(LIFT(ratio=ratio, random_state=seed), data, train, test),
            _evaluate(BinaryRelevance(random_state=seed), data, train, test),
        )


def _evaluate(model: BinaryRelevance, data: Dataset, train: IntArray, test: IntArray) -> MultiLabelMetrics:
    key = ("multi-label fold", content_key(data), digest(test), repr(model))
    return cached(key, lambda: _offloaded(_fit_and_measure, data, estimate_seconds(data) / 2, model, train, test))


def _fit_and_measure(data: Dataset, model: BinaryRelevance, train: IntArray, test: IntArray) -> MultiLabelMetrics:
    assert data.label_sets is not None
    X_train, X_test = scale_to_unit_range(data.X[train], data.X[test])
    return multilabel_metrics(data.label_sets[test], model.fit(X_train, data.label_sets[train]).predict_proba(X_test))


def prototypes_of_label(data: Dataset, label: int, ratio: float, seed: int) -> ClassPrototypes:
    seconds = estimate_seconds(data) / len(data.class_names) / 10
    key = ("label's prototypes", content_key(data), label, ratio, seed)
    return cached(key, lambda: _offloaded(_cluster_label, data, seconds, label, ratio, seed))


def _cluster_label(data: Dataset, label: int, ratio: float, seed: int) -> ClassPrototypes:
    assert data.label_sets is not None
    return label_prototypes(scale_to_unit_range(data.X)[0], data.label_sets[:, label], ratio, seed)


def _offloaded(function: Callable[..., T], data: Dataset, seconds: float, *arguments: Any) -> T:
    return offload(
        Work(function, data, arguments, seconds, 4 * data.X.nbytes + 8 * len(data.X) ** 2, content_key(data))
    )


def estimate_seconds(data: Dataset) -> float:
    """One fold of both models, to within a factor of about three."""
    return len(data.class_names) * (len(data.X) / 1000) ** 2 * (0.3 + data.X.shape[1] / 500)
