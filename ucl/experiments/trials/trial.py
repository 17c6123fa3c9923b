"""One dataset under one set of settings: its stages on all rows, and its held-out folds."""

import time
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._runtime.cache import Key, digest
from ucl._runtime.context import cached, is_cached, without_cache
from ucl._runtime.lazy import lazy
from ucl.datasets.record import Dataset, content_key
from ucl.experiments.setup.methods import build_model, method_of
from ucl.experiments.setup.preparation import (
    make_folds,
    prepare,
    preprocess,
    preprocessing_steps,
    resolve_preprocessing,
)
from ucl.experiments.setup.settings import Settings
from ucl.experiments.setup.user_code import UserMethod
from ucl.experiments.trials import metrics
from ucl.experiments.trials.metrics import Metrics
from ucl.experiments.trials.model_keys import describe_model
from ucl.experiments.trials.stage_results import StageResults
from ucl.models.estimator import Estimator
from ucl.models.foreign import final_step, fit_and_predict
from ucl.models.ucl import UCL
from ucl.stages.regions import is_unpartitioned
from ucl.stages.strategies import as_strategy, is_oracle, with_true_labels


@dataclass(frozen=True)
class FoldResult:
    rows: IntArray
    predicted: IntArray
    margin: FloatArray
    """The winning score's lead over the runner-up; NaN for a user's estimator."""
    metrics: Metrics
    notes: tuple[str, ...]


class Trial:
    """Everything is computed on first use, through the cache in force."""

    def __init__(self, source: Dataset, settings: Settings) -> None:
        self.source, self.settings = source, settings
        self.data = prepare(source, settings)
        assert self.data.candidates is not None
        self.candidates: BoolArray = self.data.candidates
        self.preprocessing = resolve_preprocessing(settings.preprocessing, self.data)

    def with_settings(self, **changes: Any) -> "Trial":
        return Trial(self.source, self.settings.with_changes(**changes))

    @lazy
    def folds(self) -> list[tuple[IntArray, IntArray]]:
        return make_folds(self.data, self.settings.n_folds, self.settings.seed)

    @property
    def score_name(self) -> str:
        """The metric that stands for held-out quality: accuracy, or without true labels the covering rate."""
        return "covering" if self.data.y is None else "accuracy"

    @lazy
    def X(self) -> FloatArray:
        """All rows, preprocessed."""
        return cached(("preprocessing", *self._data_key), lambda: self._preprocess(self.data.X)[0])

    @lazy
    def stages(self) -> StageResults:
        """UCL's stages on all rows: what the maps show."""
        return StageResults(self._new_model(slice(None)), self.X, self.candidates)

    @lazy
    def model(self) -> Any:
        """Fitted on all rows."""
        return cached(("model", *self.key), lambda: self._new_model(slice(None)).fit(self.X, self.candidates))

    @lazy
    def model_key(self) -> Hashable:
        if isinstance(self.settings.method, UserMethod):
            return (self.settings.method.fingerprint, self.settings.seed)
        return describe_model(build_model(self.settings, self.data))

    @lazy
    def key(self) -> Key:
        """Equal for two trials exactly when they would fit the same model to the same data."""
        return (*self._data_key, self.model_key)

    def computed(self) -> "Trial":
        """Compute the model and the stages on all rows now, so that a page given this trial need not wait."""
        _ = self.model, self.stages.features, self.stages.graph
        return self

    def scores(self, rows: FloatArray) -> FloatArray:
        """The all-rows model's class scores for raw feature rows."""
        return _class_scores(self.model, self._preprocess(self.data.X, rows)[1])

    def fold_key(self, fold: int, timed: bool = False) -> Key:
        return ("fold", *self.key, digest(self.folds[fold][1]), timed)

    def has_fold(self, fold: int) -> bool:
        return is_cached(self.fold_key(fold))

    def fold(self, fold: int, timed: bool = False) -> FoldResult:
        """Train without the fold's rows, and predict them. A `timed` fit shares no stage with other fits."""
        return cached(self.fold_key(fold, timed), lambda: self._evaluate(fold, timed))

    @property
    def _data_key(self) -> Key:
        return (content_key(self.data), self.preprocessing)

    def _preprocess(self, train: FloatArray, *others: FloatArray) -> list[FloatArray]:
        return preprocess(preprocessing_steps(self.preprocessing, self.data), train, *others)

    def _new_model(self, rows: IntArray | slice) -> Any:
        model = build_model(self.settings, self.data)
        strategy = as_strategy(self.settings.partition)
        if is_oracle(strategy) and method_of(self.settings).partitions:
            model.set_params(partition=with_true_labels(strategy, self._truth(rows)))
        return model

    def _truth(self, rows: IntArray | slice) -> IntArray | None:
        return None if self.data.y is None else self.data.y[rows]

    def _evaluate(self, fold: int, timed: bool) -> FoldResult:
        train, test = self.folds[fold]
        key = ("preprocessing", *self._data_key, digest(test))
        X_train, X_test = cached(key, lambda: self._preprocess(self.data.X[train], self.data.X[test]))
        model, start = self._new_model(train), time.perf_counter()
        with without_cache(timed):
            predicted, margin = self._fit_and_predict(model, X_train, self.candidates[train], X_test)
        measured = Metrics(
            seconds=time.perf_counter() - start,
            accuracy=metrics.accuracy(predicted, self._truth(test)),
            covering=float(metrics.is_covered(predicted, self.candidates[test]).mean()),
            features=X_train.shape[1],
        )
        classifier = final_step(model)
        if isinstance(classifier, UCL):
            measured = self._with_stage_metrics(measured, classifier, train)
        notes = getattr(model, "notes_", ()) if isinstance(model, Estimator) else ()
        return FoldResult(test, predicted, margin, measured, tuple(notes))

    def _fit_and_predict(
        self, model: Any, X_train: FloatArray, candidates: BoolArray, X_test: FloatArray
    ) -> tuple[IntArray, FloatArray]:
        if isinstance(self.settings.method, UserMethod):
            return fit_and_predict(model, X_train, candidates, X_test, self.settings.seed), np.full(len(X_test), np.nan)
        scores = _class_scores(model.fit(X_train, candidates), X_test)
        ranked = np.sort(scores, axis=1)
        return scores.argmax(axis=1), ranked[:, -1] - ranked[:, -2]

    def _with_stage_metrics(self, measured: Metrics, model: UCL, train: IntArray) -> Metrics:
        candidates, y = self.candidates[train], self._truth(train)
        counts = [centres.shape[0] for centres in model.prototypes_]
        return replace(
            measured,
            disambiguation=metrics.disambiguation_accuracy(model.confidence_, y),
            uncertain=metrics.uncertain_share(model.regions_, candidates),
            purity=metrics.purity(model.regions_, y),
            prototypes=counts[0] if is_unpartitioned(model.regions_) else sum(counts),
            features=float(np.mean(counts)),
        )


def _class_scores(model: Any, X: FloatArray) -> FloatArray:
    return model[-1].class_scores(model[:-1].transform(X)) if hasattr(model, "steps") else model.class_scores(X)
