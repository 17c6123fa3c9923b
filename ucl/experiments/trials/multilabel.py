"""Cross-validating LIFT beside binary relevance, by the five multi-label metrics."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._runtime.cache import digest
from ucl._runtime.context import cached
from ucl.datasets.record import Dataset, content_key
from ucl.experiments.setup.preparation import make_folds, preprocess
from ucl.models.lift import LIFT, BinaryRelevance

HIGHER_IS_BETTER = {
    "Hamming loss": False,
    "One-error": False,
    "Coverage": False,
    "Ranking loss": False,
    "Average precision": True,
}


def multilabel_metrics(label_sets: BoolArray, probabilities: FloatArray) -> dict[str, float]:
    """The ranking metrics skip rows with no label; all but coverage skip rows with every label too."""
    labelled = label_sets.any(axis=1)
    mixed = labelled & ~label_sets.all(axis=1)
    found = dict.fromkeys(HIGHER_IS_BETTER, np.nan)
    found["Hamming loss"] = float(np.mean((probabilities > 0.5) != label_sets))
    if labelled.any():
        found["Coverage"] = (
            metrics.coverage_error(label_sets[labelled], probabilities[labelled]) - 1
        ) / label_sets.shape[1]
    if mixed.any():
        truth, scores = label_sets[mixed], probabilities[mixed]
        found["One-error"] = float(np.mean(~(truth & (scores == scores.max(axis=1, keepdims=True))).any(axis=1)))
        found["Ranking loss"] = metrics.label_ranking_loss(truth, scores)
        found["Average precision"] = metrics.label_ranking_average_precision_score(truth, scores)
    return found


def scale_to_unit_range(train: FloatArray, *others: FloatArray) -> list[FloatArray]:
    return preprocess([SimpleImputer(keep_empty_features=True), MinMaxScaler()], train, *others)


def cross_validate_lift(data: Dataset, ratio: float, n_folds: int, seed: int) -> Iterator[list[dict[str, Any]]]:
    """For each fold, one record for LIFT and one for binary relevance."""
    models = {"LIFT": LIFT(ratio=ratio, random_state=seed), "Binary relevance": BinaryRelevance(random_state=seed)}
    for train, test in make_folds(data, n_folds, seed):
        yield [{"method": title, **_evaluate(model, data, train, test)} for title, model in models.items()]


def _evaluate(model: BinaryRelevance, data: Dataset, train: IntArray, test: IntArray) -> dict[str, float]:
    def compute() -> dict[str, float]:
        assert data.label_sets is not None
        X_train, X_test = scale_to_unit_range(data.X[train], data.X[test])
        return multilabel_metrics(
            data.label_sets[test], model.fit(X_train, data.label_sets[train]).predict_proba(X_test)
        )

    return cached(("multi-label fold", content_key(data), digest(test), repr(model)), compute)


def estimate_seconds(data: Dataset) -> float:
    """One fold of both models, to within a factor of about three."""
    return len(data.class_names) * (len(data.X) / 1000) ** 2 * (0.3 + data.X.shape[1] / 500)
